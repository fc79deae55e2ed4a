"""The lesson in words: what fails, then what to do. No count appears, so the text stays put."""

import re

from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.fixes.generalize import blend_commands
from thrice.pipeline.fixes.scoring import Fix
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.parsing.calls import is_query
from thrice.pipeline.rules.excerpt import MAX_ERROR, clipped, excerpt
from thrice.pipeline.safety.screen import plain, quote

MAX_LESSON = 400
_CALL_LENGTH = 70
_MANY_PROGRAMS = 4

_ADVICE = {
    "instead": "Use {} instead.",
    "without": "It works without {}.",
    "first": "Run {} first.",
    "code": "Adding {} fixed it.",
    "argument": "It worked with {}.",
    "then": "What worked next: {}.",
}


def lesson(pattern: Pattern, fix: Fix | None) -> str:
    """A person's or the agent's own words, else the fact with its fix, else the bare fact."""
    for variant in pattern.variants:
        if told := variant.evidence.lesson or variant.first.lesson:
            return _shortened(plain(told))
    variant = _typical(pattern)
    first = variant.first
    if first.source != "tool":
        return _shortened(f"Known cause of failure: {plain(first.cause).rstrip('.')}.")
    advice = _advice(first, fix) if fix else _standing_advice(first)
    return f"{_fact(variant, fix)} {advice}".strip()


def _typical(pattern: Pattern) -> Variant:
    """The first variant, unless another is far commoner."""
    first = pattern.variants[0]
    commonest = max(pattern.variants, key=lambda variant: variant.evidence.runs)
    return commonest if commonest.evidence.runs > 2 * first.evidence.runs + 1 else first


def _standing_advice(record: Record) -> str:
    if record.diagnosis == "loop":
        return "Do not repeat the call unchanged."
    if _names_system_program(record):
        return "Try the one on PATH, not the system's."
    if _asks_for_unknown_record(record):
        return "Look it up first, and do not guess it."
    passing = record.diagnosis == "status" and record.nature == "transient"
    known = known_errors().get("busy" if passing else record.diagnosis)
    return known.advice if known else ""


def _asks_for_unknown_record(record: Record) -> bool:
    if record.diagnosis == "status":
        return record.subject == "404" and record.command.endswith("<id>")
    is_function = record.command == record.tool and not record.diagnosis
    return is_function and "not found" in record.cause.lower().replace("_", " ")


def _names_system_program(record: Record) -> bool:
    return record.diagnosis == "missing" and record.action.startswith("/usr/bin/")


def _fact(variant: Variant, fix: Fix | None) -> str:
    first = variant.first
    error = first.cause if first.diagnosis == "silent" else quote(excerpt(variant), MAX_ERROR)
    if first.diagnosis == "group":
        error += f" ({plain(first.subject)})"
    if first.loader:
        return f"{quote(first.loader, 60)} imports modules by name, so each must exist ({error})."
    known = known_errors().get(first.diagnosis)
    if known and known.says and not _contradicts(fix, first):
        return f"{known.says.format(subject=quote(first.subject, 60))} ({error})."
    if len({shape.partition(" ")[0] for shape in variant.evidence.commands}) >= _MANY_PROGRAMS:
        return f"Various calls fail with {error}."
    command = blend_commands(variant.evidence.shapes or [first.command])
    if command:
        return f"{quote(clipped(command, _CALL_LENGTH), _CALL_LENGTH)} fails with {error}."
    return f"{'Queries' if is_query(first.action) else 'Scripts'} fail with {error}."


def _contradicts(fix: Fix | None, record: Record) -> bool:
    """Whether the fix shows that the usual reading of a known error is not the right one."""
    if record.diagnosis == "unknown table":
        return not is_query(record.action)
    if fix is None:
        return _names_system_program(record)
    if record.diagnosis != "missing" or fix.way == "code":
        return False
    # It is there after all, and was only called in the wrong way.
    called, used = (re.split("[ /]", text) for text in (record.action, fix.quotes[0]))
    replaced = record.subject in called and record.subject not in used
    return "PATH=" in fix.quotes[0] or (fix.way in ("instead", "then") and not replaced)


def _advice(record: Record, fix: Fix) -> str:
    if fix.way == "swap":
        wrong, _, right = fix.quotes[0].partition(" ")
        return f"Use {quote(right, 60)}, not {quote(wrong, 60)}."
    quotes = " and ".join(quote(text, 100) for text in fix.quotes)
    if fix.way == "first" and record.command == record.tool:
        return f"Call {quotes} first."
    if fix.way == "argument" and ": " not in fix.quotes[0]:
        return f"Pass {quotes}."
    if fix.way == "code" and fix.early:
        return f"Put {quotes} first."
    return _ADVICE[fix.way].format(quotes)


def _shortened(text: str) -> str:
    if len(text) <= MAX_LESSON:
        return text
    sentences, stop, _ = text[:MAX_LESSON].rpartition(". ")
    return plain(sentences + "." if stop else text[: MAX_LESSON - 1].rsplit(" ", 1)[0] + "…")
