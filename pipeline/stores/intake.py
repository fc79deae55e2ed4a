"""Letting events in over HTTP: not when the stack is full, and never all from one project.

Projects share the event streams, so whatever one of them has waiting delays the others. Each is
held to a share of the backlog, which is small while anyone else is publishing.
"""

import time
from typing import NamedTuple, Self

from thrice.pipeline.model.errors import Overloaded
from thrice.pipeline.stores import keys, lua
from thrice.pipeline.stores.connection import Redis
from thrice.pipeline.stores.keys import ProjectKeys
from thrice.pipeline.stores.pressure import limit
from thrice.producers.links.redis import MAX_BACKLOG

MAX_RATE = 50_000
SHARE_ALONE, SHARE_AMONG_OTHERS = 0.5, 0.1
RECENT_SECONDS = 60
EVENT_BYTES = 2048
"""A larger event weighs as several in its project's share."""

_INTAKE_SECONDS = 24 * 3600


class Limits(NamedTuple):
    backlog: int = MAX_BACKLOG
    rate: int = MAX_RATE
    """Events a second, for each project."""

    @classmethod
    def from_environment(cls) -> Self:
        return cls(limit("THRICE_MAX_BACKLOG", MAX_BACKLOG), limit("THRICE_MAX_RATE", MAX_RATE))


def admit(redis: Redis, project: str, limits: Limits) -> None:
    """Raise `Overloaded` unless the project may publish another batch now."""
    at = ProjectKeys(project)
    with redis.pipeline(transaction=False) as reads:
        lua.run(reads, "waiting", [at.intake, *keys.EVENTS])
        reads.mget(keys.FULL, at.rate)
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


def put(redis: Redis, entries: list[tuple[str, str, bytes]]) -> None:
    """Publish entries, each a project, a stream and an encoded event: all or none."""
    sizes: dict[str, list[int]] = {}
    with redis.pipeline() as writes:
        for project, stream, entry in entries:
            writes.xadd(stream, {"event": entry})
            sizes.setdefault(project, []).append(len(entry))
        for project, lengths in sizes.items():
            at = ProjectKeys(project)
            weight = max(len(lengths), sum(lengths) // EVENT_BYTES)
            lua.run(writes, "note_intake", [at.intake], [weight, _INTAKE_SECONDS])
            writes.incrby(at.rate, len(lengths)).expire(at.rate, 1, nx=True)
            writes.zadd(keys.PUBLISHERS, {project: time.time()})
        writes.execute()
