"""Whether a step succeeded, failed or was refused.

Its exit code may be missing, hidden by a pipe, or only an answer, as that of `grep` is.
"""

import re
from typing import Literal

from ahocorasick_rs import AhoCorasick

from thrice.pipeline.detection import signatures
from thrice.pipeline.detection.catalog import recognise
from thrice.pipeline.detection.checks import has_findings
from thrice.pipeline.detection.output import mentions_error, without_colours
from thrice.pipeline.model.overrides import Overrides, line_with
from thrice.pipeline.parsing.calls import Call, is_query
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import Command, unquoted
from thrice.producers.events import Event
from thrice.producers.events.harness_text import is_denied, never_ran
from thrice.producers.readers.results import FATAL_PHRASES, opens_with_error, shows_notes

Outcome = Literal["succeeded", "failed", "refused", "unknown", "void"]
"""`refused` is by a hook or a setting. `void` was cancelled, or its exit code is an answer."""

_INTERRUPTED = (130, -2)
_BROKEN_PIPE = 141
_FATAL_PHRASES = AhoCorasick(FATAL_PHRASES)
_NOT_FOUND_OR_CODED = re.compile(
    r": (?:(?<=\d: )[\w.+-]{1,60}: not found|error [A-Z]{2,6}\d{3,5}:)"
)
# These name the program that could not start, so they count anywhere in the output.
_CANNOT_START = re.compile(
    r"(?:([\w.+-]{1,60}+): (?:command not found|(?:illegal|invalid|unrecognized) option)"
    r"|command not found: ([\w.+-]{1,60}+))"
)
_SUCCESS_LINE = re.compile(
    r"(?im)^\W{0,60}+(?:ok\b|pass(?:ed)?\b|done\b|success|finished |build success|all .{0,20}passed"
    r"|(?:tests?(?: [a-z]{1,12})?: ++)?(?:ok\b|[1-9]\d*+ (?:tests )?pass))"
)
_SOME_FAILED = re.compile(r"FAIL|\nnot ok |[1-9] (?:fail|error|exception)|(?:ailures:|fail) [1-9]")
_WANTS_ANSWER = re.compile(r"(?<!\S)-\S{0,20}exit-?(?:code|status)")
_RAISES = re.compile(r"\n(?:\*\* \(| {0,4}(?:\[ERROR\] |[\w\\]{1,80}Exception\b))")
_FAULTS = re.compile(
    r"\b[1-9]\d{0,4} (?:[a-z]{1,10} ){0,2}(?:error|issue|problem|violation|offense|suggestion)"
    r"|\bFAIL\b|: error [A-Z]{3}"
)
_NO_FAULTS = re.compile(r"(?i)\b(?:0|no) (?:error|fail)|\bfixed\b|\bcorrected\b")
_HEAD, _TAIL = 600, 1200


def outcome_of(event: Event, call: Call, overrides: Overrides) -> Outcome:
    output, error = event["output"], event.get("error")
    code, status = event.get("exit_code"), event.get("status")
    if event.get("refused") or (error and is_denied(failure_text(event))):
        return "void" if "[thrice]" in failure_text(event) else "refused"
    if event.get("unsure") or _is_left_running(call, output):
        return "unknown"
    if overrides.errors and line_with(overrides.errors, output):
        return "failed"
    if error or code or (status and status >= 400):
        return "void" if _is_void(call, code, failure_text(event)) else "failed"
    if call.kind == "read" or call.kind == "edit":
        return "failed" if error is None and _is_error_message(call, output) else "succeeded"
    outcome = _by_output(call, output, said_ok=bool(code == 0 or status or error is False))
    if event.get("guessed") and _by_output(call, output, said_ok=False) == "failed":
        outcome = "failed"
    return "unknown" if outcome == "failed" and _may_be_quoted(call, output) else outcome


def _by_output(call: Call, output: str, said_ok: bool) -> Outcome:
    if said_ok:
        return "failed" if call.commands and _hides_failure(call, output) else "succeeded"
    if call.kind not in ("shell", "code"):
        return "failed" if opens_with_error(output) else "succeeded"
    if call.commands and call.only_reads:
        return "failed" if _program_reports_error(call, output) else "unknown"
    if opens_with_error(output) or _ends_in_error(output) or _ran_no_tests(call, output):
        return "failed"
    return "succeeded" if reports_success(output) else "unknown"


def failure_text(event: Event) -> str:
    """A step's output, followed by its `error` if that is text which the output lacks."""
    error, output = event.get("error"), event["output"]
    return f"{output}\n{error}" if isinstance(error, str) and error not in output else output


def reports_success(output: str) -> bool:
    """Whether a command ends by saying that all went well."""
    ending = output[-200:]
    return _SUCCESS_LINE.search(ending) is not None and not _SOME_FAILED.search(ending)


def _is_error_message(call: Call, output: str) -> bool:
    """Whether a reading or editing tool returned an error, and not a file that starts "Error"."""
    return output.startswith("Error") and (call.kind == "edit" or output.strip().count("\n") < 2)


def _may_be_quoted(call: Call, output: str) -> bool:
    """Whether the error may be an old one, in notes that the agent read, such as its memory."""
    if not call.commands:
        return "memor" in call.tool.lower() and "\n" in output.strip()
    if not shows_notes(call.text) or (len(call.commands) > 1 and _echoed_code(call, output)):
        return False
    last = output.rstrip().rpartition("\n")[2]
    return not (
        _program_reports_error(call, last) and any(each.program in last for each in call.commands)
    )


