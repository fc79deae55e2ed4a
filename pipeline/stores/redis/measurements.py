"""The counters and gauges that the stack keeps in Redis, and what Redis reports about itself."""

from collections.abc import Mapping, Sequence

from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Redis
from thrice.producers.transport.rpc import seconds_of


def counters(redis: Redis) -> dict[str, int]:
    return {name.decode(): int(n) for name, n in redis.hgetall(keys.COUNTERS).items()}


def gauges(redis: Redis) -> dict[str, float]:
    """What the keeper last measured. Empty if it has not done so lately."""
    return {name.decode(): float(value) for name, value in redis.hgetall(keys.GAUGES).items()}


def set_gauges(redis: Redis, values: Mapping[str, int], seconds: int) -> None:
    """Store gauges that expire after `seconds`."""
    fields = (part for name, value in values.items() for part in (name, str(value)))
    with redis.pipeline(transaction=False) as writes:
        lua.insist(writes, "HSET", keys.GAUGES, *fields)
        writes.expire(keys.GAUGES, seconds).execute()


def memory(redis: Redis) -> tuple[int, int]:
    """The bytes that Redis uses, and its `maxmemory`, which is 0 if it has no limit."""
    info = redis.info("memory")
    return info["used_memory"], info.get("maxmemory", 0)


def oldest_entries(redis: Redis, streams: Sequence[str]) -> tuple[dict[str, str], float]:
    """The id of the first entry of each stream that has any, and the time by Redis's clock."""
    with redis.pipeline(transaction=False) as reads:
        for stream in streams:
            reads.xrange(stream, count=1)
        *firsts, clock = reads.time().execute()
    found = zip(streams, firsts, strict=True)
    return {stream: first[0][0].decode() for stream, first in found if first}, seconds_of(clock)
