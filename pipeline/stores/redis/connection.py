"""Connecting to Redis."""

from typing import cast

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.client import Redis
from thrice.producers.environment import paths
from thrice.producers.transport.failover import open_redis

FORMAT = 2
SOCKET_SECONDS = 8.0
"""How long a silent server is waited for. Every blocking read must be shorter."""


def connect(url: str | None = None) -> Redis:
    """A client that opens connections as needed. It never retries a command; callers do."""
    url = url or paths.redis_url()
    keepalive = {} if url.startswith("unix:") else {"socket_keepalive": True}
    try:
        client = open_redis(
            url, socket_timeout=SOCKET_SECONDS, socket_connect_timeout=3, protocol=2, **keepalive
        )
    except ValueError as error:
        raise InvalidRequest(f"THRICE_REDIS_URL cannot be used: {error}") from None
    return cast(Redis, client)


def check_format(redis: Redis) -> None:
    """Write this release's format number to Redis, and refuse a later release's.

    Values of an earlier format are converted as they are read. The number keeps an earlier release
    from starting, since it would drop the fields that it does not know.
    """
    found = redis.get(keys.FORMAT)
    if found is None or int(found) < FORMAT:
        redis.set(keys.FORMAT, FORMAT)
    elif int(found) > FORMAT:
        raise InvalidRequest(
            f"Redis holds thrice's format {int(found)}, and this release reads up to {FORMAT}; "
            "upgrade thrice"
        )
