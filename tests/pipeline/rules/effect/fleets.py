"""Simulated fleets, in which it is known whether the agents obey."""

import numpy as np

from thrice.pipeline.rules.effect.timeline import Timeline
from thrice.pipeline.rules.effect.verdict import judge

THRESHOLD = 3


def periods_of(hits, promoted, running=()):
    """Where episode `n` began at time `n` and had the mistake if `hits[n]`."""
    ids = np.arange(len(hits))
    timeline = Timeline(ids, ids.astype(float), np.isin(ids, running))
    return timeline.divide(list(np.flatnonzero(hits)), promoted)


def effect_of(hits, promoted, running=(), **given):
    return judge(periods_of(hits, promoted, running), **given)


def fleet(random, share, obedience, after=200):
    """Episodes up to the third hit, then `after` more. Returns them and the time of promotion."""
    gaps = random.geometric(share, THRESHOLD)
    before = np.isin(np.arange(gaps.sum()), gaps.cumsum() - 1)
    later = random.random(after) < share * (1 - obedience)
    return np.concatenate([before, later]), len(before) - 1


def verdicts(seed, rules, share, obedience, after=200):
    random = np.random.default_rng(seed)
    return [effect_of(*fleet(random, share, obedience, after)).verdict for _ in range(rules)]


def crossing(hits):
    """The episode that makes a rule of these hits, or None."""
    found = np.flatnonzero(hits)
    return int(found[THRESHOLD - 1]) if len(found) >= THRESHOLD else None
