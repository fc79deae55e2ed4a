"""Turn finished episodes into examples, curate them, and keep `thrice_examples` current."""

import time

from thrice.pipeline.examples.retrieval import stored_vectors
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.stores.archive.examples import Standing
from thrice.pipeline.stores.curator import Fresh, curating, curation_of, fresh_trajectories
from thrice.pipeline.stores.vectors import Collection, Point
from thrice.workers.context import Keeper
from thrice.workers.jobs import steps

ROUND = 100
ROUND_SECONDS = 0.2
"""For each half of a round. Between rounds the stage gives way to counting and grouping."""


def served_examples(keeper: Keeper) -> Collection:
    """One point for each example that some database serves."""
    size = keeper.embedder.size
    vectors = {"goal": size, "goal_and_plan": 2 * size}
    collection = Collection("thrice_examples", vectors, ("databases",), dot=True)
    return keeper.prepare(collection, "index", keeper.archive.examples.unindex)


def index(keeper: Keeper, project: str) -> bool:
    more = _take_episodes(keeper, project)
    return _update_qdrant(keeper, project) or more


def _take_episodes(keeper: Keeper, project: str) -> bool:
    episodes, settings = keeper.archive.episodes, keeper.project(project).settings()
    _follow_setting(keeper, project, settings)
    deadline = time.monotonic() + ROUND_SECONDS
    due = episodes.unindexed(project, ROUND)
    read: dict[str, Fresh] = {}
    for episode in due:
        if episodes.is_decided(project, episode):  # a stated outcome overrules
            _drop(keeper, project, keeper.archive.attempts.inferred(project, episode))
        read[episode] = fresh_trajectories(keeper.archive, project, episode, settings)
        if time.monotonic() > deadline:
            break
    with curating(keeper.archive, project, settings) as curator:
        for episode, found in read.items():
            curator.take(episode, found)
        episodes.set_indexed(project, {episode: due[episode] for episode in read})
    return len(due) == ROUND or len(read) < len(due)


def _follow_setting(keeper: Keeper, project: str, settings: Settings) -> None:
    """Turning inference on or off applies to the past too."""
    archive, wanted = keeper.archive, settings.infer_successes
    if curation_of(archive, project).inferring != wanted:
        if wanted:
            archive.episodes.reopen(project)
        else:
            _drop(keeper, project, archive.attempts.inferred(project))
        with curating(archive, project, settings) as curator:
            curator.state.inferring = wanted


def _drop(keeper: Keeper, project: str, examples: list[str]) -> None:
    if examples:
        keeper.vectors.delete(served_examples(keeper), project, {"key": examples})
        keeper.archive.attempts.remove(project, examples)


def _update_qdrant(keeper: Keeper, project: str) -> bool:
    examples = keeper.archive.examples
    if not examples.exist(project):
        return False
    collection = served_examples(keeper)
    deadline = time.monotonic() + ROUND_SECONDS
    due = examples.unindexed(project, ROUND)
    present = keeper.vectors.get(collection, project, [standing.id for standing in due])
    points, done = [], []
    for standing in due:
        if standing.serves and standing.id in present:
            keeper.vectors.set_payload(collection, project, standing.id, _payload(standing))
        elif standing.serves:
            made = keeper.archive.attempts.trajectory(project, standing.id)
            vectors = stored_vectors(made.goal, made.plan, keeper.embedder.embed)
            points.append(Point(standing.id, vectors, _payload(standing)))
        done.append(standing)
        if time.monotonic() > deadline:
            break
    keeper.vectors.upsert(collection, project, points)
    if unseated := [standing.id for standing in done if not standing.serves]:
        keeper.vectors.delete(collection, project, {"key": unseated})
    if points:
        steps.follow(keeper, project)
    examples.set_indexed(done)
    return len(due) == ROUND or len(done) < len(due)


def _payload(standing: Standing) -> dict[str, object]:
    bits = range(standing.serves.bit_length())
    databases = [str(at) for at in bits if standing.serves >> at & 1]
    return {"episode": standing.episode, "databases": databases}
