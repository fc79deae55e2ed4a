"""Limits on publishing over HTTP: on the whole backlog, and on each project's share and rate.

Projects share the event streams, so whatever one of them has waiting delays the others. Each is
held to a share of the backlog, which is small while anyone else is publishing.
"""

import struct
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from redis import RedisError

from thrice.pipeline.model.errors import Overloaded
from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys

SHARE_ALONE, SHARE_AMONG_OTHERS = 0.5, 0.1
RECENT_SECONDS = 60
EVENT_BYTES = 2048
"""In a project's share, a larger event counts as several."""

_INTAKE_SECONDS = 24 * 3600


class Limits(NamedTuple):
    backlog: int
    rate: int
    """Events a second, for each project."""


def admit(redis: Redis, project: str, limits: Limits) -> None:
    """Raise `Overloaded` unless the project may publish another batch now."""
    at = ProjectKeys(project)
    with redis.pipeline(transaction=False) as reads:
        lua.run(reads, "waiting", [at.intake, *keys.EVENTS])
        reads.mget([keys.FULL, at.rate])
        reads.zrangebyscore(keys.PUBLISHERS, time.time() - RECENT_SECONDS, "+inf", 0, 2)
        (backlog, waiting), (full, rate), recent = reads.execute()
    alone = all(name.decode() == project for name in recent)
    share = limits.backlog * (SHARE_ALONE if alone else SHARE_AMONG_OTHERS)
    if full:
        raise Overloaded(full.decode())
    if backlog >= limits.backlog:
        raise Overloaded(f"{backlog} events already wait to be counted")
    if waiting >= share:
        raise Overloaded(f"project {project} has its share of events waiting to be counted")
    if int(rate or 0) >= limits.rate:
        raise Overloaded(f"project {project} is past its limit of {limits.rate} events a second")


class Batch:
    """Encoded events in one buffer: as objects, 100,000 small ones would take a gigabyte."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.events: Counter[str] = Counter()
        self.bytes: Counter[str] = Counter()
        """Like `events`, by project."""

    def add(self, project: str, stream: str, entry: bytes) -> None:
        self.data += struct.pack(">BI", keys.EVENTS.index(stream), len(entry)) + entry
        self.events[project] += 1
        self.bytes[project] += len(entry)


def put(redis: Redis, batch: Batch, limits: Limits) -> None:
    """Publish all of a batch, or raise `Overloaded`. One past the limit needs an empty backlog."""
    if not (total := batch.events.total()):
        return
    args: list[int | bytes] = [limits.backlog, total, bytes(batch.data)]
    if (backlog := lua.run(redis, "publish", keys.EVENTS, args)) >= 0:
        raise Overloaded(f"{backlog} events already wait to be counted")
    with redis.pipeline(transaction=False) as writes:
        for project, events in batch.events.items():
            at, weight = ProjectKeys(project), max(events, batch.bytes[project] // EVENT_BYTES)
            lua.run(writes, "note_intake", [at.intake], [weight, _INTAKE_SECONDS])
            writes.incrby(at.rate, events).expire(at.rate, 1, nx=True)
            writes.zadd(keys.PUBLISHERS, {project: time.time()})
        with suppress(RedisError):  # the events are published, so the request has succeeded
            writes.execute()