def _is_left_running(call: Call, output: str) -> bool:
    options = call.options
    asked = options.get("run_in_background") or options.get("is_background")
    return bool(asked) or output.startswith("Command running in background")


def _is_void(call: Call, code: int | None, text: str) -> bool:
    if code in _INTERRUPTED or code == _BROKEN_PIPE:
        return True
    if (not code or len(text) < 80) and never_ran(text, loosely=True):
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
        if opens_with_error(text):
            return False
    if _reports_by_code(commands[-1], code, text):
        return True
    # `xargs grep` turns grep's 1 into 123.
    answers = (1, 2, 3, 4) if commands[-1].asks_state else (1, 123)
    if code not in answers or _program_reports_error(call, text):
        return False
    if call.only_reads:
        return not text.strip() or any(c.is_probe or "grep" in c.words for c in commands)
    return commands[-1].is_probe and not _hides_failure(call, text) and "rror" not in text[-_TAIL:]


def _reports_by_code(command: Command, code: int | None, text: str) -> bool:
    """Whether the exit code only encodes a result, as with `--exit-code`, and no error shows."""
    checks = job_of(command).purpose == "check" and code not in (None, 1, 126, 127)
    asked = checks or _WANTS_ANSWER.search(command.text) is not None
    ending = text[-_HEAD:]
    return asked and bool(text.strip()) and not (mentions_error(ending) or _FAULTS.search(ending))


def _program_reports_error(call: Call, text: str) -> bool:
    """Whether a program of the call, or the shell, reports trouble in its own name."""
    names = ("bash:", "/bin/", "sh:", "zsh:", "(eval):", *(f"{c.program}:" for c in call.commands))
    lines = text[-_TAIL:].splitlines()[-3:]
    return any(line.startswith(names) and ": " in line and line[-7:] != "matches" for line in lines)


def _hides_failure(call: Call, output: str) -> bool:
    """Whether the output shows a failure that the exit code hides, as in `pytest | tail`."""
    if _ran_no_tests(call, output):
        return True
    if not output or not call.commands[0].masked:
        return False
    if _could_not_start(call, output):
        return True
    working = (c for c in call.commands if c.masked and c.role != "read" and c.role != "edit")
    if all(each.only_lists or each.asks_version or each.is_probe for each in working):
        return False
    if (code := _echoed_code(call, output)) is not None:
        return code != 0
    if any(_shows_content(command) for command in call.commands):
        return False
    output = without_colours(output)
    if _ends_in_error(output) or opens_with_error(output) or has_findings(output):
        return True
    if _counts_faults(call, output):
        return True
    return len(output) < _HEAD and _names_setup_fault(output)


def _counts_faults(call: Call, output: str) -> bool:
    """Whether a tool that thrice does not know ends in the way that most report a failure."""
    ending = "\n" + output[-_HEAD:]
    judges = any(job_of(command).purpose for command in call.commands)
    found = _RAISES.search(ending) or (judges and _FAULTS.search(ending))
    return bool(found) and not _NO_FAULTS.search(ending) and not reports_success(output)


def _names_setup_fault(output: str) -> bool:
    known = (
        known for known, line, _ in recognise(output.split("\n")) if "warn" not in line.lower()
    )
    return any(each.setup for each in known) and not reports_success(output)


def _could_not_start(call: Call, output: str) -> bool:
    ends = output if len(output) <= _HEAD + _TAIL else f"{output[:_HEAD]}\n{output[-_TAIL:]}"
    if "not found" not in ends and " option" not in ends:
        return False
    named = {match[1] or match[2] for match in _CANNOT_START.finditer(ends)}
    commands = (c for c in call.commands if c.masked and not c.asks_version)
    return any(not named.isdisjoint((each.words[0], *each.wrappers)) for each in commands)


def _echoed_code(call: Call, output: str) -> int | None:
    """The exit code that `make; echo "exit=$?"` prints."""
    *_, before, last = call.commands
    label, sign, _ = unquoted(" ".join(last.words[1:])).partition("$?")
    if last.program != "echo" or not sign or before.role == "read":
        return None
    line = output[-200:].rstrip().rpartition("\n")[2]
    digits = line.removeprefix(label)[:3].partition(" ")[0]
    return int(digits) if line.startswith(label) and digits.isdecimal() else None


def _shows_content(command: Command) -> bool:
    """Whether it prints some file or table, whose errors are not the call's."""
    if command.role != "read":
        return any(word[0] in "'\"" and is_query(word[1:]) for word in command.words)
    if command.filters:
        return False
    if command.program == "git":
        return "status" not in command.words and "branch" not in command.words
    return command.program not in ("cd", "echo", "true", "ls", "pwd") and bool(command.operands)


def _ran_no_tests(call: Call, output: str) -> bool:
    for command in call.commands if 0 < len(output) < 4000 else ():
        if command.role == "run" and job_of(command).purpose == "test":
            return bool(signatures.ran_no_tests(without_colours(output)))
    return False


def _ends_in_error(output: str) -> bool:
    tail = "\n" + output[-_TAIL:] + "\n"
    if _FATAL_PHRASES.find_matches_as_indexes(tail) or _NOT_FOUND_OR_CODED.search(tail):
        return True
    return _ends_red(tail) or signatures.is_lint_report(tail)


def _ends_red(tail: str) -> bool:
    """Whether a test run ends with failures. Some runners print the same summary either way."""
    return signatures.ends_in_failure(tail) and _SOME_FAILED.search(tail) is not None
