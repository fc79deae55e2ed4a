"""How Copilot CLI words the result of a call. A command that fails still counts as a success."""

import re

from thrice.producers.events.harness_text import without_asides
from thrice.producers.readers.reader import Json
from thrice.producers.readers.results import unsuccessful

SHELLS = ("bash", "powershell")
POLLS = tuple(f"{verb}_{shell}" for verb in ("read", "write") for shell in SHELLS)
"""The tools that fetch more of a running command's output."""

_CLOSING_NOTE = re.compile(
    r"^<(?:[^<>\n]{0,99}? with exit code (-?[0-9]{1,10})|((?:detached )?command [^<>\n]{1,400}+))>",
    re.M,
)
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]{1,200}" \w{1,20}\. Additional guidance from ')
_SHELL_ID = re.compile(r"[iI]d: ([\w-]{1,99})")


def copilot_result(tool: str, text: str, failed: bool = False) -> tuple[Json | None, str | None]:
    """A step's result, and the id of its shell if the command is still running.

    The result is None for a call that a person refused or cancelled.
    """
    text = _FROM_HOOKS.split(without_asides(text), maxsplit=1)[0]
    notes = list(_CLOSING_NOTE.finditer(text)) if tool.lower() in SHELLS else []
    if notes:
        note = notes[-1]  # an earlier one is part of the output
        output = text[: note.start()].removesuffix("\n")
        if note[1]:
            return {"output": output, "exit_code": int(note[1])}, None
        if not failed:
            shell = _SHELL_ID.search(note[2])
            return {"output": output, "unsure": True}, shell[1] if shell else None
    if failed:
        return unsuccessful(text), None
    return {"output": text} | ({} if tool.lower() in SHELLS else {"error": False}), None
