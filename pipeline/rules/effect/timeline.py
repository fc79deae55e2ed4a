"""A project's episodes in the order in which they began, divided at a rule's promotion."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Places = NDArray[np.intp]

LEAD_IN = 100
"""How many episodes ahead of a mistake's first hit always count as before."""
_LEAD_IN_SPANS = 3
_SLICES_BEFORE, _SLICES_AFTER = 4, 12
_SMALLEST_SLICE = 10


class Period(NamedTuple):
    episodes: int
    hits: Places
    """Which of them had the mistake, counting from 0."""


class Periods(NamedTuple):
    before: Period
    after: Period
    """Includes a running episode only once it has made the mistake."""
    running: int
    """Episodes that began after promotion and may still make it."""


class Slice(Struct):
    """Consecutive episodes, for a plot."""

    after: bool
    episodes: int
    hits: int


class Timeline:
    """Episodes sorted by start time, so that dividing them costs only as much as a rule's hits."""

    def __init__(
        self, ids: NDArray[np.int64], began: NDArray[np.float64], running: NDArray[np.bool_]
    ) -> None:
        order = np.lexsort((ids, began))
        self._began = began[order]
        self._running = np.flatnonzero(running[order])
        self._places = np.argsort(ids[order])
        self._ids = ids[order][self._places]

    def __len__(self) -> int:
        return len(self._ids)

    def divide(
        self, hit_ids: list[int], promoted: float, pauses: Iterable[tuple[float, float]] = ()
    ) -> Periods:
        """Split at `promoted`. Episodes that began while the rule was paused are left out."""
        hits = self._places_of(np.unique(np.array(hit_ids, np.int64)))
        edge = int(np.searchsorted(self._began, promoted, side="right"))
        spans = (np.arange(*np.searchsorted(self._began, pause)) for pause in pauses)
        paused = np.concatenate([hits[:0], *spans])
        late = np.setdiff1d(hits[hits >= edge], paused)
        undecided = np.setdiff1d(self._running[self._running >= edge], np.union1d(hits, paused))
        skipped = np.union1d(undecided, paused)
        after = Period(
            len(self._began) - edge - len(skipped), late - edge - np.searchsorted(skipped, late)
        )
        return Periods(_since_onset(Period(edge, hits[hits < edge])), after, len(undecided))

    def _places_of(self, ids: NDArray[np.int64]) -> Places:
        """The positions of these episodes. Any that the timeline lacks is skipped."""
        starts, ends = np.searchsorted(self._ids, ids), np.searchsorted(self._ids, ids, "right")
        return np.sort(self._places[starts[starts < ends]])


def slices(periods: Periods) -> list[Slice]:
    before = _slices(periods.before, _SLICES_BEFORE, after=False)
    return before + _slices(periods.after, _SLICES_AFTER, after=True)


def _slices(period: Period, most: int, after: bool) -> list[Slice]:
    count = max(1, min(most, period.episodes // _SMALLEST_SLICE))
    edges = np.arange(count + 1) * period.episodes // count
    sizes = zip(np.diff(edges), np.diff(np.searchsorted(period.hits, edges)), strict=True)
    return [Slice(after, int(episodes), int(hits)) for episodes, hits in sizes if episodes]


def _since_onset(before: Period) -> Period:
    """Leave out a long past in which the mistake could not be made, as before a tool broke."""
    if not len(before.hits):
        return before
    first = int(before.hits[0])
    start = max(0, first - max(LEAD_IN, _LEAD_IN_SPANS * (before.episodes - first)))
    return Period(before.episodes - start, before.hits - start)
