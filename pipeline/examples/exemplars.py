"""Exemplar curation: each example has a quality, and each task is represented by its best."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

MIN_TASKS = 3

EVERY_DATABASE = -1
"""A set of databases is a number with one bit for each."""


class Credit(Struct):
    """The outcomes of the attempts that retrieved an example, each weighted by how often it did."""

    uses: int = 0
    wins: int = 0
    tasks: list[str] = []
    """The first few distinct tasks that retrieved it."""

    def add(self, task: str, success: bool, times: int) -> None:
        self.uses += times
        self.wins += times * success
        if len(self.tasks) < MIN_TASKS and task not in self.tasks:
            self.tasks.append(task)

    @property
    def quality(self) -> float | None:
        """Q, or None while too few tasks have retrieved it for that to mean anything."""
        return self.wins / self.uses if len(self.tasks) >= MIN_TASKS else None


class Entrant(NamedTuple):
    id: str
    quality: float | None
    length: int
    members: int
    """The databases that hold it."""


def rated(quality: float | None, success_rate: float) -> float:
    """The example's Q, or the project's success rate if it has none yet."""
    return success_rate if quality is None else quality


def best_per_database(entrants: Iterable[Entrant], success_rate: float) -> dict[str, int]:
    """The databases in which each of one task's examples is the best.

    A tie goes to the shortest that has any step, then to the one that comes first in `entrants`.
    """

    def rank(entrant: Entrant) -> tuple[float, bool, int]:
        return -rated(entrant.quality, success_rate), not entrant.length, entrant.length

    taken, best_in = 0, {}
    for entrant in sorted(entrants, key=rank):
        best_in[entrant.id] = entrant.members & ~taken
        taken |= entrant.members
    return best_in
