"""From the episodes before and after a rule to a verdict on it."""

from typing import Literal

from msgspec import Struct

from thrice.pipeline.rules.effect.chance import chance_of_drop, interval
from thrice.pipeline.rules.effect.timeline import Periods

Verdict = Literal["working", "no effect", "too early"]

CAVEAT = "This is a comparison in time, not an experiment: the work may have changed as well."

CHANCE = 0.025
"""The largest p-value at which a drop counts as the rule working."""
LEAST_DROP = 0.25
"""The least relative drop for a working rule. With many episodes, any drift is significant."""
EPISODES_NEEDED = 30
REPEATS_NEEDED = 10
"""How often the mistake must have come back before a rule is said to have no effect."""


class Share(Struct):
    episodes: int
    hits: int
    share: float | None
    low: float
    high: float


class Effect(Struct):
    verdict: Verdict
    summary: str
    served: int
    before: Share
    after: Share
    running: int
    prevented: int
    """An estimate; 0 unless the rule is working."""


def judge(periods: Periods, served: int = 0, in_file: bool = True, loose: int = 0) -> Effect:
    """The rule's effect. `loose` counts the repeats since promotion that name no episode."""
    hits, episodes = len(periods.before.hits), periods.before.episodes
    # An episode with the mistake triggered the promotion, so the period before always ends in one,
    # which inflates its share. Without that episode the share is unbiased (Haldane, 1945).
    fair = (hits - 1, episodes - 1) if hits else (0, episodes)
    before = _share(hits, episodes, interval(*fair))
    counted = len(periods.after.hits), periods.after.episodes
    after = _share(*counted, interval(*counted))

    verdict: Verdict = "too early"
    if not hits:
        summary = "No episode had this mistake before the rule, so there is nothing to compare."
    elif not (in_file or served):
        summary = "No agent has been given this rule: it is in no file and was never served."
    else:
        verdict, remark = _compare(fair, after, periods.running, loose)
        summary = f"{_figures(before, after)} {remark}".strip()
    prevented = fair[0] / fair[1] * after.episodes - after.hits if verdict == "working" else 0
    return Effect(verdict, summary, served, before, after, periods.running, round(prevented))


def _compare(fair: tuple[int, int], after: Share, running: int, loose: int) -> tuple[Verdict, str]:
    """The verdict and a remark.

    Running episodes count as repeats in the test for `working`, and as clean in that for `no
    effect`.
    """
    hits, episodes = after.hits + loose, after.episodes + loose
    if after.episodes >= EPISODES_NEEDED and _dropped(*fair, hits + running, episodes + running):
        return "working", ""
    if after.hits >= REPEATS_NEEDED and not _dropped(*fair, hits, episodes + running):
        return "no effect", "It keeps coming back, with no clear drop."
    if running:
        return "too early", f"{running:,} more {'is' if running == 1 else 'are'} still running."
    if after.episodes < EPISODES_NEEDED:
        return "too early", f"A verdict needs {EPISODES_NEEDED}."
    return "too early", "That is too little to tell."


def _dropped(hits_before: int, before: int, hits_after: int, after: int) -> bool:
    if not hits_before or hits_after / after > (1 - LEAST_DROP) * hits_before / before:
        return False
    return chance_of_drop(hits_before, before, hits_after, after) <= CHANCE


def _share(hits: int, episodes: int, bounds: tuple[float, float]) -> Share:
    share = round(hits / episodes, 4) if episodes else None
    return Share(episodes, hits, share, round(bounds[0], 4), round(bounds[1], 4))


def _figures(before: Share, after: Share) -> str:
    since = f"{after.hits:,} of {after.episodes:,} since"
    return f"The mistake was in {before.hits:,} of {before.episodes:,} episodes before the rule" + (
        f" and in {since}." if after.episodes else ", and no later episode has ended."
    )
