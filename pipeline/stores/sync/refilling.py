"""Repair: copying a project's patterns to whichever of Redis and the archive has lost them."""

from itertools import groupby

from msgspec import msgpack

from thrice.pipeline.grouping.counting import CountedRecord
from thrice.pipeline.model.ids import numeric_hash
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis import snapshot
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.pipeline.stores.sync import eviction, idle, mirror

_PAGE = 5000


def fill_redis(transaction: ProjectTransaction, archive: Archive) -> None:
    """Give Redis the archive's patterns, merged with whatever it has counted since the loss."""
    store, learner = transaction.store, transaction.learner
    _copy_records(store, archive)
    live = _hot(store)
    kept = archive.patterns.hot(store.name) | archive.patterns.get(store.name, live)
    owners = {variant.fingerprint: id for id, each in kept.items() for variant in each.variants}
    for id, pattern in live.items():
        owner = next(
            (owners[v.fingerprint] for v in pattern.variants if v.fingerprint in owners), ""
        )
        if owner:
            kept[owner].variants += [v for v in pattern.variants if v.fingerprint not in owners]
        if owner and id not in kept:
            learner.remove(pattern)
    for id, pattern in kept.items():
        if not pattern.origin:
            eviction.resume(transaction, archive, pattern, live.get(id))
        learner.set_variants(pattern)
    learner.update(*sorted(kept.values(), key=lambda pattern: -pattern.runs))
    archive.patterns.put(store.name, kept)
    _remember_ids(store, archive)


def fill_archive(store: ProjectStore, archive: Archive) -> int:
    """Give the archive Redis's patterns and their first records. Return the number lost."""
    project, live = store.name, _hot(store)
    _copy_records(store, archive)
    earlier = archive.patterns.hot(project).keys() - live.keys()
    merged = {id for id, heir in store.resolve(earlier).items() if heir != id}
    archive.patterns.put(project, dict.fromkeys(merged) | live)
    archive.patterns.set_cold(project, earlier - merged)
    variants = [v for pattern in live.values() for v in pattern.variants if v.occurrences]
    archive.records.add(CountedRecord(variant.first, 1, True) for variant in variants)
    archive.drop_meta(project, mirror.MIRRORED)
    left = (len(archive.records.of(project, [v.fingerprint], v.occurrences)) for v in variants)
    return sum(variant.occurrences for variant in variants) - sum(left)


def _hot(store: ProjectStore) -> dict[str, Pattern]:
    return store.patterns(id.decode() for id in store.redis.hkeys(store.keys.patterns))


def _copy_records(store: ProjectStore, archive: Archive) -> None:
    """Copy the records that wait in Redis. They stay there until the `archive` stage trims them."""
    for part in snapshot.read(store.redis, store.keys.records.encode(), "stream"):
        for _, fields in part.items:
            archive.records.add(msgpack.decode(dict(fields)[b"batch"], type=list[CountedRecord]))


def _remember_ids(store: ProjectStore, archive: Archive) -> None:
    """Give Redis the ids of archived failures and turns, so that none is counted twice."""
    query = """SELECT json_extract(CAST(data AS TEXT), '$.event') FROM records WHERE project = ?1
        UNION ALL SELECT event FROM turns WHERE project = ?1"""
    rows = archive.database.connection.execute(query, (store.name,))
    while page := rows.fetchmany(_PAGE):
        hashes = sorted((numeric_hash(event) for (event,) in page), key=lambda each: each[-3:])
        with store.redis.pipeline(transaction=False) as writes:
            for ending, alike in groupby(hashes, lambda each: each[-3:]):
                writes.sadd(store.keys.kept + ending, *alike)
            writes.execute()
    if archive.copies.get(store.name, idle.IDS):
        store.redis.set(store.keys.cold, 1)
