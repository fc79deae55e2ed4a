"""Finding, in all that a failed step printed, the few lines that may state the cause."""

import re
from collections.abc import Container
from functools import cache
from itertools import islice
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.parsing.normalize import mask
from thrice.pipeline.parsing.replies import message_in
from thrice.pipeline.safety.screen import is_own_text

MAX_LINE = 400
_HEAD, _TAIL = 2500, 5000
_FIRST_LINES, _LAST_LINES = 15, 40
_CANDIDATES = 6

_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")
_RAISED = (
    r"(?:[a-z_][\w$]{0,40}\.){0,8}(?:[A-Z]\w{0,40}::){0,4}"
    r"(?:[A-Z]\w{0,60}?(?:Error|Exception|Warning)|Exception)(?: \[\w{1,40}\])?"
    r"|(?:[a-z_]\w{0,40}\.){1,8}[A-Z]\w{1,60}(?=: )"
)
_EXCEPTION = re.compile(
    r"\n(?:E {1,8}|Caused by: |Exception in thread \"[^\"\n]{0,80}\" |Uncaught | {1,6}(?=[A-Z]))?"
    rf"((?:{_RAISED})(?::[^\n]*+|(?=\n)))"
)
_BARE_ERROR = re.compile(r"\n(Error: [^\n]++)")
_TRACEBACK = "Traceback (most recent call last)"
_UNINDENTED = re.compile(r"\n((?:\w{1,60}\.){0,9}(?![A-Z]+\b)\w{1,80}+(?::[^\n]*+|(?=\n)))")
_ERROR_WORDS = (
    "error", "err!", "err_", "fail", "fatal", "panic", "not", "no ", "n't", "denied", "refused",
    "require", "reject", "invalid", "illegal", "unable", "unknown", "unrecogni", "unauthori",
    "unexpected", "undefined", "unavailable", "unsupported", "missing", "must", "timed out",
    "timeout", "conflict", "exceed", "expired", "forbidden", "too many", "already", "killed",
    "bad ", "caused by",
)  # fmt: skip
_STATES_ERROR = re.compile(r"(?:^|[\s\[:])(?:error|fatal|panic|err!)(?:\[\w{1,9}\])?[:\] ]")
# Lines that accompany any failure, and say nothing about this one. In lower case.
_BOILERPLATE = re.compile(
    r"traceback \(|file \"|at \S+(?: \(|:\d|\()|raise |throw |during handling of|the above exc"
    r"|ok\s|pass\b|\?\s|warn|hint:|note:|help:|info\b|debug\b|usage:|try '|see |for more info"
    r"|\$ |> \S+@|exit (?:code|status):? \d+$|g?make(?:\[\d+\])?: (?:\*\*\* \[|leaving|entering)"
    r"|npm (?:warn|notice)|elifecycle|error task failed|(?:\[?error\]? )?command failed with exit"
    r"|npm (?:err!|error)(?:$| (?:code|errno|syscall|path|a complete log|command|lifecycle|in ))"
    r"|error: (?:aborting due|subprocess-exited|script \S+ exited|recipe \S+ failed)"
    r"|fail(?:ed|ure)?$|failure: build failed|build fail|\* what went wrong|\[info\]|\[warn"
    r"|\[error\](?:$| (?:to see the full|re-run maven|-> \[help|\[help|for more info))"
    r"|\S{1,200} \w{0,40}warning:|collect2: |\S*+ error: linker command|error: failed to push"
    r"|shell cwd was reset|\[rerun: |begin failed|node\.js v|to \S++$|! \[remote rejected|[\W_]++$"
)
# A task runner puts the task's name, or the package's and the task's, before each line.
_TASK_PREFIX = re.compile(
    r"\n(?:\[(?!error)[a-z][\w:.-]{0,30}\]"
    r"|[@a-z][\w/-]{0,60}+[: ](?:build|test|lint|typecheck|check)[\w-]{0,20}+:(?<!go test:)) "
)
# The line after one of these says why.
_HEADINGS = ("--- FAIL", "● Test suite failed")
_ONLY_A_CODE = re.compile(r"error:? \[[\w-]{1,30}\]")
_FRAME = " \t║│┃|"
# A model's validation error takes three lines to name the field and its fault.
_INVALID = re.compile(r"\d{1,3} validation errors? for (\S++)\n(\S++)\n ++([^\[\n]++)[^\n]*+")
_PROGRESS = re.compile(r"^[\d\s:.kM%-]{24,}")
_LOG_PREFIX = re.compile(
    r"npm (?:ERR!|error) (?:enoent )?|<tool_use_error>|E {3}|Caused by: |# "
    r"|\[(?:ERROR|error)\] (?:Failed to execute goal .{0,200}?on project [\w.-]{1,80}: )?"
)


