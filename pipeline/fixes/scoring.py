"""Which candidates are remedies: those seen to work, and more often than a plain retry does."""

import re
from collections import Counter
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple, get_args

from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.fixes.fix import Fix
from thrice.pipeline.fixes.generalize import BLANK, common_command, common_line, with_shared_words
from thrice.pipeline.model.evidence import Observation
from thrice.pipeline.model.findings import CHANGED_CALL, Attempt, FixCandidate, FixKind
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.parsing.calls import is_path
from thrice.pipeline.parsing.programs import RUNNERS

MIN_SHARE = 0.25
"""Of the runs that got past the failure, this share must have done so by the remedy."""
_Z = 1.28
"""One-sided 90%: the counts are small, and a rule is withdrawn if later runs refute it."""
_INCUMBENT = 1.4
_SAMPLES = 3
_ORDER = {kind: -rank for rank, kind in enumerate(get_args(FixKind))}


class RunCounts(NamedTuple):
    """How the observed runs went. Every count is of runs."""

    runs: int
    passed: int
    passed_as_before: int
    """Runs that passed without changing the call."""
    edited: int
    """Runs that passed after an edit to the project."""
    retried: int
    """Runs that made a plain retry."""
    passed_on_retry: int
    noise: int
    unaided: float
    """Of the runs that tried again with no candidate and no edit, the share that passed so."""


@dataclass
class FixSupport:
    tried: int = 0
    worked: list[FixCandidate] = field(default_factory=list)
    """The candidate as written in each run where it worked."""
    runs: set[int] = field(default_factory=set)
    """The indexes of those runs among the observations."""


def count_runs(observations: list[Observation]) -> RunCounts:
    passed = as_before = edited = retried = passed_on_retry = noise = tries = passes = 0
    for observation in observations:
        if not (attempts := observation.attempts):
            continue
        unaided = [each for each in attempts if not (each.candidates or each.edited)]
        plain = [each.result for each in unaided if not each.varied]
        passed += any(each.result != "failed" for each in attempts)
        as_before += any(each.result != "failed" and not _is_changed(each) for each in attempts)
        edited += _is_work(observation)
        noise += any(each.result == "noise" for each in attempts)
        retried += bool(plain)
        passed_on_retry += "passed" in plain
        tries += bool(unaided)
        passes += any(each.result == "passed" for each in unaided)
    # One is added to the tries, so that a single lucky retry does not give a rate of 100%.
    return RunCounts(
        sum(1 + each.dropped for each in observations),
        passed,
        as_before,
        edited,
        retried,
        passed_on_retry,
        noise,
        passes / (tries + 1),
    )


def remedies(pattern: Pattern, observations: list[Observation], seen: RunCounts) -> list[Fix]:
    """The proven fixes, best first. The one in use stays first until another is clearly better."""
    if not seen.passed:
        return []
    known = known_errors().get(pattern.first.diagnosis)
    kinds = known.yields_to if known else None
    proven = [
        support
        for (kind, _), support in supports(observations).items()
        if (kinds is None or kind in kinds) and _is_proven(support, seen)
    ]

    def rank(support: FixSupport) -> tuple[float, bool, bool, int]:
        first = support.worked[0]
        runs = len(support.worked) * (_INCUMBENT if first.term == pattern.fix else 1)
        named = first.kind == "code" and first.term.rpartition(".")[2] in pattern.first.cause
        # A rewritten script gains many settings that have nothing to do with the failure.
        return (
            runs * (1.5 if first.is_call or named else 1),
            named,
            first.direct,
            _ORDER[first.kind],
        )

    ranked = sorted(proven, key=rank, reverse=True)
    fixes = [_fix(support, [support]) for support in ranked[1:4]]
    if ranked:
        best = ranked[0]
        second = next((each for each in ranked[1:] if _accompanies(each, best)), None)
        fixes.insert(0, _fix(best, [each for each in proven if each is best or each is second]))
    return fixes


