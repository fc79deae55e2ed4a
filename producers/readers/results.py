"""Whether a call failed: by its flag where the format has one, else by the words of its result."""

import os
import re

from thrice.producers.events.harness_text import hook_refusal, never_ran, without_asides
from thrice.producers.events.ids import command_of
from thrice.producers.readers.reader import Json, decoded, part

_EXIT_CODE = re.compile(
    r"(?:Error: )?(?:Exit code|exit code|exitcode|Process exited with code):? (-?[0-9]{1,10})\b\n?"
)
_ERROR_OPENING = re.compile(
    r"\s{0,9}(?:<tool_use_error>)?(?:(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic|Exception)"
    r"(?::|\[| \d+| (?:executing|calling|running|invoking|occurred|while|in)\b)|[Ee]rror\s*+$"
    r"|Traceback \(most recent|[\w.]{1,80}(?:Error|Exception)[:(]|An error occurred|Failed to "
    r"|Exit code:? [1-9]|HTTP(?:/[\d.]+| Error)? [45]\d\d\b|MCP error|Unknown (?:action|tool)\b"
    r"|tool call error|Script failed|apply_patch verification failed|execution error"
    r"|command timed out|Your proposed edit has introduced new syntax error"
    r"""|\{\s{0,9}["'](?:errors?["']: ?(?:["'][^"']|true|\{\s*["']|\[\s*[{"'])"""
    r"""|(?:ok|success)["']: ?[Ff]alse|status["']: ?["']error))"""
)
_ERROR_LINE = re.compile(
    r"^(?:Traceback \(most recent call last\):|SyntaxError: |No module named |make: \*\*\* "
    r"|[\w/.-]{1,200}+: [^\n]{0,300}?"
    r"(?:command not found|No module named |No such file or directory|Permission denied))",
    re.M,
)
# Phrases that a shell, an interpreter or a package manager prints only when it fails.
FATAL_PHRASES = (
    "command not found", "No module named", "Traceback (most recent call", "npm ERR!", "npm error",
    "Cannot find module", "\nerror: ", "\nfatal: ", "\npanic: ", ": *** ", ": error: ", "\nerror[E",
    "is not recognized as", "BUILD FAIL", "no matches found:", "\nNode.js v", "ERR_PNPM_",
    "--compilation aborted", ": Permission denied\n", 'Exception in thread "main"', "(HTTP 4",
    "(HTTP 5", "ELIFECYCLE", "\nunknown flag", "\nunknown command",
)  # fmt: skip
# Read-only programs that print a file's text, so that an error in their output is not their own.
VIEWERS = ("cat", "head", "tail", "grep", "rg", "sed", "less", "echo", "open", "find", "nl")
_NOTES = re.compile(r"(?i)\.(?:mdc?|markdown)$|memor(?:y|ies)[/.]")
_READING_TOOL = re.compile(
    r"(?i)read(?:_?file)?$|view|grep|search_(?:file|dir)|open_?file|.{0,200}?(?:memor|recall)"
)


def flagged(tool: str, text: str, failed: bool) -> Json:
    """A step's result in a format that marks its errors."""
    text = without_asides(text)
    if not failed:
        return {"output": text, "error": False, "exit_code": 0 if tool == "Bash" else None}
    if exited := _EXIT_CODE.match(text):
        return {"output": text[exited.end() :], "exit_code": int(exited[1]) or 1}
    text = text.strip().removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    return {"output": text, "error": True}


def refused(text: str) -> Json:
    """The result of a call that a hook or a setting denied. It did not run, so it did not fail."""
    return {"output": without_asides(text), "refused": True, "unsure": True}


def unsuccessful(text: str) -> Json | None:
    """The result of a call marked as an error; None if it was only refused or cancelled."""
    if hook_refusal(text) is not None:
        return refused(text)
    return None if never_ran(text) else {"output": without_asides(text), "error": True}


def judged(tool: str, arguments: object, text: str) -> Json:
    """A step's result in a format whose only sign of an error is the text."""
    if exited := _EXIT_CODE.match(text):
        return {"output": text[exited.end() :], "exit_code": int(exited[1])}
    if stated := _stated(part(decoded(text))):
        return {"output": text, **stated}
    return guessed(tool, arguments, text)


def guessed(tool: str, arguments: object, text: str) -> Json:
    """A result by its words alone. Detection knows more signs, so it checks a command's again."""
    if reads_as_error(tool, arguments, text):
        return {"output": text, "error": True}
    return {"output": text, "error": False} | ({"guessed": True} if command_of(arguments) else {})


def reads_as_error(tool: str, arguments: object, text: str) -> bool:
    command = command_of(arguments)
    if viewer := _viewer(command or ""):
        return text.startswith(f"{viewer}: ") and bool(_ERROR_LINE.match(text))
    if command and shows_notes(command):
        return False
    if _READING_TOOL.match(tool):
        return opens_with_error(text) and "\n" not in text.strip()
    if opens_with_error(text):
        return True
    return bool(_ERROR_LINE.search(text[-20_000:]) if command else _ERROR_LINE.match(text))


def may_hide_error(tool: str, arguments: object, text: str) -> bool:
    """Whether a command's output shows an error. For hooks, which cannot load detection."""
    command, tail = command_of(arguments), f"\n{text[-1200:]}\n"
    is_fatal = any(phrase in tail for phrase in FATAL_PHRASES)
    if is_fatal and command and not (_viewer(command) or shows_notes(command)):
        return True
    return reads_as_error(tool, arguments, text)


def _viewer(command: str) -> str:
    """The program of the line's last part, if it only prints a file."""
    words = command.rpartition("&&")[2].split(maxsplit=1)
    return program if words and (program := os.path.basename(words[0])) in VIEWERS else ""


def opens_with_error(text: str) -> bool:
    """Whether a result starts as an error message does. Detection asks this too."""
    return _ERROR_OPENING.match(text) is not None


def shows_notes(command: str) -> bool:
    """Whether it prints notes, such as an agent's memory file. They quote errors of the past."""
    for simple in re.split(r"[;|&\n]", command[:20_000]):
        words = [word.strip("'\"()") for word in simple.partition(">")[0].split()]
        is_viewer = words and words[0] != "echo" and os.path.basename(words[0]) in VIEWERS
        if is_viewer and any(map(_NOTES.search, words)):
            return True
    return False


def _stated(result: Json) -> Json:
    """What a result in JSON says of itself."""
    for fields in (result, part(result, "metadata")):
        for name in ("exit_code", "exitCode", "returncode"):
            if type(code := fields.get(name)) is int:
                streams = [result.get(stream) for stream in ("output", "stdout", "stderr")]
                output = "\n".join(text for text in streams if text and isinstance(text, str))
                return {"output": output, "exit_code": code}
    if error := result.get("error"):
        message = part(error).get("message") or error
        return {"error": message if isinstance(message, str) else True}
    return {"error": True} if result.get("isError") is True else {}
