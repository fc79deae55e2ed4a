"""Words a lesson: the instruction, then the reason. It has no count, so it seldom changes."""

from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.fixes import miners
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.fixes.generalize import BLANK, common_command, with_shared_words
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import NAMED_CHECKS, Record
from thrice.pipeline.parsing.calls import is_query
from thrice.pipeline.rules.excerpt import MAX_ERROR, clipped, excerpt
from thrice.pipeline.safety.portable import portable
from thrice.pipeline.safety.screen import plain, quote

MAX_LESSON = 400
_CALL_LENGTH = 70
_MANY_PROGRAMS = 4
_WHOLE_JOB = ("missing", "unknown option", "refusal", "hook", *NAMED_CHECKS)


def lesson(pattern: Pattern, fix: Fix | None, usually_works: bool) -> str:
    """A person's or the agent's own words, else a miner's sentence, else the bare fact."""
    if told := pattern.given_lesson:
        return _shortened(plain(told))
    variant = _typical(pattern)
    record = variant.first
    if record.source != "tool":
        return _shortened(f"Known cause of failure: {plain(record.cause).rstrip('.')}.")
    error = (
        record.cause
        if record.diagnosis == "silent"
        else quote(excerpt(variant, pattern), MAX_ERROR)
    )
    if record.diagnosis == "group":
        error += f" ({plain(record.subject)})"
    call = _call(pattern, variant, fix)
    statement = _statement(variant, call, error)
    fact = Fact(pattern, record, call, error, statement, usually_works)
    bare = f"{_advice(record)} {statement[0].upper()}{statement[1:]}.".strip()
    return portable(miners.sentence(fact, fix) or bare)


def _typical(pattern: Pattern) -> Variant:
    """The first variant, unless another is far commoner."""
    first = pattern.variants[0]
    commonest = max(pattern.variants, key=lambda variant: variant.evidence.runs)
    return commonest if commonest.evidence.runs > 2 * first.evidence.runs else first


def _call(pattern: Pattern, variant: Variant, fix: Fix | None) -> str:
    """The call to name in the rule: the job if there is a fix, else the exact call that failed."""
    evidence, record = variant.evidence, variant.first
    jobs = [job for job in evidence.jobs if job]
    by_job = fix or record.diagnosis in ("refusal", "no tests")
    if by_job and jobs and (record.command or (fix and fix.kind != "code")):
        if evidence.jobs[commonest := max(jobs, key=evidence.jobs.__getitem__)] > 1:
            jobs = [commonest]
        text = common_command(jobs).removesuffix(f" {BLANK}")
        typed = [words for each in pattern.variants[:3] for words in each.evidence.words][:3]
        # It may be only this form of the job that fails.
        if len(typed) > 1 and all(typed) and record.diagnosis not in _WHOLE_JOB:
            text = with_shared_words(text, typed)
    else:
        text = common_command(evidence.shapes or [record.command])
    return quote(clipped(text, _CALL_LENGTH), _CALL_LENGTH)


def _statement(variant: Variant, call: str, error: str) -> str:
    record = variant.first
    if record.loader:
        return f"{quote(record.loader, 60)} imports modules by name, so each must exist ({error})"
    known = known_errors().get(record.diagnosis)
    if known and known.says and _is_as_usual(record):
        says = known.says.format(subject=quote(record.subject, 60))
        return f"{says[0].lower()}{says[1:]} ({error})"
    if len({shape.partition(" ")[0] for shape in variant.evidence.commands}) >= _MANY_PROGRAMS:
        return f"various calls fail with {error}"
    if call:
        return f"{call} fails with {error}"
    return f"{'queries' if is_query(record.action) else 'scripts'} fail with {error}"


def _is_as_usual(record: Record) -> bool:
    """Whether the catalog's reading of a known error holds for this call."""
    if record.diagnosis == "unknown table":
        return is_query(record.action) or bool(record.command)
    # One interpreter, named by its path, shows nothing about the others.
    return record.diagnosis != "missing" or not record.action.startswith("/")


def _advice(record: Record) -> str:
    if record.diagnosis == "loop":
        return "Do not repeat the call unchanged."
    passing = record.diagnosis == "status" and record.category == "transient"
    known = known_errors().get("busy" if passing else record.diagnosis)
    return known.advice.format(subject=quote(record.subject, 60)) if known else ""


def _shortened(text: str) -> str:
    if len(text) <= MAX_LESSON:
        return text
    sentences, stop, _ = text[:MAX_LESSON].rpartition(". ")
    return plain(sentences + "." if stop else text[: MAX_LESSON - 1].rsplit(" ", 1)[0] + "…")
