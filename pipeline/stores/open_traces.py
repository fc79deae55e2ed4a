"""What every service knows of a trace, since its batches may reach different ones."""

from thrice.pipeline.model.ids import digest
from thrice.pipeline.stores import keys
from thrice.pipeline.stores.connection import Redis
from thrice.producers.events import clean_text
from thrice.producers.readers.traces import Memory

SECONDS = 3600
"""After a trace's last batch."""


class SharedMemory(Memory):
    def __init__(self, redis: Redis, tenant: str) -> None:
        self._redis, self._tenant = redis, tenant

    def knows(self, trace: str) -> bool:
        return bool(self._redis.exists(self._key(trace)))

    def note(self, trace: str, episode: str | None, has_history: bool) -> tuple[str | None, bool]:
        key = self._key(trace)
        with self._redis.pipeline() as writes:
            writes.hsetnx(key, "episode", clean_text(episode or "", 1000)).hget(key, "episode")
            writes.hincrby(key, "histories", int(has_history)).expire(key, SECONDS)
            _, first, histories, _ = writes.execute()
        return first.decode() or None, histories > 0

    def _key(self, trace: str) -> str:
        return keys.trace(digest(self._tenant, clean_text(trace)))
