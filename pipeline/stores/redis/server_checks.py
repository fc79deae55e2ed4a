"""Whether a Redis is safe to keep thrice's data in. It uses INFO: managed ones forbid CONFIG."""

from redis import AuthenticationError

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.connection import check_format

OLDEST = (7, 0)


def check(redis: Redis) -> None:
    """Refuse a server on which thrice would lose data or could not work."""
    try:
        info = redis.info()
    except AuthenticationError as error:
        raise InvalidRequest(f"Redis refused the password in THRICE_REDIS_URL: {error}") from None
    version = str(info["redis_version"])
    if tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise InvalidRequest(f"thrice needs Redis 7 or newer, not {version}")
    if info.get("cluster_enabled"):
        raise InvalidRequest("thrice needs one Redis primary, not a cluster")
    if eviction := _eviction(info):
        raise InvalidRequest(eviction)
    check_format(redis)


def warnings(redis: Redis, is_managed: bool) -> list[str]:
    """What an operator should know. Redis's settings can change after `check` has passed.

    `is_managed` says that a provider keeps its data safe.
    """
    info = redis.info()
    found = [_eviction(info)]
    is_copied = info.get("connected_slaves") or is_managed
    if not info.get("aof_enabled") and not is_copied:
        found.append(
            "Redis does not persist its writes, so a restart loses all since its last snapshot; "
            "set `appendonly yes`, or THRICE_REDIS_MANAGED=1 if its provider keeps it safe"
        )
    elif info.get("aof_last_write_status") == "err":
        found.append("Redis cannot write its append-only file; its disk may be full")
    return [warning for warning in found if warning]


def _eviction(info: dict[str, object]) -> str | None:
    if (policy := info.get("maxmemory_policy", "noeviction")) == "noeviction":
        return None
    return (
        f"Redis is set to evict keys ({policy}), which would lose events and counts; "
        "set `maxmemory-policy noeviction`"
    )


def is_primary(redis: Redis) -> bool:
    return bool(redis.info("replication").get("role", "master") == "master")


def process_id(redis: Redis) -> int | None:
    """None if the server does not say, as a managed one may not."""
    return redis.info("server").get("process_id")
