"""A project's episodes in the order in which they began, divided at a rule's promotion."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Flags = NDArray[np.bool_]

LEAD_IN = 100
"""How many episodes ahead of a mistake's first hit always count as before."""
_LEAD_IN_SPANS = 3
_SLICES_BEFORE, _SLICES_AFTER = 4, 12
_SMALLEST_SLICE = 10


class Timeline(NamedTuple):
    ids: NDArray[np.int64]
    began: NDArray[np.float64]
    """Ascending. An imported episode that states no time has 0: it cannot have seen any rule."""
    running: Flags


class Periods(NamedTuple):
    """For each episode, whether it had the mistake."""

    before: Flags
    after: Flags
    """A running episode is here only once it has made the mistake."""
    running: int
    """Episodes that began after promotion and may still make it."""


class Slice(Struct):
    """Consecutive episodes, for a plot."""

    after: bool
    episodes: int
    hits: int


def divide(timeline: Timeline, hit_ids: list[int], promoted: float) -> Periods:
    hit = np.isin(timeline.ids, hit_ids)
    edge = int(np.searchsorted(timeline.began, promoted, side="right"))
    undecided = timeline.running[edge:] & ~hit[edge:]
    return Periods(_since_onset(hit[:edge]), hit[edge:][~undecided], int(undecided.sum()))


def slices(periods: Periods) -> list[Slice]:
    return [
        Slice(after, len(part), int(part.sum()))
        for after, flags, most in (
            (False, periods.before, _SLICES_BEFORE),
            (True, periods.after, _SLICES_AFTER),
        )
        if len(flags)
        for part in np.array_split(flags, max(1, min(most, len(flags) // _SMALLEST_SLICE)))
    ]


def _since_onset(before: Flags) -> Flags:
    """Leave out a long past in which the mistake could not be made, as before a tool broke."""
    if not before.any():
        return before
    first = int(before.argmax())
    return before[max(0, first - max(LEAD_IN, _LEAD_IN_SPANS * (len(before) - first))) :]
