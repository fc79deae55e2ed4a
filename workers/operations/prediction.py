"""The chance that a goal succeeds."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from thrice.pipeline.errors import Refused
from thrice.pipeline.examples.prediction import MAX_ATTEMPTS, Predictor, shortfall, situation
from thrice.pipeline.stores.archive.attempts import Attempt
from thrice.pipeline.stores.archive.embeddings import Embeddings
from thrice.workers.context import Keeper

STALE = 0.05
"""A forest is grown again once this share of the attempts is new to it."""
KEPT = 4


class _Trained(NamedTuple):
    predictor: Predictor
    attempts: frozenset[int]
    """Hashes of what it learned from."""


_TRAINED: WeakKeyDictionary[Keeper, dict[tuple[str, str], _Trained]] = WeakKeyDictionary()


def predict(
    keeper: Keeper, project: str, goal: str, observation: str = "", agent: str = ""
) -> dict[str, Any]:
    """`chance` is None if there is too little data, and `why` then says so.

    It learns from the newest attempts: those of `agent`, or everyone's.
    """
    if not goal.strip():
        raise Refused("predict: goal is empty")
    attempts = keeper.archive.attempts.newest(project, agent, MAX_ATTEMPTS)
    outcomes = [attempt.success for attempt in attempts]
    chance = None
    if not (why := shortfall(outcomes)):
        vector = keeper.embedder.embed(situation(goal, observation))
        chance = _predictor(keeper, project, agent, attempts).chance(vector)
    return {"chance": chance, "why": why, "attempts": len(outcomes), "successes": sum(outcomes)}


def _predictor(keeper: Keeper, project: str, agent: str, attempts: list[Attempt]) -> Predictor:
    hashes = frozenset(map(hash, attempts))
    with keeper.lock("predict"):
        kept = _TRAINED.setdefault(keeper, {})
        trained = kept.pop((project, agent), None)
        if not trained or len(hashes ^ trained.attempts) > STALE * len(hashes):
            trained = _Trained(_train(keeper, project, attempts), hashes)
        kept[project, agent] = trained
        if len(kept) > KEPT:
            del kept[next(iter(kept))]
        return trained.predictor


def _train(keeper: Keeper, project: str, attempts: list[Attempt]) -> Predictor:
    embeddings = Embeddings(keeper.archive.database, keeper.embedder, project)
    vectors = [
        (embeddings.kept(episode, [text]) or embeddings.make(episode, [text]))[text]
        for episode, text, _ in attempts
    ]
    return Predictor(vectors, [attempt.success for attempt in attempts])
