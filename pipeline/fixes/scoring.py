"""Finding the fix: what several runs did to get past a failure, and rarely do otherwise."""

from typing import NamedTuple

from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.fixes.generalize import BLANK, blend_commands, blend_lines
from thrice.pipeline.model.evidence import Background
from thrice.pipeline.model.findings import Clue, Way
from thrice.pipeline.model.pattern import Pattern

# A changed command that worked shows more than something done along the way.
_WEIGHT: dict[Way, float] = {
    "instead": 1.3,
    "without": 1.2,
    "swap": 1.2,
    "argument": 1.1,
    "first": 1.0,
    "code": 1.0,
    "then": 0.6,
}
_MIN_SHARE: dict[Way, float] = {"then": 0.5, "swap": 0.3, "argument": 0.3}
_FEW_RUNS = 4
_INCUMBENT = 1.4
_COMPANION = 0.5


class Fix(NamedTuple):
    way: Way
    quotes: list[str]
    """One command or line, or two that go together, in the order of their use."""
    terms: list[str]
    """What the runs have in common, best first."""
    runs: int
    early: bool
    """For a call: most runs put it above the line that had failed."""


class _Candidate(NamedTuple):
    clue: Clue
    runs: int
    early: int
    order: int
    quotes: list[str]

    @property
    def quote(self) -> str:
        """The clue as the runs that left it would all write it."""
        clue = self.clue
        if clue.way == "code":
            shortest = min(self.quotes, key=len)
            return blend_lines(self.quotes) or (
                f"{clue.term}({BLANK})" if clue.is_call else shortest
            )
        if clue.way == "argument":
            commonest = max(self.quotes, key=self.quotes.count)
            return commonest if self.quotes.count(commonest) * 2 > len(self.quotes) else clue.term
        return blend_commands(self.quotes, clue.term)


def mined_fix(pattern: Pattern, background: Background) -> Fix | None:
    runs = min(pattern.count, sum(variant.evidence.runs for variant in pattern.variants))
    known = known_errors().get(pattern.first.diagnosis)
    ways = known.yields_to if known else None
    # Once the rule is followed its fix is a habit too, which must not count against it.
    candidates = [
        each
        for each in _candidates(pattern)
        if (ways is None or each.clue.way in ways)
        and _recurs(each, runs)
        and (each.clue.term in pattern.fix_terms or _stands_out(each, runs, background))
    ]
    if not candidates:
        return None

    def strength(candidate: _Candidate) -> float:
        clue = candidate.clue
        # The fix in use stays until another is clearly better, so that the rule does not flicker.
        bonus = _INCUMBENT if clue.term == pattern.fix else 1
        named = 1.2 if clue.term.rpartition(".")[2] in pattern.first.cause else 1
        called = 1.3 if clue.is_call else 1
        return candidate.runs * _WEIGHT[clue.way] * bonus * named * called

    candidates.sort(key=strength, reverse=True)
    best = candidates[0]
    chosen = [best]
    if best.clue.way in ("first", "code"):
        chosen += [each for each in candidates[1:] if _accompanies(each, best, pattern.text)][:1]
    quotes = [each.quote for each in sorted(chosen, key=lambda each: each.order)]
    # A rewritten script gains many settings that have nothing to do with the failure.
    telling = (each.clue for each in candidates if each.clue.way != "code" or each.clue.is_call)
    terms = list(dict.fromkeys(clue.term for clue in (best.clue, *telling)))[:4]
    early = best.clue.is_call and best.early * 2 > best.runs
    return Fix(best.clue.way, quotes, terms, best.runs, early)


def _candidates(pattern: Pattern) -> list[_Candidate]:
    pooled: dict[str, _Candidate] = {}
    for variant in pattern.variants:
        for key, lead in variant.evidence.leads.items():
            seen = pooled.get(key) or _Candidate(
                lead.clue, 0, 0, len(pooled), [lead.clue.quote, *lead.quotes]
            )
            pooled[key] = seen._replace(runs=seen.runs + lead.runs, early=seen.early + lead.early)
    return list(pooled.values())


def _recurs(candidate: _Candidate, runs: int) -> bool:
    way = candidate.clue.way
    if candidate.runs == 1:
        return way in ("instead", "without") and runs <= _FEW_RUNS
    return candidate.runs >= runs * _MIN_SHARE.get(way, 0.15)


def _stands_out(candidate: _Candidate, runs: int, background: Background) -> bool:
    """Whether runs do it more after this failure than they do anyway."""
    clue, share = candidate.clue, candidate.runs / max(runs, 1)
    if clue.way == "then":
        return share > 2 * background.share(clue.quote)
    return clue.way != "first" or share >= min(0.5, background.share(clue.quote))


def _accompanies(candidate: _Candidate, best: _Candidate, text: str) -> bool:
    clue = candidate.clue
    if clue.way != best.clue.way or clue.quote == best.clue.quote:
        return False
    if best.clue.is_call and not clue.is_call:
        return False  # likely one of that call's arguments
    in_use = clue.term in text
    return candidate.runs >= best.runs * _COMPANION / (_INCUMBENT if in_use else 1)
