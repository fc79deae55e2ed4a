"""The `steps` stage: embed examples' steps in advance, where agents have asked for windows.

Nothing waits for this stage. A lookup that comes first embeds what it needs itself.
"""

import time
from typing import get_args

from thrice.pipeline.examples.retrieval import StateKey, states
from thrice.pipeline.stores.archive.embeddings import Embeddings
from thrice.pipeline.stores.redis import schedule
from thrice.workers.context import Keeper

ROUND = 50
ROUND_SECONDS = 0.2


def embed_steps(keeper: Keeper, project: str) -> bool:
    more = [_embed(keeper, project, key) for key in get_args(StateKey)]
    return any(more)


def want(keeper: Keeper, project: str, key: StateKey) -> None:
    """From now on, keep the project's steps embedded by this key."""
    if keeper.archive.examples.embedded(project, key) is None:
        keeper.archive.examples.set_embedded(project, key, 0)
        schedule.enqueue(keeper.redis, project, "steps")


def follow(keeper: Keeper, project: str) -> None:
    """Enqueue this stage for new examples, if the project wants steps embedded."""
    if any(keeper.archive.examples.embedded(project, k) is not None for k in get_args(StateKey)):
        schedule.enqueue(keeper.redis, project, "steps")


def _embed(keeper: Keeper, project: str, key: StateKey) -> bool:
    archive, deadline = keeper.archive, time.monotonic() + ROUND_SECONDS
    if (after := archive.examples.embedded(project, key)) is None:
        return False
    embeddings = Embeddings(archive.database, keeper.embedder, project)
    page = archive.examples.page(project, after, ROUND)
    for entry in page:
        if entry.serves:
            texts = states(archive.attempts.trajectory(project, entry.id).steps, key)
            embeddings.of(entry.episode, texts)
        archive.examples.set_embedded(project, key, entry.seq)
        if time.monotonic() > deadline:
            break
    return bool(page)
