"""The state in Redis that lets a service look up examples in Qdrant without the archive."""

import time
from typing import NamedTuple

from msgspec import json

from thrice.pipeline.examples.curation import Curation
from thrice.pipeline.model.ids import digest
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.project import ProjectStore

MAX_WAITING = 100_000
_DAY = 86_400


class Summary(NamedTuple):
    databases: int
    leader: int
    success_rate: float


class Lookup(NamedTuple):
    episode: str
    database: int | None
    examples: list[str]
    time: float


def summary_of(curation: Curation) -> Summary:
    contest = curation.contest
    return Summary(len(contest.databases), contest.leader, curation.success_rate)


def publish(store: ProjectStore, curation: Curation) -> None:
    store.redis.set(store.keys.curation, json.encode(summary_of(curation)))


def summary(store: ProjectStore) -> Summary | None:
    """None if the project has never had an example."""
    data = store.redis.get(store.keys.curation)
    return json.decode(data, type=Summary) if data else None


def database_for(store: ProjectStore, episode: str, databases: int) -> int:
    """The database that answers an episode's lookups. New episodes get them in rotation."""
    redis, key = store.redis, store.keys.database(digest(episode))
    if (turn := redis.get(key)) is not None:
        return int(turn) % databases
    mine = redis.incr(store.keys.turn) - 1
    return int(redis.set(key, mine, ex=_DAY, nx=True, get=True) or mine) % databases


def note(
    store: ProjectStore, episode: str, database: int | None, examples: list[str], stage: str
) -> None:
    """Record a lookup, and give work to the `stage` that will `take` it."""
    with store.redis.pipeline(transaction=False) as writes:
        lookup = Lookup(episode, database, examples, time.time())
        writes.rpush(store.keys.retrievals, json.encode(lookup))
        writes.ltrim(store.keys.retrievals, -MAX_WAITING, -1)
        schedule.enqueue(writes, store.name, stage)
        writes.execute()


def take(store: ProjectStore) -> list[Lookup]:
    """Remove and return the recorded lookups."""
    found = store.redis.lpop(store.keys.retrievals, MAX_WAITING) or []
    return [json.decode(data, type=Lookup) for data in found]
