"""Redis keys as plain values. Unlike DUMP's, they load into any version of Redis or Valkey."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.client import Pipeline, Redis

PAGE = 500

_ABOUT_PROCESSES = (
    *(keys.FORMAT, keys.TICKET, keys.WAKE, keys.PROBLEMS, keys.PROCESSES, keys.KEEPER_QUEUE),
    *(keys.STAMP, keys.EMBEDDING),
    *(keys.due(""), keys.done("")),
)


class Part(Struct, array_like=True):
    """A page of one key: values, or for a hash, a sorted set or a stream, pairs."""

    key: bytes
    type: Literal["string", "hash", "set", "zset", "list", "stream"]
    items: list[Any]


def lasting_keys(
    redis: Redis, prefix: str = "thrice:", only: str | None = None
) -> dict[bytes, str]:
    """The keys to back up, with their types: not those that expire or schedule work."""
    passing = tuple(name.encode() for name in _ABOUT_PROCESSES)
    found = sorted(set(redis.scan_iter(prefix + "*", count=5000, _type=only)))
    found = [key for key in found if not key.startswith(passing)]
    with redis.pipeline(transaction=False) as reads:
        for key in found:
            reads.ttl(key).type(key)
        facts = reads.execute()
    described = zip(found, facts[::2], facts[1::2], strict=True)
    return {key: type.decode() for key, seconds, type in described if seconds == -1}


def read(redis: Redis, key: bytes, type: Any) -> Iterator[Part]:
    items = _items(redis, key, type)
    while page := list(islice(items, PAGE)):
        yield Part(key, type, page)


def write(writes: Pipeline, part: Part) -> None:
    """Add a part to its key. A stream's entries get new ids."""
    match part.type:
        case "string":
            writes.set(part.key, *part.items)
        case "hash":
            writes.hset(part.key, mapping=dict(part.items))
        case "set":
            writes.sadd(part.key, *part.items)
        case "zset":
            writes.zadd(part.key, dict(part.items))
        case "list":
            writes.rpush(part.key, *part.items)
        case "stream":
            for _, fields in part.items:
                writes.xadd(part.key, dict(fields))


def restore(redis: Redis, parts: Iterable[Part]) -> None:
    """Replace the lasting keys by those of a backup.

    Events that wait in the streams stay. So do this stack's tokens, if it has any, so that a
    revoked one cannot come back.
    """
    kept = {keys.TOKENS.encode(), keys.REVOKED.encode()} if redis.exists(keys.TOKENS) else set()
    waiting = {stream.encode() for stream in keys.EVENTS}
    with redis.pipeline(transaction=False) as writes:
        for key in lasting_keys(redis).keys() - kept - waiting:
            writes.unlink(key)
        for part in parts:
            if part.key not in kept:
                write(writes, part)
            if len(writes) >= 50:
                writes.execute()
        writes.execute()


def _items(redis: Redis, key: bytes, type: str) -> Iterator[Any]:
    match type:
        case "string":
            yield from (value for value in [redis.get(key)] if value is not None)
        case "hash":
            yield from map(list, redis.hscan_iter(key, count=PAGE))
        case "set":
            yield from redis.sscan_iter(key, count=PAGE)
        case "zset":
            yield from map(list, redis.zscan_iter(key, count=PAGE))
        case "list":
            yield from redis.lrange(key, 0, -1)
        case "stream":
            yield from _entries(redis, key)


def _entries(redis: Redis, stream: bytes) -> Iterator[Any]:
    """A stream's entries up to the one that is newest now, since publishers may never stop."""
    for newest, _ in redis.xrevrange(stream, count=1):
        start = b"-"
        while entries := redis.xrange(stream, start, newest, PAGE):
            yield from ([id, list(map(list, fields.items()))] for id, fields in entries)
            start = b"(" + entries[-1][0]
