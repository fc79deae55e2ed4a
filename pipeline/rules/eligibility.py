"""Decides whether a pattern gets a rule, and if not, why. Retries outweigh the first category."""

from math import inf
from typing import NamedTuple

from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.fixes.fix import Fix
from thrice.pipeline.fixes.scoring import RunCounts, count_runs, remedies
from thrice.pipeline.grouping.remedies import remedy_keys
from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.evidence import Observation
from thrice.pipeline.model.pattern import Pattern, Reason
from thrice.pipeline.model.record import LEARNER_VERSION, NAMED_CHECKS, Category
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.rules.wording import lesson
from thrice.pipeline.safety.dangers import OUTSIDE_ADDRESS
from thrice.pipeline.safety.screen import plain, risk

TRANSIENT_SECONDS = 30 * 60
SETTLED = 6
REFUTING = 5
"""This many successes for each failure withdraw a rule that has no fix."""
FEW_RUNS = 12

_WORK = {
    "red test": "a failing test is ordinary work",
    "no tests": "a filter that selects no test is ordinary work",
    "failed job": "a failing check is ordinary work",
    "hook": "a failing check is ordinary work",
    "compile error": "a compiler's or linter's finding is ordinary work",
    "compiler check": "a compiler's error is ordinary work, unless most runs make the same one",
    "link error": "a linker's finding is ordinary work",
    "bug": "a bug in the code being written is ordinary work",
    "own script": "it is an error in the agents' own scripts, which they mend in different ways",
    "reproduction": "it reproduces the error that the task is about",
    "merge conflict": "a conflict or an unclean tree is ordinary work",
    "editing slip": "it is a slip with the agent's own tools",
    "typing slip": "it is a slip in typing one command",
    "wrong path": "it is a wrong guess while looking around",
    "silent": "a check failed without a message",
    "report": "the output is a report, and names no fault",
    "loop": "it is a loop on one error, and any rule belongs to that error",
    "declared work": "the project's settings call it work",
}

_SUGGESTED = {
    "request": "people keep asking for it",
    "note": "an agent wrote it into its own memory",
    "reflection": "a model drew it from what people said",
}

_UNDECODED = "\ufffd" * 2
"""What is left of a word in another encoding. Different causes then look the same."""

Blocker = tuple[Reason, str]


class Assessment(NamedTuple):
    seen: RunCounts
    fixes: list[Fix]
    """The remedies that did better than a plain retry, best first."""
    fix: Fix | None
    """The best, if it explains enough of the runs to be stated."""
    worked: int
    """The runs in which the failing job has worked."""
    blocker: Blocker | None


def assess(pattern: Pattern, baseline: Baseline) -> Assessment:
    """What the evidence says, whatever the count and whatever people have decided."""
    observations = pattern.observations
    seen, first = count_runs(observations), pattern.first
    if _UNDECODED in first.cause:
        unreadable: Blocker = ("no_remedy", "its text was not UTF-8, so it cannot be read")
        return Assessment(seen, [], None, 0, unreadable)
    if first.source != "tool":
        reported = first.source == "report" and any(v.evidence.lesson for v in pattern.variants)
        teaches = first.category != "work" or reported
        why = "it was said for the moment" if first.lesson else "it does not say what to do"
        idle: Blocker = ("work", why)
        return Assessment(seen, [], None, 0, None if teaches else idle)
    # A little success after the last failure only flags a rule as perhaps obsolete.
    by = inf if first.diagnosis == "compiler check" else pattern.last_seen
    worked = max((baseline.worked(job, by) for job in pattern.jobs[:4]), default=0)
    worked = max(worked, _refuting_successes(pattern, baseline))
    worked = max(worked, seen.passed_as_before) if pattern.jobs else 0
    fixes, category = remedies(pattern, observations, seen), _category(pattern, observations)
    carries = bool(fixes) and _explains_enough_runs(fixes[0], pattern, category, seen, worked)
    blocker = _blocker(pattern, category, seen, carries, worked)
    if not (blocker or carries) and _tool_works_again(pattern, baseline):
        blocker = "no_remedy", "no run shows a remedy, and the tool has worked since"
    return Assessment(seen, fixes, fixes[0] if carries else None, worked, blocker)


