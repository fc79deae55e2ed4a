"""Stream entries that could not be read as events. `event_streams.commit` adds them, redacted."""

from thrice.pipeline.stores.redis import keys, snapshot
from thrice.pipeline.stores.redis.client import Redis

Letters = dict[str, dict[str, str]]
"""Each dead letter's fields (`stream`, `entry`, `reason`, `event`) by its id, oldest first."""


def count(redis: Redis) -> int:
    return redis.xlen(keys.DEAD_LETTERS)


def page(redis: Redis, after: str, limit: int) -> Letters:
    found = redis.xrange(keys.DEAD_LETTERS, f"({after}", count=limit)
    return {id.decode(): _decoded(fields) for id, fields in found}


def every(redis: Redis) -> Letters:
    parts = snapshot.read(redis, keys.DEAD_LETTERS.encode(), "stream")
    return {id.decode(): _decoded(dict(fields)) for part in parts for id, fields in part.items}


def republish(redis: Redis, id: str, stream: str, entry: bytes) -> None:
    """Add an entry to an event stream and delete the dead letter, in one step."""
    with redis.pipeline() as writes:
        writes.xadd(stream, {"event": entry}).xdel(keys.DEAD_LETTERS, id).execute()


def delete(redis: Redis, ids: list[str]) -> int:
    """Return how many there were."""
    return redis.xdel(keys.DEAD_LETTERS, *ids) if ids else 0


def _decoded(fields: dict[bytes, bytes]) -> dict[str, str]:
    return {name.decode(): value.decode(errors="replace") for name, value in fields.items()}
