"""Which calls an enforced rule forbids."""

import re
from itertools import takewhile

from thrice.pipeline.fixes.fix import Fix
from thrice.pipeline.model.findings import CHANGED_CALL
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.programs import SHELLS
from thrice.pipeline.parsing.shell import Command, parse, unquoted

BLANK = re.compile(r"<\w+>|…|\[(?:REDACTED|EMAIL|CARD|IBAN|NATIONAL_ID|PHONE)\]")


def forbids(enforced: str, line: str) -> bool:
    """Whether any command in the shell line starts with one of the commands in `enforced`.

    A mention is not a call: `grep pytest setup.cfg` passes.
    """
    starts = [_words(command) for command in parse(enforced)]
    return any(_starts(command, start) for command in parse(line) for start in starts)


def failing_starts(pattern: Pattern, fix: Fix | None) -> str:
    """How the failing calls begin, joined by `;`. Any that would deny the fix too is left out."""
    first = pattern.first
    replaces = not fix or fix.kind in (*CHANGED_CALL, "then")
    if first.source != "tool" or not replaces or "check" in first.diagnosis:
        return ""
    missing = first.subject if first.diagnosis == "missing" else ""
    shapes = {shape for variant in pattern.variants for shape in variant.evidence.commands}
    starts = {_start(shape.split(), missing) for shape in shapes - {first.tool}} - {""}
    if first.diagnosis == "refusal":
        starts = set(pattern.jobs) - {first.tool}
    cures = fix.quotes if fix else []
    return "; ".join(sorted(s for s in starts if not any(forbids(s, cure) for cure in cures)))


def _start(shape: list[str], missing: str) -> str:
    """The start of a command to deny; empty if the failure depends on a masked argument."""
    words = list(takewhile(lambda word: not BLANK.search(word), shape))
    if missing in words:
        return " ".join(words[: words.index(missing) + 1])
    return " ".join(words) if words == shape else ""


def _words(command: Command) -> list[str]:
    return [unquoted(word) for word in command.words]


def _starts(command: Command, wanted: list[str]) -> bool:
    words = _words(command)
    if command.program in SHELLS and len(words) > 2 and words[1] in ("-c", "-lc"):
        return any(_starts(inner, wanted) for inner in parse(words[2]))
    if words[: len(wanted)] == wanted:
        return True
    job = job_of(command)  # git takes options before its verb, as in `git -C shop commit`
    return job.program == "git" and [*job.head, *job.arguments][: len(wanted)] == wanted
