"""How a step ended. Exit codes are often absent, and sometimes only an answer."""

import re
from typing import Literal

from thrice.pipeline.detection.signatures import is_red
from thrice.pipeline.model.overrides import Overrides, line_with
from thrice.pipeline.parsing.calls import Call
from thrice.producers.events import Event

Result = Literal["succeeded", "failed", "unknown", "void"]
"""A void step is neither: it was refused, cancelled or only asked a question."""

_INTERRUPTED = (130, -2)
_BROKEN_PIPE = 141
_NOT_RUN = re.compile(
    r"user (?:doesn't|does not) want to|tool (?:use|call) was (?:rejected|cancell?ed|denied)"
    r"|sibling tool call|interrupted by (?:the )?user|requires approval|haven't granted it"
    r"|(?:rejected|aborted|cancell?ed|denied|declined|skipped) by (?:the )?user"
    r"|user (?:rejected|denied|declined|cancell?ed|aborted) (?:the|this|permission|tool|exec)"
    r"|permission to use \S+ .{0,200}has been denied|cancell?ed: parallel tool call"
    r"|^(?:tool call |operation )?(?:cancell?ed|aborted|interrupted)\.?$"
)
_OPENS_WITH_ERROR = re.compile(
    r"\s{0,8}(?:<tool_use_error>)?(?:(?:[Ee]rror|ERROR|[Ff]atal|FATAL|panic|Exception)"
    r"(?::|\[| \d+| (?:executing|calling|running|occurred|while|in thread)\b)"
    r"|Traceback \(most recent|[\w.]{1,80}(?:Error|Exception): |An error occurred|Failed to "
    r"|Exit code:? [1-9]|HTTP(?:/[\d.]+| Error)? [45]\d\d\b|MCP error"
    r"""|\{\s{0,9}["'](?:errors?["']: ?(?:["'][^"']|true|\{\s*["']|\[\s*[{"'])"""
    r"""|(?:ok|success)["']: ?[Ff]alse|status["']: ?["']error))"""
)
# What only a shell, an interpreter or a package manager says, and only when it gives up.
_LAST_WORDS = (
    "command not found", ": not found", "No module named", "Traceback (most recent call last)",
    "npm ERR!", "npm error", "Cannot find module", "\nerror: ", "\nfatal: ", "\npanic: ",
    "make: ***", "is not recognized as", "BUILD FAILURE", "BUILD FAILED", "no matches found:",
    "\nNode.js v", ": error: ", ": *** ", "\nerror[E", "--compilation aborted",
    ": Permission denied\n", "Exception in thread \"main\"", "ERR_PNPM_",
)  # fmt: skip
_SATISFIED = re.compile(
    r"(?im)^\W{0,60}+(?:ok\b|pass(?:ed)?\b|done\b|success|finished |build success|all .{0,20}passed"
    r"|(?:tests?(?: [a-z]{1,12})?: ++)?(?:ok\b|[1-9]\d*+ (?:tests )?pass))"
)
_SOME_FAILED = re.compile(r"FAIL|\nnot ok |[1-9] (?:fail|error|exception)|(?:ailures:|fail) [1-9]")
_TAIL = 1200


def result_of(event: Event, call: Call, tables: Overrides) -> Result:
    output, error = event["output"], event.get("error")
    code, status = event.get("exit_code"), event.get("status")
    if event.get("unsure"):
        return "unknown"
    if tables.errors and line_with(tables.errors, output):
        return "failed"
    if error or code or (status and status >= 400):
        return "void" if _is_void(call, code, complaint(event)) else "failed"
    if call.kind == "read" or call.kind == "edit":
        return "failed" if error is None and output.startswith("Error") else "succeeded"
    if code == 0 or status or error is False:
        return "failed" if _hides_failure(call, output) else "succeeded"
    if call.kind not in ("shell", "code"):
        return "failed" if _OPENS_WITH_ERROR.match(output) else "succeeded"
    if call.commands and call.only_reads:
        return "failed" if _complains(call, output) else "unknown"
    if _OPENS_WITH_ERROR.match(output) or _gave_up(output):
        return "failed"
    return "succeeded" if _is_satisfied(output) else "unknown"


def complaint(event: Event) -> str:
    """All that a failed step said."""
    error, output = event.get("error"), event["output"]
    return f"{output}\n{error}" if isinstance(error, str) and error not in output else output


def _is_void(call: Call, code: int | None, text: str) -> bool:
    if code in _INTERRUPTED or code == _BROKEN_PIPE:
        return True
    if (not code or len(text) < 80) and _NOT_RUN.search(text.strip()[:300].lower()):
        return True
    return bool(call.commands) and _is_answer(call, code, text)


def _is_answer(call: Call, code: int | None, text: str) -> bool:
    """Whether the exit code only says "no": no match, a difference, not installed."""
    commands = call.commands
    if all(command.asks_version or command.is_probe for command in commands):
        if any(command.asks_version for command in commands):
            return True
        if code is None:
            return not text.strip()
        if _OPENS_WITH_ERROR.match(text):
            return False
    # `xargs grep` turns grep's 1 into 123.
    answers = (1, 2, 3, 4) if commands[-1].asks_state else (1, 123)
    if code not in answers or _complains(call, text):
        return False
    if call.only_reads:
        return not text.strip() or any(c.is_probe or "grep" in c.words for c in commands)
    return commands[-1].is_probe and not _gave_up(text) and "rror" not in text[-_TAIL:]


def _complains(call: Call, text: str) -> bool:
    """Whether a program of the call, or the shell, reports trouble in its own name."""
    names = ("bash:", "/bin/", "sh:", "zsh:", "(eval):", *(f"{c.program}:" for c in call.commands))
    lines = text[-_TAIL:].splitlines()[-3:]
    return any(line.startswith(names) and ": " in line and line[-7:] != "matches" for line in lines)


def _hides_failure(call: Call, output: str) -> bool:
    """In `pytest | tail` or `make || true`, the exit code is not that of the program."""
    commands = call.commands
    if len(commands) < 2 or commands[-1].program not in ("tail", "head", "tee", "true"):
        return False
    if "|" not in call.text or commands[-2].role != "run" or commands[-2].asks_version:
        return False
    return "log" not in commands[-2].text and _gave_up(output)


def _gave_up(output: str) -> bool:
    tail = "\n" + output[-_TAIL:]
    return any(words in tail for words in _LAST_WORDS) or _ends_red(tail)


def _ends_red(tail: str) -> bool:
    """Some runners close a green run with the same words as a red one."""
    return _SOME_FAILED.search(tail) is not None and is_red(tail)


def _is_satisfied(output: str) -> bool:
    """Whether a command with no exit code ends by saying that all went well."""
    ending = output[-200:]
    return _SATISFIED.search(ending) is not None and not _SOME_FAILED.search(ending)
