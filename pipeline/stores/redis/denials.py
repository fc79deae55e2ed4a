"""The latest calls that hooks denied."""

import time
from contextlib import suppress

from msgspec import Struct, json
from redis import RedisError

from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.events import clean_text, cut

KEPT = 200
_COMMAND_LENGTH = 500


class Denial(Struct):
    time: float
    rule: str
    command: str
    episode: str | None


def note(store: ProjectStore, rule: str, command: str, episode: str) -> None:
    """The denial must get through even if its note cannot."""
    with suppress(RedisError), store.redis.pipeline(transaction=False) as writes:
        command = cut(store.masked({"input": clean_text(command)})["input"], _COMMAND_LENGTH)
        denial = Denial(time.time(), rule, command, episode[:500] or None)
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
