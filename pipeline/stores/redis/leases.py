"""Leases: locks that lapse when their holder dies.

A commit checks the holder's token, so a process that has lost its lease cannot write: it is fenced.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from redis import RedisError

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Redis

LEASE_SECONDS = 4
RENEW_SECONDS = 1.25


class Lease(NamedTuple):
    keys: tuple[str, ...]
    token: str


class Busy(Unavailable):
    """Another process holds the lease."""


class Fenced(Unavailable):
    """The lease lapsed before its holder wrote, so nothing was written."""

    def __init__(self) -> None:
        super().__init__("a lease lapsed before its work was stored; try again")


class Leases:
    """The leases of one process. Its heartbeat renews all that are held."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._held: set[Lease] = set()

    def take(self, wanted: Sequence[str], reservation: str = "") -> Lease:
        """Take those of the keys that are free or under `reservation`, perhaps none.

        The lease is not renewed, so it can serve as a reservation for a job.
        """
        token = os.urandom(8).hex()
        taken = lua.run(self._redis, "take", wanted, [token, reservation, LEASE_SECONDS * 1000])
        return Lease(tuple(key.decode() for key in taken), token)

    @contextmanager
    def hold(
        self, wanted: Sequence[str], reservation: str = "", patience: float = 0
    ) -> Iterator[Lease]:
        """Hold at least one of the keys until the block ends, or raise `Busy`."""
        deadline = time.monotonic() + patience
        while not (lease := self.take(wanted, reservation)).keys:
            if time.monotonic() >= deadline:
                raise Busy(f"another process holds {wanted[0]}; try again")
            time.sleep(0.002)
        with self._renewing(lease):
            yield lease

    @contextmanager
    def seize(self, wanted: Sequence[str]) -> Iterator[None]:
        """Take the keys from whoever holds them, whose next commits then raise `Fenced`."""
        lease = Lease(tuple(wanted), os.urandom(8).hex())
        with self._redis.pipeline() as writes:
            for key in lease.keys:
                writes.set(key, lease.token, ex=LEASE_SECONDS)
            writes.execute()
        with self._renewing(lease):
            yield
            if any(token != lease.token.encode() for token in self._redis.mget(lease.keys)):
                raise Fenced

    @contextmanager
    def _renewing(self, lease: Lease) -> Iterator[None]:
        self._held.add(lease)
        try:
            yield
        finally:
            self._held.discard(lease)
            with suppress(RedisError):  # it then lapses by itself
                self._extend([lease], 0)

    def retake(self, lease: Lease) -> bool:
        """Whether the lease is still held, after taking back those of its keys that lapsed."""
        args: list[str | int] = [lease.token, lease.token, LEASE_SECONDS * 1000]
        return len(lua.run(self._redis, "take", lease.keys, args)) == len(lease.keys)

    def take_back(self, lease: Lease) -> None:
        """Give a lease its keys again, whoever holds them now."""
        for key in lease.keys:
            self._redis.set(key, lease.token, ex=LEASE_SECONDS)

    def milliseconds_left(self, key: str) -> int | None:
        """How long until a lease lapses, whoever holds it. None if it is free."""
        left = self._redis.pttl(key)
        return left if left >= 0 else None

    def renew(self) -> None:
        if held := list(self._held):
            self._extend(held, LEASE_SECONDS * 1000)

    def _extend(self, leases: list[Lease], milliseconds: int) -> None:
        names = [key for lease in leases for key in lease.keys]
        tokens = [lease.token for lease in leases for _ in lease.keys]
        lua.run(self._redis, "renew", names, [milliseconds, *tokens])


def clear(redis: Redis) -> None:
    """Drop every lease. Only for a Redis that no process uses yet."""
    for key in redis.scan_iter(keys.lease("*"), count=10_000):
        redis.delete(key)
