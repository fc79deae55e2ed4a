"""What is known of traces whose spans are still arriving, shared by all services."""

import time
from collections.abc import Iterable

from thrice.pipeline.model.ids import digest
from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.client import Redis
from thrice.producers.events import clean_text
from thrice.producers.events.text import without_surrogates
from thrice.producers.readers.traces import Memory

SECONDS = 3600
"""How long a trace is remembered after its last batch."""
RECENT_SECONDS = 24 * 3600

_LONGEST_FACT = 1000
_WARNINGS = 10


class SharedMemory(Memory):
    def __init__(self, redis: Redis, tenant: str) -> None:
        self._redis, self._tenant = redis, tenant

    def knows(self, trace: str) -> bool:
        return bool(self._redis.exists(self._key(trace)))

    def note(self, trace: str, facts: dict[str, str], *wanted: str) -> list[str | None]:
        key = self._key(trace)
        with self._redis.pipeline() as writes:
            for name, value in facts.items():
                writes.hsetnx(key, _storable(name), clean_text(value, _LONGEST_FACT))
            writes.expire(key, SECONDS).hmget(key, [_storable(name) for name in wanted])
            *_, values = writes.execute()
        return [None if value is None else value.decode() for value in values]

    def _key(self, trace: str) -> str:
        return keys.trace(digest(self._tenant, clean_text(trace)))


def note_arrival(redis: Redis, sent: Iterable[str], understood: Iterable[str]) -> None:
    """Record the projects that sent spans, and those of whose spans some were understood."""
    now = time.time()
    with redis.pipeline() as writes:
        for key, projects in ((keys.TRACES_SENT, sent), (keys.TRACES_UNDERSTOOD, understood)):
            for project in projects:
                writes.zadd(key, {project: now})
            writes.zremrangebyscore(key, 0, now - RECENT_SECONDS).expire(key, RECENT_SECONDS)
        writes.execute()


def warnings(redis: Redis, only: str | None = None) -> list[str]:
    """One for each project that has lately sent spans, none of which was understood."""
    sent, understood = (
        {name.decode() for name in redis.zrangebyscore(key, time.time() - RECENT_SECONDS, "+inf")}
        for key in (keys.TRACES_SENT, keys.TRACES_UNDERSTOOD)
    )
    return [
        f"traces arrive for project {project}, but no span was understood in the last day; "
        "thrice reads the GenAI conventions (gen_ai.operation.name), OpenInference and the "
        "Vercel AI SDK"
        for project in sorted(sent - understood)
        if only in (None, project)
    ][:_WARNINGS]


def _storable(name: str) -> str:
    return without_surrogates(name[:_LONGEST_FACT])
