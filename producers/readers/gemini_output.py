"""How Gemini CLI words the result of a call. A command that fails still counts as a success."""

import re

from thrice.producers.events.harness_text import without_asides
from thrice.producers.readers.reader import Json
from thrice.producers.readers.results import unsuccessful

SHELL = "run_shell_command"

_WRAPPED = re.compile(r"\s*+<untrusted_context[^<>]{0,500}>\n?")
# Older releases repeat the command first, and print every field even if it is `(none)`.
_OPENING = re.compile(r"Output: ?|Command: .*?\nDirectory: [^\n]*+\n(?:Output|Stdout): ?", re.S)
_LAST_FIELDS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
_TIMED_OUT = "Command was automatically cancelled"


def gemini_result(tool: str, text: str, failed: bool = False) -> Json | None:
    """A step's result; None for a call that a person refused or cancelled."""
    text = without_asides(text).rstrip()
    if wrapped := _WRAPPED.match(text):
        text = text[wrapped.end() :].rsplit("</untrusted_context>", 1)[0].rstrip()
    if tool == SHELL and (opening := _OPENING.match(text)):
        return _command_result(text[opening.end() :], failed)
    if text.startswith("Command was cancelled by user"):
        return None
    if failed or (tool == SHELL and text.startswith(_TIMED_OUT)):
        return unsuccessful(text)
    if tool != SHELL:
        return {"output": text, "error": False}
    if text.startswith(("Command moved to background", "Command is running in background")):
        return {"output": text, "unsure": True}
    return {"output": text}  # summarised or cut, so only its words can tell


def _command_result(output: str, failed: bool) -> Json:
    fields: dict[str, str] = {}
    for name in _LAST_FIELDS:
        before, _, last = output.rpartition("\n")
        if last.startswith(f"{name}: "):
            output, fields[name] = before, last[len(name) + 2 :]
    output = output.removesuffix("\nError: (none)").removesuffix("\nStderr: (empty)")
    output = output.removeprefix("(empty)").replace("\nStderr: ", "\n", 1).strip("\n")
    code, signal = fields.get("Exit Code", ""), fields.get("Signal", "")
    if re.fullmatch(r"-?[1-9][0-9]{0,9}", code):
        return {"output": output, "exit_code": int(code)}
    if re.fullmatch(r"[1-9][0-9]?", signal):
        return {"output": output, "exit_code": 128 + int(signal)}
    if failed or signal.startswith("SIG"):
        return {"output": output, "error": True}
    return {"output": output, "exit_code": 0}
