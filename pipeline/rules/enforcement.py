"""Which calls an enforced rule forbids."""

from itertools import takewhile

from thrice.pipeline.detect.shell import Command, parse, unquoted
from thrice.pipeline.lessons.fixes import Fix
from thrice.pipeline.patterns.pattern import Pattern

_SHELLS = ("sh", "bash", "zsh")
_BLANKS = ("<path>", "…")


def forbids(enforced: str, line: str) -> bool:
    """Whether any command in the shell line starts with the words of `enforced`.

    A mention is not a call: `grep pytest setup.cfg` passes.
    """
    wanted = next(map(_words, parse(enforced)), [])
    return bool(wanted) and any(_starts(command, wanted) for command in parse(line))


def failing_start(pattern: Pattern, fix: Fix | None) -> str:
    """The words that the failing calls begin with; empty if denying them would deny the fix."""
    first = pattern.first
    if first.source != "tool" or first.command == first.tool:
        return ""
    shapes = [each.split() for variant in pattern.variants for each in variant.evidence.commands]
    shared = takewhile(
        lambda words: len(set(words)) == 1 and words[0] not in _BLANKS, zip(*shapes, strict=False)
    )
    words = [column[0] for column in shared]
    if first.diagnosis == "missing" and first.subject in words:
        words = words[: words.index(first.subject) + 1]
    start = " ".join(words)
    is_cured_in_place = fix and (
        fix.way not in ("instead", "then") or any(forbids(start, quote) for quote in fix.quotes)
    )
    return "" if is_cured_in_place else start


def _words(command: Command) -> list[str]:
    return [unquoted(word) for word in command.words]


def _starts(command: Command, wanted: list[str]) -> bool:
    words = _words(command)
    if command.program in _SHELLS and len(words) > 2 and words[1] in ("-c", "-lc"):
        return any(_starts(inner, wanted) for inner in parse(words[2]))
    return words[: len(wanted)] == wanted
