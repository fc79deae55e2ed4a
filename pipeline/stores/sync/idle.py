"""Evicting idle projects: Redis keeps their rules and settings, and the archive takes the rest."""

from redis import WatchError

from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.sync.pairing import advancing
from thrice.producers.events import zstd

LAST_EVENT = "heard"
"""Names the time in the archive's metadata when a project's last event came. Unset once cold."""
IDS = "ids"
_PAGE = 5000


def park(store: ProjectStore, archive: Archive) -> bool:
    """Move event ids to the archive and drop episodes' states. False if an event came."""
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
    """Bring a cold project's event ids back into Redis, beside any that have come since."""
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
