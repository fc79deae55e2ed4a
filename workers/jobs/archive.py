"""The `archive` stage: copy records, episodes and patterns to the archive, then trim Redis."""

import time

from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.sync import eviction, idle, mirror
from thrice.pipeline.stores.sync.pairing import advancing
from thrice.workers.context import Keeper

BATCHES = 100
PATTERNS = 2000


def archive(keeper: Keeper, project: str) -> bool:
    store = keeper.project(project)
    eviction.finish_relearning(store, keeper.archive)
    changes = store.changes(PATTERNS)
    eviction.archive_records(store, keeper.archive)
    more = _episodes(keeper, store)
    _patterns(keeper, store, changes)
    eviction.evict(keeper.transaction, keeper.archive, store, keeper.stack.hot_patterns)
    return more or len(changes) >= PATTERNS


def catch_up(keeper: Keeper, project: str) -> None:
    """Bring the archive up to date before reading it, for a second at most."""
    deadline = time.monotonic() + 1
    with keeper.lock("archive"):
        while schedule.is_due(keeper.redis, "archive", project):
            if not archive(keeper, project) or time.monotonic() > deadline:
                return


def _episodes(keeper: Keeper, store: ProjectStore) -> bool:
    chunks, until, more = store.chunks(BATCHES)
    if until:
        with advancing(store.redis, keeper.archive):
            keeper.archive.episodes.add(store.name, chunks)
            keeper.archive.set_meta(store.name, idle.LAST_EVENT, time.time())
        has_outcome = any(chunk.closes for chunk in chunks)
        store.drop_chunks(until, ["listen", "index"] if has_outcome else ["listen"])
    return more


def _patterns(keeper: Keeper, store: ProjectStore, changes: dict[str, bytes]) -> None:
    eviction.reload(keeper.transaction, keeper.archive, store.name, changes)
    patterns, copy = store.patterns(changes), mirror.Copy(store, keeper.archive, changes)
    if changes or copy:
        with advancing(store.redis, keeper.archive):
            keeper.archive.patterns.put(store.name, {id: patterns.get(id) for id in changes})
            copy.store()
    if not changes:
        return
    next_stages = ["group", "journal", "summarise"]
    if any(pattern.first.source == "user" for pattern in patterns.values()):
        next_stages.append("listen")
    store.drop_changes(changes, next_stages)