def evaluate(pattern: Pattern, baseline: Baseline, settings: Settings) -> None:
    """Set the pattern's lesson, why it is withheld if it is, and whether lookups may serve it."""
    counts_records = settings.count_every_occurrence and not pattern.origin
    pattern.count = pattern.occurrences if counts_records else pattern.runs
    found = assess(pattern, baseline)
    idle = None if pattern.accepted else found.blocker
    fix, pattern.idle = None if idle else found.fix, bool(idle)
    # The text of a pattern that will get no rule is not recomputed after its first few runs.
    is_settled = idle and not pattern.fix and pattern.reason == idle[0] and pattern.runs > SETTLED
    pattern.fix = fix.term if fix else ""
    pattern.remedies = remedy_keys(pattern, found.fixes)
    # One rewrite of a script mends several errors, so only unknown errors merge by shared code.
    shares_code = fix and fix.kind == "code" and pattern.first.diagnosis in ("", "own script")
    calls = (each.term for each in found.fixes if each is fix or "(" in each.quotes[0])
    pattern.fix_terms = list(calls) if shares_code else []
    # What an earlier learner wrote stands until there is new evidence, or `thrice relearn`.
    if not pattern.text or (pattern.version == LEARNER_VERSION and not is_settled):
        pattern.text = lesson(pattern, fix, _usually_works(pattern, found.worked))
    if pattern.worded and pattern.worded_from == pattern.text and not risk(pattern.worded):
        pattern.text = plain(pattern.worded)

    # Screening is the slowest step, and is needed only for what may reach an agent.
    is_unseen = pattern.count < settings.min_count and not (pattern.accepted or pattern.teaches)
    blocker = idle or (None if is_unseen else _held(pattern, fix))
    if pattern.ignored:
        pattern.reason, pattern.why = "ignored", "a person chose to ignore it"
    elif pattern.origin and pattern.suggested and not pattern.accepted:
        danger = risk(pattern.text)
        pattern.reason = "held"
        pattern.why = f"suggested: {_SUGGESTED[pattern.origin]}" + f"; {danger}" * bool(danger)
    elif pattern.count < settings.min_count and not pattern.accepted:
        pattern.reason = "below_threshold"
        pattern.why = f"seen in {pattern.count} of the {settings.min_count} runs that make a rule"
        if idle:
            pattern.why = f"repeats alone would make no rule: {idle[1]}"
        if not pattern.count:
            pattern.why = "its events no longer count as this failure"
    else:
        pattern.reason, pattern.why = blocker or (None, "")
    is_early = pattern.reason == "below_threshold" and not (blocker or settings.review)
    pattern.servable = pattern.reason is None or (is_early and pattern.teaches)


def held_for(pattern: Pattern, baseline: Baseline) -> str:
    """Why the pattern's lesson needs approval, whatever its count; empty if it does not."""
    blocker = _held(pattern, assess(pattern, baseline).fix)
    return blocker[1] if blocker else ""


def _refuting_successes(pattern: Pattern, baseline: Baseline) -> int:
    """The runs in which the job has worked, if they far outnumber an unknown error's."""
    worked = max((baseline.worked(job, inf) for job in pattern.jobs[:4]), default=0)
    is_refuted = pattern.first.diagnosis in ("", "silent") and worked >= REFUTING * pattern.count
    return worked if is_refuted else 0


def _tool_works_again(pattern: Pattern, baseline: Baseline) -> bool:
    """Whether a tool that failed with an unknown error has worked since its last failure."""
    first = pattern.first
    is_bare = first.diagnosis in ("", "silent") and first.command == first.tool
    return is_bare and baseline.worked_since(first.job, pattern.last_seen) > 0


def _category(pattern: Pattern, observations: list[Observation]) -> Category:
    """The category that most runs gave it."""
    categories = [each.category for each in observations] or [pattern.first.category]
    order: tuple[Category, ...] = ("mistake", "transient", "work")
    return max(order, key=categories.count)


