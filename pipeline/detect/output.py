"""Finding, in all that a failed step printed, the few lines that may state the cause."""

import re
from typing import NamedTuple

from thrice.pipeline.trust.screen import is_own_text

MAX_LINE = 400
_HEAD, _TAIL = 2500, 5000
_CANDIDATES = 16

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
_TRACEBACK = "Traceback (most recent call last)"
_UNINDENTED = re.compile(r"\n((?:\w{1,60}\.){0,9}(?![A-Z]+\b)\w{1,80}+(?::[^\n]*+|(?=\n)))")
_TROUBLE = (
    "error", "err!", "err_", "fail", "fatal", "panic", "not ", "no ", "n't", "cannot", "unable",
    "denied", "refused", "invalid", "illegal", "unknown", "unrecogni", "missing", "must", "require",
    "timed out", "timeout", "conflict", "exceed", "unauthori", "forbidden", "unexpected", "undefined",
    "too many", "unavailable", "unsupported", "already", "killed", "reject", "bad ", "expired",
)  # fmt: skip
_STATES_ERROR = re.compile(r"(?i)(?:^|[\s\[:])(?:error|fatal|panic|err!)(?:\[\w{1,9}\])?[:\] ]")
# Lines that accompany any failure, and say nothing about this one.
_BOILERPLATE = re.compile(
    r"(?i)(?:\[[\w:.-]{1,30}\] )?(?:traceback \(|file \"|at \S+(?: \(|:\d|\()|raise |throw |ok\s|pass\b|\?\s"
    r"|warn|npm warn|npm notice|hint:|note:|help:|info\b|debug\b|usage:|try '|see |for more info"
    r"|exit (?:code|status):? \d+$|g?make(?:\[\d+\])?: (?:\*\*\* \[|leaving|entering)|\$ |> \S+@"
    r"|npm (?:err!|error)(?:$| (?:code|errno|syscall|path|a complete log|command|lifecycle|in ) ?)"
    r"|error task failed|error command failed with exit|elifecycle|error: could not compile"
    r"|error: (?:aborting due|subprocess-exited|script \S+ exited|recipe \S+ failed)|fail(?:ed|ure)?$"
    r"|failure: build failed|build fail|\* what went wrong|during handling of|the above exception"
    r"|(?:to see the full|re-run maven|-> \[help|\[help))|\S{1,200} \w{0,40}warning:"
)
_LOG_PREFIX = re.compile(r"(?:npm (?:ERR!|error) |\[(?:ERROR|error)\] |<tool_use_error>|E {3})")


class Output(NamedTuple):
    text: str
    """Its start and end, without colours and without what thrice itself wrote."""
    exceptions: list[str]
    """The lines that state an exception, the decisive one first."""
    forged: bool

    def troubles(self) -> list[str]:
        """The lines that report trouble, the likeliest cause first."""
        lines = [line[:MAX_LINE].strip() for line in self.text.split("\n")]
        lines = [line for line in lines if line and not _BOILERPLATE.match(line)]
        stated: list[str] = []
        others: list[str] = []
        for index, line in enumerate(lines):
            lowered = line.lower()
            if any(word in lowered for word in _TROUBLE):
                if line[-1] == ":" and index + 1 < len(lines):
                    line = f"{line} {lines[index + 1]}"[:MAX_LINE]
                (stated if _STATES_ERROR.search(line) else others).append(line)
        found = stated[: _CANDIDATES // 2] + others[: -_CANDIDATES // 2 - 1 : -1]
        if len(lines) <= 3:
            found = stated + others
        return [_bare(line) for line in found + lines[-1:]]


def read_output(text: str) -> Output:
    forged = False
    if is_own_text(text):
        text, forged = _without_own_text(text)
    if len(text) > _HEAD + _TAIL:
        text = text[:_HEAD].rpartition("\n")[0] + "\n" + text[-_TAIL:]
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    text = "\n" + text.replace("\r", "\n") + "\n"
    return Output(text, _exceptions(text), forged)


def _exceptions(text: str) -> list[str]:
    found = [line for line in _EXCEPTION.findall(text) if "Warning" not in line.partition(":")[0]]
    # Whatever ends a Python traceback is an exception, whatever its name.
    start = text.rfind(_TRACEBACK)
    if start >= 0 and (last := _UNINDENTED.search(text, start)):
        found.append(last[1])
    lines = []
    for line in dict.fromkeys(reversed(found)):
        if line.rstrip().endswith(":"):
            line += " " + " ".join(text.rpartition(line)[2][:MAX_LINE].split("\n", 4)[:4]).strip()
        lines.append(line[:MAX_LINE].strip())
        if len(lines) == _CANDIDATES // 2:
            break
    return lines


def _bare(line: str) -> str:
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
