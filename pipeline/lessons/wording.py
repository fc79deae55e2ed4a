"""The lesson in words: what fails, then what to do. No count appears, so the text stays put."""

import re

from thrice.pipeline.detect.calls import is_query
from thrice.pipeline.detect.known import known_errors
from thrice.pipeline.lessons.fixes import Fix
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.records.record import Record
from thrice.pipeline.trust.screen import plain, quote

MAX_LESSON = 400
_ERROR_LENGTH = 110
_CALL_LENGTH = 70

# Where an error was raised, or that it is one, adds nothing to a rule.
_PREAMBLE = re.compile(
    r"^(?:(?:/[\w./-]{1,80}|bash|sh|zsh|\(eval\)): ?(?:line \d+: |\d+: )?|(?:[a-z_]\w*\.)+(?=[A-Z])"
    r"|(?i:error)(?: executing \w+)?: )"
)
_POSITION = re.compile(r"(?<=codec can't ..code) .*| at line (?:\d+|N)$")
_ADVICE = {
    "instead": "Use {} instead.",
    "without": "Leave out {}.",
    "first": "Run {} first.",
    "code": "What fixed it: {}.",
    "argument": "It worked with {}.",
    "then": "What worked next: {}.",
}


def lesson(pattern: Pattern, fix: Fix | None) -> str:
    """A person's or the agent's own words, else the fact with its fix, else the bare fact."""
    for variant in pattern.variants:
        if told := variant.evidence.lesson or variant.first.lesson:
            return _shortened(plain(told))
    first = pattern.first
    if first.source != "tool":
        return _shortened(f"Known cause of failure: {plain(first.cause).rstrip('.')}.")
    known = known_errors().get(first.diagnosis)
    advice = _advice(pattern, fix) if fix else known.advice if known else ""
    if first.diagnosis == "loop":
        advice = "Do not repeat the call unchanged."
    if first.diagnosis == "unloadable" and not fix:
        advice = "Name only a module or folder that exists and is importable."
    return f"{_fact(pattern, fix)} {advice}".strip()


def _fact(pattern: Pattern, fix: Fix | None) -> str:
    first = pattern.first
    error = first.cause if first.diagnosis == "silent" else quote(_error(pattern), _ERROR_LENGTH)
    known = known_errors().get(first.diagnosis)
    if known and known.says and not (fix and _contradicts(fix, first)):
        return f"{known.says.format(subject=quote(first.subject, 60))} ({error})."
    command = first.command
    if first.diagnosis == "unloadable":
        command = command.replace(first.subject, "<name>")
    if command:
        return f"{quote(command, _CALL_LENGTH)} fails with {error}."
    return f"{'Queries' if is_query(first.action) else 'Scripts'} fail with {error}."


def _contradicts(fix: Fix, record: Record) -> bool:
    """Whether the fix shows that the usual reading of a known error is not the right one."""
    if record.diagnosis == "unknown table":
        return fix.way == "code" or not is_query(record.action)
    if record.diagnosis != "missing" or fix.way == "code":
        return False
    # It is there after all, and was only called in the wrong way.
    return "=" in fix.quotes[0] or (fix.way != "first" and record.subject in fix.quotes[0])


def _error(pattern: Pattern) -> str:
    """The real line until it is seen to vary, then the line with its blanks."""
    variant = pattern.variants[0]
    first = variant.first
    exact = not variant.evidence.varies and first.diagnosis != "unloadable"
    line = first.cause if exact or first.diagnosis == "missing" else first.gist or first.cause
    line = _POSITION.sub("", _PREAMBLE.sub("", line, count=1)) or line
    sentence = line.partition(". ")[0]
    return (sentence if len(line) > _ERROR_LENGTH > len(sentence) > 30 else line).rstrip(".")


def _advice(pattern: Pattern, fix: Fix) -> str:
    if fix.way == "swap":
        wrong, _, right = fix.quotes[0].partition(" ")
        return f"Use {quote(right, 60)}, not {quote(wrong, 60)}."
    quotes = " and ".join(quote(text, 100) for text in fix.quotes)
    if fix.way == "first" and pattern.first.command == pattern.first.tool:
        return f"Call {quotes} first."
    if fix.way == "code" and fix.early:
        return f"Put {quotes} first."
    return _ADVICE[fix.way].format(quotes)


def _shortened(text: str) -> str:
    if len(text) <= MAX_LESSON:
        return text
    sentences, stop, _ = text[:MAX_LESSON].rpartition(". ")
    return plain(sentences + "." if stop else text[: MAX_LESSON - 1] + "…")