def _blocker(
    pattern: Pattern, category: Category, seen: RunCounts, has_fix: bool, worked: int
) -> Blocker | None:
    diagnosis = pattern.first.diagnosis
    work: Blocker = ("work", _WORK.get(diagnosis, _WORK["bug"]))
    if diagnosis in ("declared work", "loop"):
        return work
    if seen.noise * 2 > seen.passed:
        return "work", "the same line is printed when the call succeeds, so it is not the cause"
    if has_fix or diagnosis in ("check", "commit check"):
        return None
    if diagnosis == "compiler check":
        return None if pattern.count * 4 >= worked * 3 else work
    # One run may not overrule what the catalog is certain of.
    least = 2 if _is_certain(pattern) else 1
    if category != "work" and seen.edited >= least and _is_usual(seen.edited, seen):
        return (
            "work",
            f"it passed after an edit to the project in {seen.edited} of {seen.runs} runs",
        )
    if seen.passed_on_retry > max(least - 1, seen.edited) and _is_usual(seen.passed_on_retry, seen):
        return (
            "transient",
            f"it passed on a plain retry in {seen.passed_on_retry} of {seen.runs} runs",
        )
    if category == "work" or diagnosis == "own script":
        return work
    if category == "transient" and pattern.last_seen - pattern.first_seen < TRANSIENT_SECONDS:
        return "transient", "it may pass by itself; it earns a rule if it goes on for 30 minutes"
    if _usually_works(pattern, worked) and not _is_certain(pattern):
        return "no_remedy", "no run shows a remedy, and the same call has worked in other runs"
    return None


def _explains_enough_runs(
    fix: Fix, pattern: Pattern, category: Category, seen: RunCounts, worked: int
) -> bool:
    """Whether a remedy explains more of the runs than edits and plain retries do."""
    if fix.worked < max(seen.edited, seen.passed_on_retry) and pattern.first.diagnosis != "check":
        return False
    if category == "work" or pattern.first.diagnosis in NAMED_CHECKS:
        return fix.worked >= 2 and _is_usual(fix.worked, seen)
    understood = _is_certain(pattern) or pattern.first.diagnosis == "missing"
    # Much is done between two tries, so a preparation must be seen twice.
    is_sure = fix.kind != "first" and (understood or not _usually_works(pattern, worked))
    is_sure = is_sure and (understood or seen.runs <= FEW_RUNS)
    return fix.worked >= 2 or is_sure


def _is_usual(runs: int, seen: RunCounts) -> bool:
    """Whether `runs` is at least half of the runs that passed, and a third of all runs."""
    return runs > 0 and runs * 2 >= seen.passed and runs * 3 >= seen.runs


def _usually_works(pattern: Pattern, worked: int) -> bool:
    edits = pattern.first.diagnosis == "refusal" and pattern.first.command == pattern.first.tool
    return (worked >= 2 and worked * 2 >= pattern.count) or (edits and bool(pattern.first.template))


def _is_certain(pattern: Pattern) -> bool:
    """Whether the error itself says what must not be done."""
    first = pattern.first
    known = known_errors().get(first.diagnosis)
    explained = first.diagnosis == "refusal" and bool(first.template)
    return explained or first.diagnosis in ("group", "drift") or bool(known and known.certain)


def _held(pattern: Pattern, fix: Fix | None) -> Blocker | None:
    sources = {variant.first.source for variant in pattern.variants}
    if "customer" in sources and not pattern.accepted:
        return "held", "it comes from a customer, who may not set rules"
    if pattern.occurrences and not any(variant.evidence.runs for variant in pattern.variants):
        return "held", "the output imitates thrice's own markers"
    if fix and fix.kind == "permission":
        return "held", "it asks for more permission"
    danger = risk(pattern.text)
    if not danger and "tool" in sources and not (fix and fix.kind in ("folder", "path")):
        # The lesson quotes only the start of the line, and the rest may show what it is. Many
        # errors end in a link to a manual, which is harmless if the rule rests on what runs did.
        danger = risk(pattern.first.cause)
        if danger == OUTSIDE_ADDRESS and (fix or pattern.first.diagnosis in NAMED_CHECKS):
            danger = None
    return ("held", danger) if danger else None