def supports(observations: list[Observation]) -> dict[tuple[FixKind, str], FixSupport]:
    found: dict[tuple[FixKind, str], FixSupport] = {}
    for run, observation in enumerate(observations):
        tried: dict[tuple[FixKind, str], FixCandidate | None] = {}
        for attempt in observation.attempts:
            for each in attempt.candidates:
                avoided = each.kind in CHANGED_CALL and _then_passed_unchanged(observation, attempt)
                if tried.get((each.kind, each.term)) is None:
                    worked = attempt.result == "passed" and not avoided
                    tried[each.kind, each.term] = each if worked else None
        for key, candidate in tried.items():
            support = found.setdefault(key, FixSupport())
            support.tried += 1
            if candidate:
                support.worked.append(candidate)
                support.runs.add(run)
    return found


def _then_passed_unchanged(observation: Observation, changed: Attempt) -> bool:
    later = observation.attempts[observation.attempts.index(changed) + 1 :][:1]
    return any(each.result == "passed" and not (each.varied or _is_changed(each)) for each in later)


def _is_changed(attempt: Attempt) -> bool:
    return any(each.kind in CHANGED_CALL for each in attempt.candidates)


def _is_work(observation: Observation) -> bool:
    return any(each.edited and each.result == "passed" for each in observation.attempts)


def _is_proven(support: FixSupport, seen: RunCounts) -> bool:
    worked = len(support.worked)
    if worked * 2 <= support.tried or worked < MIN_SHARE * seen.passed:
        return False
    if worked == 1 and not (support.worked[0].direct and seen.passed <= 3):
        return False
    return _lower_bound(worked, support.tried) > seen.unaided


def _lower_bound(worked: int, tried: int) -> float:
    """The lower bound of Wilson's interval for the share of tries that work."""
    spread = _Z * sqrt(worked * (tried - worked) / tried + _Z**2 / 4)
    return (worked + _Z**2 / 2 - spread) / (tried + _Z**2)


def _accompanies(support: FixSupport, best: FixSupport) -> bool:
    """Whether it is a second line or preparation that goes with the best."""
    other, first = support.worked[0], best.worked[0]
    if (
        first.kind not in ("first", "code")
        or other.kind != first.kind
        or other.quote == first.quote
    ):
        return False
    is_argument = first.is_call and not other.is_call
    return not is_argument and len(support.runs & best.runs) * 2 >= len(best.runs)


def _fix(best: FixSupport, stated: list[FixSupport]) -> Fix:
    worked, first = best.worked, best.worked[0]
    early = first.is_call and sum(each.early for each in worked) * 2 > len(worked)
    quotes = [_quote(support.worked) for support in stated]
    if first.kind == "runner":
        jobs = Counter(each.quote.replace(" <path>", "") for each in worked).most_common(2)
        if len(jobs) > 1 and first.term in RUNNERS and any(map(is_path, jobs[0][0].split())):
            quotes = [f"{first.term} {BLANK}"]  # the scripts are those of the runs' tasks
        elif len(jobs) > 1:
            quotes = [quote for quote, _ in jobs]
    detail = Counter(each.detail for each in worked).most_common(1)[0][0]
    return Fix(first.kind, first.term, quotes, len(worked), best.tried, first.direct, early, detail)


def _quote(worked: list[FixCandidate]) -> str:
    """The candidate's text, generalised over the runs in which it worked."""
    first, quotes = worked[0], [each.quote for each in worked[:_SAMPLES]]
    if first.kind == "code":
        fallback = f"{first.term}({BLANK})" if first.is_call else min(quotes, key=len)
        return common_line(quotes) or fallback
    commonest = max(quotes, key=quotes.count)
    if first.kind == "argument":
        return commonest if quotes.count(commonest) * 2 > len(quotes) else first.term
    if first.kind == "without" and len({each.quote for each in worked}) > 1:
        return ""
    if first.kind == "folder":
        return commonest
    if first.kind in ("path", "swap"):
        return first.term if len({each.lower() for each in quotes}) > 1 else commonest
    if first.term.endswith(" label") and len(set(quotes)) > 1:
        return re.sub(r'"\w+: ', '"<type>: ', commonest)
    skeleton = common_command(quotes, first.term)
    if first.kind == "first" and not set(first.term.split()[1:]) <= set(skeleton.split()):
        return max(quotes, key=lambda quote: (quotes.count(quote), len(quote)))
    if len(worked) > 1 and first.kind in CHANGED_CALL and first.detail:
        return with_shared_words(skeleton, [each.detail for each in worked[:_SAMPLES]])
    return skeleton