class Output(NamedTuple):
    text: str
    """Its start and end, without colours and without what thrice itself wrote."""
    exceptions: list[str]
    """The lines that state an exception, the decisive one first."""
    forged: bool

    @property
    def has_error_words(self) -> bool:
        """Whether any word of it speaks of a fault."""
        return bool(self.exceptions) or mentions_error(self.text)

    def error_lines(self) -> list[str]:
        """The lines that report trouble, the likeliest cause first."""
        if message := message_in(self.text):
            return [message[:MAX_LINE]]
        lines = [kept for line in self.text.split("\n") if (kept := line[:MAX_LINE].strip(_FRAME))]
        del lines[_FIRST_LINES:-_LAST_LINES]
        signs = _error_words()
        stated: list[str] = []
        others: list[str] = []
        for index, line in enumerate(lines):
            lowered = line.lower()
            if signs.find_matches_as_indexes(lowered):
                if _BOILERPLATE.match(lowered):
                    continue
                if line.startswith(_HEADINGS) and index + 1 < len(lines):
                    stated.append(lines[index + 1])
                elif (line[-1] == ":" or _ONLY_A_CODE.fullmatch(lowered)) and index + 1 < len(
                    lines
                ):
                    line = f"{line} {lines[index + 1]}"[:MAX_LINE]
                if lowered.startswith("caused by") and "exit successfully" not in line:
                    stated.insert(0, line)
                else:
                    (stated if _STATES_ERROR.search(lowered) else others).append(line)
        # The cause is usually at the start of a short message, and at the end of a long log.
        found = stated[:_CANDIDATES] + others[:: 1 if len(lines) <= 6 else -1][:_CANDIDATES]
        found += others[:2]
        ends = (*lines[:-9:-1], *lines[:2])
        found += islice((line for line in ends if not _BOILERPLATE.match(line.lower())), 3)
        return [_bare(line) for line in dict.fromkeys(found)]


def read_output(text: str, noise: Container[str] = ()) -> Output:
    """Clean and shorten a step's output. Lines in `noise`, which are masked, are left out."""
    forged = False
    if is_own_text(text):
        text, forged = _without_own_text(text)
    if len(text) > _HEAD + _TAIL:
        text = text[:_HEAD].rpartition("\n")[0] + "\n" + text[-_TAIL:]
    text = without_colours(text)
    if " validation error" in text:
        text = _INVALID.sub(r"validation error for \1: \2: \3", text)
    text = _TASK_PREFIX.sub("\n", "\n" + text.replace("\r", "\n") + "\n")
    if noise:
        for line in _outer_lines(text):
            if mask(line) in noise and len(line) < len(text.strip()):
                text = text.replace(line, "")
    return Output(text, _exceptions(text), forged)


def noise_in(text: str) -> list[str]:
    """The error-like first and last lines of a successful call's output, masked."""
    return [mask(line) for line in _outer_lines(text) if ": " in line and mentions_error(line)]


def mentions_error(text: str) -> bool:
    return bool(_error_words().find_matches_as_indexes(text.lower()))


def without_colours(text: str) -> str:
    return _ESCAPE.sub("", text) if "\x1b" in text else text


def _outer_lines(text: str) -> set[str]:
    first, last = text[:MAX_LINE].lstrip(), text[-MAX_LINE:].rstrip()
    return {first.partition("\n")[0], last.rpartition("\n")[2]} - {""}


@cache
def _error_words() -> AhoCorasick:
    return AhoCorasick(
        [*_ERROR_WORDS, *(cue for known in known_errors().values() for cue in known.cues)]
    )


def _exceptions(text: str) -> list[str]:
    found = [line for line in _EXCEPTION.findall(text) if "Warning" not in line.partition(":")[0]]
    # Whatever ends a Python traceback is an exception, whatever its name.
    start = text.rfind(_TRACEBACK)
    if start >= 0 and (last := _UNINDENTED.search(text, start)):
        found.append(last[1])
    if found:
        found[:0] = _BARE_ERROR.findall(text)[:1]
    lines = []
    for line in dict.fromkeys(reversed(found)):
        if line.rstrip().endswith(":"):
            line += " " + " ".join(text.rpartition(line)[2][:MAX_LINE].split("\n", 4)[:4]).strip()
        lines.append(line[:MAX_LINE].strip())
        if len(lines) == _CANDIDATES:
            break
    return lines


def _bare(line: str) -> str:
    line = _PROGRESS.sub("", line) or line
    prefix = _LOG_PREFIX.match(line)
    return (line[prefix.end() :] if prefix else line).removesuffix("</tool_use_error>").strip()


def _without_own_text(text: str) -> tuple[str, bool]:
    """The text without thrice's rules and advice, and whether it closes a block it never opened."""
    lines = text.split("\n")
    marked = [index for index, line in enumerate(lines) if is_own_text(line)]
    comments = [index for index in marked if "<!--" in lines[index]]
    block = range(comments[0], comments[-1]) if comments else range(0)
    own = {*marked, *block}
    kept = [line for index, line in enumerate(lines) if index not in own]
    return "\n".join(kept), len(comments) == 1
