"""The chance that a goal succeeds."""

import threading
from typing import NamedTuple, TypedDict

from thrice.pipeline.examples.prediction import MAX_ATTEMPTS, Predictor, shortfall, task_text
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.archive.attempts import FinishedEpisode
from thrice.pipeline.stores.archive.embeddings import Embeddings
from thrice.workers.context import Keeper

STALE = 0.05
"""A predictor is trained again once this share of the attempts is new to it."""
MAX_CACHED = 8


class Prediction(TypedDict):
    chance: float | None
    why: str | None
    attempts: int
    successes: int


class _Trained(NamedTuple):
    predictor: Predictor
    attempts: frozenset[int]
    """Hashes of what it learned from."""


_TRAINED: dict[tuple[str, str], _Trained] = {}
"""By project and agent. A predictor holds no text."""
_TRAINING_SLOTS = threading.Semaphore(2)
"""Training takes seconds, and must leave some of the keeper's threads free for lookups."""


def predict(
    keeper: Keeper, project: str, goal: str, observation: str = "", agent: str = ""
) -> Prediction:
    """Estimate the chance of success from the newest attempts: those of `agent`, or everyone's.

    `chance` is None if there is too little data, and `why` then says so.
    """
    if not goal.strip():
        raise InvalidRequest("predict: goal is empty")
    attempts = keeper.archive.attempts.newest(project, agent, MAX_ATTEMPTS)
    outcomes = [attempt.success for attempt in attempts]
    chance = None
    if not (why := shortfall(outcomes)):
        vector = keeper.embedder.embed(task_text(goal, observation))
        chance = _predictor(keeper, project, agent, attempts).chance(vector)
    return {"chance": chance, "why": why, "attempts": len(outcomes), "successes": sum(outcomes)}


def _predictor(
    keeper: Keeper, project: str, agent: str, attempts: list[FinishedEpisode]
) -> Predictor:
    hashes = frozenset(map(hash, attempts))
    if predictor := _current(project, agent, hashes):
        return predictor
    if not _TRAINING_SLOTS.acquire(blocking=False):
        raise Unavailable("the predictor is being trained; ask again in a few seconds")
    try:
        with keeper.lock("predict"):
            if not (predictor := _current(project, agent, hashes)):
                predictor = _train(keeper, project, attempts)
                _TRAINED[project, agent] = _Trained(predictor, hashes)
            if len(_TRAINED) > MAX_CACHED:
                del _TRAINED[next(iter(_TRAINED))]
            return predictor
    finally:
        _TRAINING_SLOTS.release()


def _current(project: str, agent: str, attempts: frozenset[int]) -> Predictor | None:
    trained = _TRAINED.get((project, agent))
    is_current = trained and len(attempts ^ trained.attempts) <= STALE * len(attempts)
    return trained.predictor if trained and is_current else None


def _train(keeper: Keeper, project: str, attempts: list[FinishedEpisode]) -> Predictor:
    embeddings = Embeddings(keeper.archive.database, keeper.embedder, project)
    vectors = [embeddings.of(episode, [text])[text] for episode, text, _ in attempts]
    return Predictor(vectors, [attempt.success for attempt in attempts])
