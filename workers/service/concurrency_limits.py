"""Threads for blocking work, shared out so that no caller can take them all."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from thrice.pipeline.model.errors import Overloaded

T = TypeVar("T")

WIDTH = 8
MAX_WAITING = 256
MAX_HELD_BYTES = 96 * 2**20


class Lanes:
    """Each lane runs a few calls at once and queues some more. Use it from the event loop alone."""

    def __init__(self) -> None:
        self._lanes: dict[Hashable, tuple[CapacityLimiter, int]] = {}
        self._held = 0

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        """Count a large body's bytes while it waits and is handled."""
        if self._held + size > MAX_HELD_BYTES:
            raise Overloaded(f"{MAX_HELD_BYTES >> 20} MiB of requests are waiting already")
        self._held += size
        try:
            yield
        finally:
            self._held -= size

    async def run(self, lane: Hashable, work: Callable[[], T], width: int = WIDTH) -> T:
        limiter, calls = self._lanes.get(lane) or (CapacityLimiter(width), 0)
        if calls >= width + MAX_WAITING:
            raise Overloaded(f"{MAX_WAITING} requests like this one are waiting already")
        self._lanes[lane] = limiter, calls + 1
        try:
            return await to_thread.run_sync(work, limiter=limiter)
        finally:
            if calls := self._lanes.pop(lane)[1] - 1:
                self._lanes[lane] = limiter, calls
