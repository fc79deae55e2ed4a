"""Running blocking work on threads, with limits so that no caller can take them all."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from thrice.pipeline.model.errors import Overloaded

T = TypeVar("T")

DEFAULT_LIMIT = 8
MAX_WAITING = 256
MAX_HELD_BYTES = 96 * 2**20


class ConcurrencyLimits:
    """For each key, runs a few calls at once and queues more. Use it only from the event loop."""

    def __init__(self) -> None:
        self._limiters: dict[Hashable, tuple[CapacityLimiter, int]] = {}
        self._held = 0

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        """Count a large body against the memory limit while it waits and is handled."""
        if self._held + size > MAX_HELD_BYTES:
            raise Overloaded(f"{MAX_HELD_BYTES >> 20} MiB of requests are waiting already")
        self._held += size
        try:
            yield
        finally:
            self._held -= size

    async def run(self, key: Hashable, work: Callable[[], T], limit: int = DEFAULT_LIMIT) -> T:
        limiter, calls = self._limiters.get(key) or (CapacityLimiter(limit), 0)
        if calls >= limit + MAX_WAITING:
            raise Overloaded(f"{MAX_WAITING} requests like this one are waiting already")
        self._limiters[key] = limiter, calls + 1
        try:
            return await to_thread.run_sync(work, limiter=limiter)
        finally:
            if calls := self._limiters.pop(key)[1] - 1:
                self._limiters[key] = limiter, calls
