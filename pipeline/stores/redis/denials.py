"""The latest calls that hooks denied."""

import time
from contextlib import suppress

from msgspec import Struct, json
from redis import RedisError

from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.events import clean_text

KEPT = 200
_COMMAND_LENGTH = 500


class Denial(Struct):
    time: float
    rule: str
    command: str
    episode: str | None


def note(store: ProjectStore, rule: str, command: str, episode: str) -> None:
    """The denial must get through even if its note cannot."""
    denial = Denial(time.time(), rule, clean_text(command, _COMMAND_LENGTH), episode[:500] or None)
    with suppress(RedisError), store.redis.pipeline(transaction=False) as writes:
        writes.lpush(store.keys.denials, json.encode(denial))
        writes.ltrim(store.keys.denials, 0, KEPT - 1).execute()


def latest(store: ProjectStore) -> list[Denial]:
    """Newest first."""
    return [
        json.decode(data, type=Denial) for data in store.redis.lrange(store.keys.denials, 0, -1)
    ]


def forget(store: ProjectStore, episode: str) -> None:
    for data in store.redis.lrange(store.keys.denials, 0, -1):
        if json.decode(data, type=Denial).episode == episode:
            store.redis.lrem(store.keys.denials, 0, data)
