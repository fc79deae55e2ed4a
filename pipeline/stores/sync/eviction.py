"""Moving records and patterns from Redis to the archive, and patterns back.

Most errors never repeat, so their patterns are evicted: they leave Redis and are then called cold.
Counting never reads the archive. If a cold pattern recurs, counting starts a new one at zero, and
the keeper's `archive` stage then merges the cold one into it (`reload`).
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from msgspec import msgpack

from thrice.pipeline.grouping.counting import CountedRecord
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.pipeline.stores.sync.pairing import advancing

if TYPE_CHECKING:
    from thrice.pipeline.stores.archive import Archive

EVICTED_AT_ONCE = 5000

OpenTransaction = Callable[[str], AbstractContextManager[ProjectTransaction]]

_TALLIED = msgpack.Decoder(list[CountedRecord])


def archive_records(store: ProjectStore, archive: Archive) -> bool:
    """Move all counted records to the archive. Return whether there were any."""
    moved, more = False, True
    while more:
        tallied, until, more = store.batches(store.keys.records, _TALLIED, 200)
        if until:
            with advancing(store.redis, archive):
                archive.records.add(tallied)
            store.redis.xtrim(store.keys.records, minid=until, approximate=False)
            moved = True
    return moved


def finish_relearning(store: ProjectStore, archive: Archive) -> None:
    """Apply what `relearn` staged in the archive if its Redis commit went through, else drop it."""
    is_committed = store.redis.exists(store.keys.relearned)
    if archive.staging.has(store.name):
        with advancing(store.redis, archive):
            (archive.staging.replace if is_committed else archive.staging.discard)(store.name)
    if is_committed:
        store.redis.unlink(store.keys.relearned)


def staying_hot(patterns: Iterable[Pattern], with_rules: Container[str], room: int) -> set[str]:
    """The ids of those that belong in Redis: all major ones, and the newest `room` minor ones."""
    major, minor = set(), []
    for pattern in sorted(patterns, key=lambda pattern: -pattern.last_seen):
        if pattern.is_minor and pattern.id not in with_rules:
            minor.append(pattern.id)
        else:
            major.add(pattern.id)
    return major.union(minor[:room])


def evict(
    open_transaction: OpenTransaction, archive: Archive, store: ProjectStore, room: int
) -> None:
    """If Redis has more than `room` minor patterns, evict those that changed longest ago."""
    if (excess := store.minor_count() - room) <= 0:
        return
    with open_transaction(store.name) as transaction:
        oldest = store.redis.zrange(
            store.keys.minor, 0, min(excess + room // 10, EVICTED_AT_ONCE) - 1
        )
        pending = store.redis.hmget(store.keys.changed, oldest)
        if ids := [id.decode() for id, change in zip(oldest, pending, strict=True) if not change]:
            archive.patterns.set_cold(store.name, ids)
            transaction.evict(*ids)


def reload(
    open_transaction: OpenTransaction, archive: Archive, project: str, ids: Iterable[str]
) -> None:
    """Bring those of the patterns that are cold back into Redis. It is safe to do twice."""
    if not (patterns := archive.patterns.get(project, ids, cold=True)):
        return
    with open_transaction(project) as transaction:
        archive_records(transaction.store, archive)
        live = transaction.store.patterns(patterns)
        for id, pattern in patterns.items():
            if id in live and live[id].first.id == pattern.first.id:
                patterns[id] = live[id]  # `evict` or `reload` was cut short, and Redis has it whole
            else:
                resume(transaction, archive, pattern, live.get(id))
        transaction.learner.update(*patterns.values())
    archive.patterns.put(project, patterns)


def resume(
    transaction: ProjectTransaction, archive: Archive, kept: Pattern, live: Pattern | None
) -> None:
    """Bring the archive's pattern `kept` up to date with newer records and Redis's copy, `live`."""
    since = {variant.fingerprint: variant for variant in live.variants} if live else {}
    before = kept.runs
    for variant in kept.variants:
        records = archive.records.of(kept.project, [variant.fingerprint])
        new = len(records) - variant.occurrences
        again = since.get(variant.fingerprint)
        if again and again.first.id != variant.first.id:  # counting started it anew at zero
            variant.evidence.add_observations(again.evidence)
            new = max(new, again.occurrences)  # retention may have taken the earlier ones
        for record in records[-new:] if new > 0 else ():
            variant.evidence.add_record(record)
    if live:
        kept.version = live.version
    recount(transaction, archive, kept)
    kept.runs = max(kept.runs, before)


def recount(transaction: ProjectTransaction, archive: Archive, pattern: Pattern) -> None:
    """Set a pattern's counts and dates from the archive, which must have all of its records."""
    runs: set[str] = set()
    for variant in pattern.variants:
        records = archive.records.of(pattern.project, [variant.fingerprint])
        variant.occurrences = len(records)
        if records:
            variant.first_seen = min(record.time for record in records)
            variant.last_seen = max(record.time for record in records)
        runs.update(record.run for record in records)
    transaction.learner.set_runs(pattern, runs)
