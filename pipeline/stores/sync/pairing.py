"""Redis and the archive carry one identity and a position, so that a loss in either shows.

Whenever the archive takes something from Redis, Redis first offers the next position, the archive
stores it with the data, and Redis then notes it as archived. So the archive's position is always
between Redis's two, unless one of them has lost writes or is another stack's.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.pipeline.stores.redis.project import project_names

if TYPE_CHECKING:
    from thrice.pipeline.stores.archive import Archive

Fault = Literal["redis empty", "redis behind", "archive empty", "archive behind", "strangers"]

_FILL_REDIS = "`thrice repair` fills it from the archive"
_FILL_ARCHIVE = (
    "give the keeper its own disk again; if that is lost, `thrice repair --backup FILE`, or "
    "without a backup `thrice repair`, keeps all that Redis has"
)
EXPLANATIONS: dict[Fault, str] = {
    "redis empty": f"Redis has lost its data, or is a new one; {_FILL_REDIS}",
    "redis behind": f"Redis has lost writes that the archive has, as in a fail-over; {_FILL_REDIS}",
    "archive empty": f"the keeper's archive is empty, but Redis has had another; {_FILL_ARCHIVE}",
    "archive behind": f"the keeper's archive is an older copy than Redis knows; {_FILL_ARCHIVE}",
    "strangers": "Redis and the keeper's archive belong to different stacks; check "
    "THRICE_REDIS_URL and THRICE_HOME",
}
_TOLD_SECONDS = 10


class Mismatch(Unavailable):
    def __init__(self, fault: Fault) -> None:
        super().__init__(f"the stores disagree: {EXPLANATIONS[fault]}")


def identity(redis: Redis) -> str:
    found: bytes = redis.hget(keys.STAMP, "identity") or b""
    return found.decode()


def fault(redis: Redis, archive: "Archive") -> Fault | None:
    """How Redis and the archive disagree, or None.

    Stores that are both new, or that ran together before there were stamps, are paired here.
    """
    before = archive.stamp.read()
    theirs, *positions = redis.hmget(keys.STAMP, ["identity", "offered", "archived"])
    offered, archived = (int(position or 0) for position in positions)
    if before.identity and theirs == before.identity.encode():
        if offered < before.position:
            return "redis behind"
        return "archive behind" if archived > archive.stamp.read().position else None
    known, held = project_names(redis), archive.projects()
    was_archived = archived > 0 or any(_was_archived(redis, name) for name in known)
    if not held and not before.position:
        if was_archived:
            return "archive empty"
    elif theirs and was_archived:
        return "strangers"
    elif before.identity or not set(held) <= set(known):
        return "redis empty"
    pair(redis, archive, before.identity or (theirs or b"").decode())
    return None


def adopt(redis: Redis, archive: "Archive") -> None:
    """Give Redis's identity to an archive about to be filled. It is behind until `pair`."""
    name, position = identity(redis) or os.urandom(8).hex(), archive.stamp.read().position
    if int(redis.hget(keys.STAMP, "archived") or 0) <= position:
        stamp = ("identity", name, "offered", position + 1, "archived", position + 1)
        lua.insist(redis, "HSET", keys.STAMP, *stamp)
    if archive.stamp.read().identity != name:
        archive.stamp.write(name, position, time=0)


def pair(redis: Redis, archive: "Archive", name: str) -> None:
    """Stamp both stores as agreeing. Redis comes first, so a cut-off call can be repeated."""
    with archive.database.writing():
        name, position = name or os.urandom(8).hex(), archive.stamp.read().position
        stamp = ("identity", name, "offered", position, "archived", position)
        lua.insist(redis, "HSET", keys.STAMP, *stamp)
        archive.stamp.write(name, position, time.time())
    redis.delete(keys.MISMATCH)


@contextmanager
def advancing(redis: Redis, archive: "Archive") -> Iterator[None]:
    """An archive transaction that advances the position, for storing what was read from Redis.

    Hold the keeper's `archive` lock. Raises `Mismatch` if the stores disagree.
    """
    with archive.database.writing():
        name, position, _ = archive.stamp.read()
        if not lua.run(redis, "advance", [keys.STAMP], [name, position]):
            raise Mismatch(fault(redis, archive) or "redis behind")
        archive.stamp.write(name, position + 1, time.time())
        yield
    lua.run(redis, "confirm", [keys.STAMP], [position + 1])


def unpair(redis: Redis) -> None:
    """Take Redis's stamp away, so that it matches no archive until `pair` is called."""
    redis.delete(keys.STAMP)


def depose_keeper(redis: Redis) -> None:
    """Drop the lease and the report of a keeper that has the wrong archive."""
    redis.delete(keys.KEEPER, keys.MISMATCH)


def report(redis: Redis, found: Fault | None) -> None:
    """Publish the keeper's finding for `status` and the metrics, for a few seconds."""
    if found:
        lua.insist(redis, "SET", keys.MISMATCH, EXPLANATIONS[found], "EX", _TOLD_SECONDS)
    elif redis.exists(keys.MISMATCH):
        redis.delete(keys.MISMATCH)


def reported_mismatch(redis: Redis) -> str | None:
    """The explanation that the keeper last published with `report`, if any."""
    found: bytes | None = redis.get(keys.MISMATCH)
    return found.decode() if found else None


def _was_archived(redis: Redis, project: str) -> bool:
    at = ProjectKeys(project)
    return bool(redis.hlen(at.patterns) > redis.hlen(at.changed))
