"""What chance alone would do to a share."""

from math import exp, lgamma, sqrt

_Z = 1.96


def interval(hits: int, episodes: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sensible for few episodes and for no hits."""
    if not episodes:
        return 0.0, 1.0
    centre = hits + _Z**2 / 2
    spread = _Z * sqrt(hits * (episodes - hits) / episodes + _Z**2 / 4)
    low, high = ((centre + side) / (episodes + _Z**2) for side in (-spread, spread))
    return low if hits else 0.0, high if hits < episodes else 1.0


def chance_of_drop(hits_before: int, before: int, hits_after: int, after: int) -> float:
    """Fisher's exact test: how often so few of the hits would fall after, if nothing changed."""
    hits = hits_before + hits_after
    ways = _log_choose(before + after, hits)
    return sum(
        exp(_log_choose(after, late) + _log_choose(before, hits - late) - ways)
        for late in range(max(0, hits - before), hits_after + 1)
    )


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
