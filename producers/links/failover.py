"""A Redis client that follows a fail-over.

A managed Redis moves its name to the new primary, but leaves open connections with the old one,
which is now a replica. They would be refused every write for as long as they lasted.
"""

from typing import Any

import redis

MAX_CONNECTIONS = 10_000  # the threads of a process are the real limit


class _Following:
    """Once one connection meets a replica, every one in the process is opened anew."""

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


def open_redis(url: str, **options: Any) -> Any:
    pool: Any = redis.ConnectionPool.from_url(url, max_connections=MAX_CONNECTIONS, **options)
    kind = pool.connection_class  # TCP, TLS or a unix socket
    pool.connection_class = type(kind.__name__, (_Following, kind), {})
    return redis.Redis.from_pool(pool)
