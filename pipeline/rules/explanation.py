"""The evidence for and against a pattern's lesson, in words."""

from typing import TypedDict

from thrice.pipeline.fixes.scoring import supports
from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import NAMED_CHECKS
from thrice.pipeline.rules.eligibility import Blocker, assess
from thrice.pipeline.safety.portable import portable
from thrice.pipeline.safety.screen import quote

Explanation = TypedDict("Explanation", {"for": list[str], "against": list[str]})

_OTHER_TRIES = 3
_SOURCES = {
    "report": "it was reported",
    "user": "a person corrected the agent in",
    "customer": "a customer said it in",
    "request": "people asked for it in",
    "note": "an agent noted it in",
    "reflection": "it rests on what people said in",
}


def explained(pattern: Pattern, baseline: Baseline) -> Explanation:
    """The evidence for and against, from the latest runs. Each counts once per thing tried."""
    found, first = assess(pattern, baseline), pattern.first
    seen, fix = found.seen, found.fix
    if first.source != "tool":
        return _explain_without_tries(pattern, found.blocker)
    if found.blocker and found.blocker[0] == "work" and not fix:
        return {"for": [], "against": [found.blocker[1]]}
    pro, contra = [], []
    is_check = first.diagnosis in NAMED_CHECKS and not fix
    if fix:
        pro.append(f"the remedy worked in {fix.worked} of {_tries(fix.tried)}")
        if failed := fix.tried - fix.worked:
            contra.append(f"the remedy did not help in {_tries(failed)}")
    elif is_check:
        pro.append(f"it fired on newly written code in {pattern.runs} runs")
    elif found.worked:
        contra.append(f"the same call has worked in {_runs(found.worked)}")
    elif pattern.jobs:  # successes are counted by job
        pro.append("the call has not been seen to work")
    if stuck := seen.retried - seen.passed_on_retry:
        pro.append(f"a plain retry failed again in {stuck} of {_tries(seen.retried)}")
    if seen.passed_on_retry:
        contra.append(f"a plain retry passed in {seen.passed_on_retry} of {_tries(seen.retried)}")
    if seen.edited and not is_check:
        contra.append(f"it passed after an edit to the project in {_runs(seen.edited)}")
    others = sorted(supports(pattern.observations).items(), key=lambda item: -item[1].tried)
    stated = " ".join(fix.quotes) if fix else ""
    for (kind, term), support in others[: _OTHER_TRIES + 1]:
        if kind != "code" and support.worked and term != pattern.fix and term not in stated:
            other = quote(portable(support.worked[0].quote or term))
            worked = "also worked," if fix else "worked"
            contra.append(f"{other} {worked} in {len(support.worked)} of {_tries(support.tried)}")
    if silent := sum((not each.attempts) + each.dropped for each in pattern.observations):
        contra += [f"no further try is seen in {silent} of {_runs(seen.runs)}"] * (not is_check)
    return {"for": pro, "against": contra}


def _explain_without_tries(pattern: Pattern, blocker: Blocker | None) -> Explanation:
    """The evidence for a correction or a report, which is only how often it was made."""
    if not pattern.runs:  # a person's own rule
        return {"for": [], "against": []}
    source = pattern.origin or pattern.first.source
    unit = "time" if source == "report" else "conversation"
    pro = [f"{_SOURCES[source]} {pattern.runs} {unit}{'s' * (pattern.runs != 1)}"]
    contra = [blocker[1]] if blocker else []
    if pattern.runs == 1:
        contra.append("it came up only once, and may have been meant for that task")
    elif source == "request":
        contra.append("a request may hold only for the tasks in which it was made")
    if source in ("note", "reflection"):
        contra.append("the words are a model's, not a person's")
    return {"for": pro, "against": contra}


def _tries(count: int) -> str:
    return f"{count} {'try' if count == 1 else 'tries'}"


def _runs(count: int) -> str:
    return f"{count} run{'s' * (count != 1)}"
