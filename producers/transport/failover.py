"""A Redis client that follows a fail-over, by the server's name or through Sentinel.

A managed Redis moves its name to the new primary, but leaves open connections with the old one,
which is now a replica. They would be refused every write for as long as they lasted.
"""

import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import redis
from redis.sentinel import MasterNotFoundError, Sentinel, SentinelConnectionPool

SENTINEL = "redis+sentinel://"
MAX_CONNECTIONS = 10_000  # the threads of a process are the real limit
_SENTINEL_PORT = 26379
_SENTINEL_SECONDS = 0.5


class _Following:
    """A mixin for connections. Once one meets a replica, every one in the process reconnects."""

    demotions = 0
    _known = 0

    def connect(self: Any) -> None:
        if self._known != _Following.demotions:
            self._known = _Following.demotions
            self.disconnect()
        super().connect()  # type: ignore[misc]

    def read_response(self: Any, *args: Any, **options: Any) -> Any:
        try:
            return super().read_response(*args, **options)  # type: ignore[misc]
        except (redis.ReadOnlyError, redis.exceptions.MasterDownError):
            _Following.demotions += 1
            self.disconnect()
            raise redis.ConnectionError("the server is a replica, not the primary") from None


class _Sentinel(Sentinel):
    def discover_master(self, service_name: str) -> Any:
        try:
            return super().discover_master(service_name)
        except MasterNotFoundError:  # its message is a dump of every client
            problem = f"no Sentinel answers with a primary named {service_name!r}"
            raise MasterNotFoundError(problem) from None


class _SentinelPool(SentinelConnectionPool):
    """Polls Sentinel, since a demoted primary takes writes for some seconds and loses them."""

    _asked = 0.0

    def get_connection(self: Any, *args: Any, **options: Any) -> Any:
        if self.master_address and time.monotonic() > self._asked + _SENTINEL_SECONDS:
            self._asked, before = time.monotonic(), self.master_address
            with suppress(redis.ConnectionError):
                _Following.demotions += self.get_master_address() != before
            self._asked = time.monotonic()
        return super().get_connection(*args, **options)


def open_redis(url: str, **options: Any) -> Any:
    options["max_connections"] = MAX_CONNECTIONS
    is_watched = url.startswith(SENTINEL)
    pool: Any = (_sentinel_pool if is_watched else redis.ConnectionPool.from_url)(url, **options)
    kind = pool.connection_class  # TCP, TLS or a unix socket
    pool.connection_class = type(kind.__name__, (_Following, kind), {})
    return redis.Redis.from_pool(pool)


def _sentinel_pool(url: str, **options: Any) -> Any:
    """`redis+sentinel://[USER:PASSWORD@]HOST[:PORT],…/NAME[?sentinel_password=…&db=N]`"""
    address, _, query = url.removeprefix(SENTINEL).partition("?")
    credentials, _, place = address.rpartition("@")
    hosts, _, name = place.partition("/")
    if not hosts or not name or "/" in name:
        raise ValueError(f"the form is {SENTINEL}:PASSWORD@HOST:PORT,HOST:PORT/NAME")
    user, _, password = map(unquote, credentials.partition(":"))
    given = dict(parse_qsl(query))
    parts = [urlsplit(f"//{each}") for each in hosts.split(",")]  # a bad port raises ValueError
    waits = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _SENTINEL_SECONDS)
    sentinel: Any = _Sentinel
    manager = sentinel(
        [(part.hostname, part.port or _SENTINEL_PORT) for part in parts],
        sentinel_kwargs={"password": given.get("sentinel_password"), "protocol": 2, **waits},
    )
    options |= {"username": user or None, "password": password or None}
    pool: Any = _SentinelPool
    return pool(name, manager, db=int(given.get("db", 0)), **options)
