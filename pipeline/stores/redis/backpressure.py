"""Whether Redis is too full for more events. Dispatchers measure it, and publishers look it up.

A count of waiting events is not enough. Events may be large, and with the keeper away, what was
counted piles up behind them. Workers need room to write, so publishers are stopped well before
`maxmemory`.
"""

from collections.abc import Iterable

from thrice.pipeline.stores.redis import keys, lua, measurements
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys

MEMORY_SHARE = 0.8

_NO_MEMORY = f"Redis has used {MEMORY_SHARE:.0%} of its maxmemory"
_SECONDS = 10
_SAMPLES = 50


def queued_bytes(redis: Redis, projects: Iterable[str]) -> int:
    """About how much waits in the event streams, and in the streams of these projects."""
    streams = list(keys.EVENTS)
    for project in projects:
        at = ProjectKeys(project)
        streams += (at.findings, at.chunks, at.records)
    with redis.pipeline(transaction=False) as reads:
        for stream in streams:
            reads.xlen(stream)
        streams = [stream for stream, size in zip(streams, reads.execute(), strict=True) if size]
        for stream in streams:
            reads.memory_usage(stream, _SAMPLES)
        return sum(size or 0 for size in reads.execute())


def memory_share(redis: Redis) -> float:
    """How much of its `maxmemory` Redis has used; 0 if it has none."""
    used, most = measurements.memory(redis)
    return used / most if most else 0


def measure(redis: Redis, max_queued_mb: int, projects: Iterable[str]) -> str | None:
    """Tell publishers whether Redis is full, and return why it is.

    `projects` are those that have batches waiting to be counted or archived.
    """
    reason = _NO_MEMORY if memory_share(redis) > MEMORY_SHARE else None
    if not reason and queued_bytes(redis, projects) >= max_queued_mb * 2**20:
        reason = f"{max_queued_mb} MiB already wait in Redis for the workers or the keeper"
    if reason:
        lua.insist(redis, "SET", keys.FULL, reason, "EX", _SECONDS)
    else:
        redis.delete(keys.FULL)
    return reason


def why_full(redis: Redis) -> str | None:
    if reason := redis.get(keys.FULL):
        return str(reason.decode())
    return _NO_MEMORY if memory_share(redis) > MEMORY_SHARE else None
