"""The `index` stage: turn finished episodes into examples, and update `thrice_examples`."""

import time
from concurrent.futures import ThreadPoolExecutor

from msgspec import json

from thrice.pipeline.examples.retrieval import stored_vectors
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.stores.archive.episodes import Bookmark
from thrice.pipeline.stores.archive.examples import ExampleEntry
from thrice.pipeline.stores.curator import Fresh, curating, curation_of, fresh_trajectories
from thrice.pipeline.stores.redis import shared_examples
from thrice.pipeline.stores.vectors import Collection, Point
from thrice.workers.context import Keeper, Searcher
from thrice.workers.jobs import embed_steps

ROUND = 100
ROUND_SECONDS = 0.2
"""The limit for each half of a round. Between rounds the stage yields to counting and grouping."""


def served_examples(context: Searcher) -> Collection:
    """One point for each example that some database serves."""
    size = context.embedder.size
    vectors = {"goal": size, "goal_and_plan": 2 * size}
    collection = Collection("thrice_examples", vectors, ("databases",), dot=True)
    return context.prepare(collection, "index")


def index_examples(keeper: Keeper, project: str) -> bool:
    more = _take_episodes(keeper, project)
    return _update_qdrant(keeper, project) or more


def _take_episodes(keeper: Keeper, project: str) -> bool:
    episodes, settings = keeper.archive.episodes, keeper.project(project).settings()
    _follow_setting(keeper, project, settings)
    deadline = time.monotonic() + ROUND_SECONDS
    due = episodes.unindexed(project, ROUND)
    # Lookups precede their episode's outcome, so taking them now gets all of these episodes'.
    with keeper.archive.database.writing(durable=False):
        for lookup in shared_examples.take(keeper.project(project)):
            keeper.archive.retrievals.add(project, *lookup)
    read: dict[str, tuple[Fresh, Bookmark | None]] = {}
    with ThreadPoolExecutor(1) as ahead:
        for episode in due:
            if episodes.is_decided(project, episode):  # a stated outcome replaces inferred ones
                drop_examples(keeper, project, keeper.archive.attempts.inferred(project, episode))
            read[episode] = fresh_trajectories(keeper.archive, project, episode, settings)
            for _, found in read[episode][0]:
                if found.inferred:  # nearly always served, so embed it while reading goes on
                    ahead.submit(keeper.embedder.embed, found.goal)
            if time.monotonic() > deadline:
                break
    with curating(keeper.archive, project, settings, bool(keeper.stack.qdrant_url)) as curator:
        for episode, (fresh, bookmark) in read.items():
            curator.take(episode, fresh)
            if bookmark:
                episodes.set_bookmark(project, episode, bookmark)
        episodes.set_indexed(project, {episode: due[episode] for episode in read})
    return len(due) == ROUND or len(read) < len(due)


def _follow_setting(keeper: Keeper, project: str, settings: Settings) -> None:
    """If `infer_successes` has changed, apply it to past episodes too."""
    archive, wanted = keeper.archive, settings.infer_successes
    if curation_of(archive, project).inferring != wanted:
        if wanted:
            archive.episodes.reopen(project)
        else:
            drop_examples(keeper, project, archive.attempts.inferred(project))
        with curating(archive, project, settings) as curator:
            curator.state.inferring = wanted


def drop_examples(keeper: Keeper, project: str, examples: list[str]) -> None:
    if examples:
        keeper.vectors.delete(served_examples(keeper), project, {"key": examples})
        keeper.archive.attempts.remove(project, examples)


def _update_qdrant(keeper: Keeper, project: str) -> bool:
    examples = keeper.archive.examples
    if not examples.exist(project):
        return False
    collection, is_server = served_examples(keeper), bool(keeper.stack.qdrant_url)
    if is_server:
        shared_examples.publish(keeper.project(project), curation_of(keeper.archive, project))
    deadline = time.monotonic() + ROUND_SECONDS
    due = examples.unindexed(project, ROUND)
    present = keeper.vectors.get(collection, project, [entry.id for entry in due])
    points, done = [], []
    for entry in due:
        if entry.serves and entry.id in present:
            keeper.vectors.set_payload(collection, project, entry.id, _payload(entry, is_server))
        elif entry.serves:
            made = keeper.archive.attempts.trajectory(project, entry.id)
            vectors = stored_vectors(made.goal, made.plan, keeper.embedder.embed)
            whole = {"trajectory": json.encode(made).decode()} if is_server else {}
            points.append(Point(entry.id, vectors, _payload(entry, is_server) | whole))
        done.append(entry)
        if time.monotonic() > deadline:
            break
    keeper.vectors.upsert(collection, project, points)
    if unserved := [entry.id for entry in done if not entry.serves]:
        keeper.vectors.delete(collection, project, {"key": unserved})
    if points:
        embed_steps.follow(keeper, project)
    examples.set_indexed(done)
    return len(due) == ROUND or len(done) < len(due)


def _payload(entry: ExampleEntry, is_server: bool) -> dict[str, object]:
    bits = range(entry.serves.bit_length())
    databases = [str(at) for at in bits if entry.serves >> at & 1]
    if not is_server:
        return {"databases": databases}
    quality = entry.credit.quality
    rating = [] if quality is None else [quality]  # a null would be dropped
    return {"databases": databases, "episode": entry.episode, "quality": rating}
