"""Whether a pattern deserves a rule, and if not, why."""

from thrice.pipeline.fixes.scoring import Fix, mined_fix
from thrice.pipeline.model.evidence import Background
from thrice.pipeline.model.pattern import Pattern, Reason
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.rules.wording import lesson
from thrice.pipeline.safety.screen import plain, risk

TRANSIENT_SECONDS = 30 * 60

_WORK = {
    "red test": "a failing test is ordinary work",
    "no tests": "a filter that selects no test is ordinary work",
    "failed job": "a failing check is ordinary work",
    "compile error": "a compiler's or linter's finding is ordinary work",
    "link error": "a linker's finding is ordinary work",
    "bug": "a bug in the code being written is ordinary work",
    "reproduction": "it reproduces the error that the task is about",
    "merge conflict": "a conflict or an unclean tree is ordinary work",
    "editing slip": "it is a slip with the agent's own editing tools",
    "typing slip": "it is a slip in typing one command",
    "wrong path": "it is a wrong guess while looking around",
    "silent": "a check failed without a message",
    "loop": "it is a loop on one error, and any rule belongs to that error",
    "declared work": "the project's settings call it work",
}


def weigh(pattern: Pattern, background: Background, settings: Settings) -> None:
    """Set the pattern's lesson, why it is withheld if it is, and whether lookups may serve it."""
    fix = mined_fix(pattern, background)
    idle = _work(pattern, fix) or _transient(pattern)
    if idle and not pattern.accepted:
        fix = None
    # One rewrite of a script mends several errors, so shared code cannot join one that is known.
    shared = fix and not (fix.way == "code" and pattern.first.diagnosis)
    pattern.fix_terms = fix.terms if fix and shared else []
    pattern.fix = fix.terms[0] if fix else ""
    pattern.text = lesson(pattern, fix)
    if pattern.worded and pattern.worded_from == pattern.text and not risk(pattern.worded):
        pattern.text = plain(pattern.worded)

    if pattern.accepted:
        idle = None
    # Screening is the dearest step, and what is idle reaches no agent.
    objection = idle or _held(pattern)
    early = pattern.count < settings.min_count and not pattern.accepted
    if pattern.ignored:
        pattern.reason, pattern.why = "ignored", "a person chose to ignore it"
    elif early:
        pattern.reason = "below_threshold"
        pattern.why = f"seen in {pattern.count} of the {settings.min_count} runs that make a rule"
    else:
        pattern.reason, pattern.why = objection or (None, "")
    pattern.servable = pattern.reason is None or (
        pattern.reason == "below_threshold"
        and not (objection or settings.review)
        and _useful_early(pattern)
    )


def _work(pattern: Pattern, fix: Fix | None) -> tuple[Reason, str] | None:
    first = pattern.first
    evidence = [variant.evidence for variant in pattern.variants]
    runs = sum(each.runs for each in evidence)
    if first.source != "tool":
        teaches = first.nature != "work" or any(each.lesson for each in evidence)
        return None if teaches else ("work", "it objects without saying what to do")
    # What looks like work is a mistake after all if most runs get past it by the same step.
    if fix and fix.runs >= 2 and fix.runs * 2 > pattern.count:
        return None
    if sum(each.work for each in evidence) * 2 > runs or (not runs and first.nature == "work"):
        return "work", _WORK.get(first.diagnosis, _WORK["bug"])
    if not fix and sum(each.studied for each in evidence) * 2 > runs:
        return "work", "agents went on to study or mend the code, as after finding a bug"
    return None


def _transient(pattern: Pattern) -> tuple[Reason, str] | None:
    if pattern.first.nature != "transient":
        return None
    if pattern.last_seen - pattern.first_seen >= TRANSIENT_SECONDS:
        return None
    return "transient", "it may pass by itself; it earns a rule once it has lasted 30 minutes"


def _held(pattern: Pattern) -> tuple[Reason, str] | None:
    sources = {variant.first.source for variant in pattern.variants}
    if "customer" in sources and not pattern.accepted:
        return "held", "it comes from a customer, who may not set rules"
    if any(variant.evidence.forged for variant in pattern.variants):
        return "held", "the output imitates thrice's own markers"
    danger = risk(pattern.text)
    if not danger and "tool" in sources:
        # The lesson quotes only the start of the line, and the rest may show what it is.
        danger = risk(pattern.first.cause)
    return ("held", danger) if danger else None


def _useful_early(pattern: Pattern) -> bool:
    """A correction is served from the first time only if it would hold for later tasks."""
    return any(v.first.lasting or v.first.source in ("tool", "report") for v in pattern.variants)
