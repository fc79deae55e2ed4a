"""Copy records, episodes and patterns to the archive, and only then trim Redis."""

import time

from msgspec import msgpack

from thrice.pipeline.model.chunk import Chunk
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.sync import eviction, idle, mirror
from thrice.pipeline.stores.sync.pairing import advancing
from thrice.workers.context import Keeper

BATCHES = 100
PATTERNS = 2000

_CHUNKS = msgpack.Decoder(list[Chunk])


def archive(keeper: Keeper, project: str) -> bool:
    store = keeper.project(project)
    eviction.finish_relearning(store, keeper.archive)
    changes = _changes(store)
    eviction.archive_records(store, keeper.archive)
    more = _episodes(keeper, store)
    _patterns(keeper, store, changes)
    eviction.evict(keeper.transaction, keeper.archive, store)
    return more or len(changes) >= PATTERNS


def catch_up(keeper: Keeper, project: str) -> None:
    """Bring the archive up to date before reading it. Under a flood, a second's worth will do."""
    deadline = time.monotonic() + 1
    with keeper.lock("archive"):
        while schedule.is_due(keeper.redis, "archive", project):
            if not archive(keeper, project) or time.monotonic() > deadline:
                return


def _changes(store: ProjectStore) -> dict[str, bytes]:
    found = store.redis.hrandfield(store.keys.changed, PATTERNS, withvalues=True) or []
    return dict(zip((id.decode() for id in found[::2]), found[1::2], strict=True))


def _episodes(keeper: Keeper, store: ProjectStore) -> bool:
    chunks, until, more = store.batches(store.keys.chunks, _CHUNKS, BATCHES)
    if until:
        with advancing(store.redis, keeper.archive):
            keeper.archive.episodes.add(store.name, chunks)
            keeper.archive.set_meta(store.name, idle.HEARD, time.time())
        # No MULTI, which a Redis at its maxmemory refuses. The work is marked first.
        with store.redis.pipeline(transaction=False) as writes:
            schedule.enqueue(
                writes, store.name, "listen", *["index"] * any(c.closes for c in chunks)
            )
            writes.xtrim(store.keys.chunks, minid=until, approximate=False).execute()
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
    with store.redis.pipeline() as writes:
        schedule.drop_unchanged(writes, store.keys.changed, changes)
        schedule.enqueue(writes, store.name, "group", "journal", "summarise")
        if any(pattern.first.source == "user" for pattern in patterns.values()):
            schedule.enqueue(writes, store.name, "listen")
        writes.execute()
