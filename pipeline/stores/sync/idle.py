"""Idle projects go cold: Redis keeps their rules and settings, and the archive takes the rest."""

from redis import WatchError

from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.sync.pairing import advancing
from thrice.producers.events import zstd

HEARD = "heard"
"""The mark of a project that is not cold: when its last event was archived."""
IDS = "ids"
_PAGE = 5000


def park(store: ProjectStore, archive: Archive) -> bool:
    """Move the remembered event ids, and drop the episodes' state. False if an event came."""
    wake(store, archive)
    redis, at = store.redis, store.keys
    names = [*at.seen, *(f"{at.kept}{ending:03}" for ending in range(1000))]
    with redis.pipeline() as writes, redis.pipeline(transaction=False) as reads:
        writes.watch(*at.seen)
        for name in names:
            reads.smembers(name)
        parked = {
            name.removeprefix(at.prefix): zstd.compress(b" ".join(sorted(ids)))
            for name, ids in zip(names, reads.execute(), strict=True)
            if ids
        }
        with advancing(redis, archive):
            archive.copies.replace(store.name, IDS, parked)
        writes.multi()
        writes.unlink(*at.episodes, *(at.prefix + name for name in parked)).set(at.cold, 1)
        try:
            writes.execute()
        except WatchError:
            return False
    return True


def wake(store: ProjectStore, archive: Archive) -> None:
    """Bring the ids back, beside any that have come since."""
    if not store.redis.exists(store.keys.cold):
        return
    with store.redis.pipeline(transaction=False) as writes:
        for name, data in archive.copies.get(store.name, IDS).items():
            ids = zstd.decompress(data).split()
            for start in range(0, len(ids), _PAGE):
                writes.sadd(store.keys.prefix + name, *ids[start : start + _PAGE])
        writes.execute()
    store.redis.delete(store.keys.cold)
    archive.copies.replace(store.name, IDS, {})
