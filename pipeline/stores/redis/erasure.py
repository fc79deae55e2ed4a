"""Erasing from Redis so that no byte stays, in its memory or on its disk."""

import time
from collections.abc import Callable
from typing import Any

from redis import ResponseError

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import keys, lua, snapshot
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.pipeline.stores.redis.snapshot import Part

Edit = Callable[[bytes], bytes | None]
"""Maps an event, a dead letter's field or a log line to what stays of it. None drops the entry."""

_DISK_SECONDS = 1200


def edit_streams(redis: Redis, edit: Edit) -> None:
    """Pass every stream through `edit`. All are rebuilt, since trimming leaves bytes behind."""
    streams = snapshot.lasting_keys(redis, only="stream")
    for stream in (*streams, keys.WAKE.encode()):
        changes: list[bytes | int] = []
        for part in snapshot.read(redis, stream, "stream"):
            for id, fields in part.items:
                old = [word for pair in fields for word in pair]
                if (new := [edit(word) for word in old]) != old:
                    words = [] if None in new else [word or b"" for word in new]
                    changes += (id, len(words), *words)
        lua.run(redis, "rebuild_stream", [stream.decode(), keys.SCRATCH], changes)


def rewrite(redis: Redis, project: str, change: Callable[[Any], Any]) -> None:
    """Pass the project's keys, except streams, through `change`. Call it in a transaction."""
    for key, type in snapshot.lasting_keys(redis, ProjectKeys(project).prefix).items():
        old = [] if type == "stream" else list(snapshot.read(redis, key, type))
        if (new := [Part(key, part.type, change(part.items)) for part in old]) != old:
            with redis.pipeline() as writes:
                writes.delete(key)
                for part in new:
                    snapshot.write(writes, part)
                writes.execute()


def drop_project(redis: Redis, project: str, stages: list[str]) -> None:
    with redis.pipeline() as writes:
        for key in redis.scan_iter(ProjectKeys(project).prefix + "*", count=5000):
            writes.delete(key)
        for stage in stages:
            writes.hdel(keys.due(stage), project).hdel(keys.done(stage), project)
        if redis.get(keys.DEFAULT_PROJECT) == project.encode():
            writes.delete(keys.DEFAULT_PROJECT)
        writes.zrem(keys.TRACES_SENT, project).zrem(keys.TRACES_UNDERSTOOD, project)
        writes.zrem(keys.PUBLISHERS, project).srem(keys.PROJECTS, project).execute()


def rewrite_files(redis: Redis) -> None:
    """Have Redis replace its append-only file, which holds every write, and its snapshot."""
    # These may quote erased text. A stuck stage records its problem again, and a reply that is
    # still here has no caller waiting for it.
    redis.delete(keys.PROBLEMS, *redis.scan_iter(keys.reply("*"), count=5000))
    try:
        state = _when_idle(redis)
        if state.get("aof_enabled"):
            redis.bgrewriteaof()
            _check(_when_idle(redis), "aof_last_bgrewrite_status")
        if state.get("rdb_saves") or redis.config_get("save").get("save"):
            redis.bgsave()
            _check(_when_idle(redis), "rdb_last_bgsave_status")
    except ResponseError as error:
        raise Unavailable(f"Redis would not rewrite its files ({error})") from None


def _when_idle(redis: Redis) -> dict[str, Any]:
    """Wait until Redis is writing no file, and return the persistence section of INFO."""
    busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
    deadline = time.monotonic() + _DISK_SECONDS
    while any(map((state := dict(redis.info("persistence"))).get, busy)):
        if time.monotonic() > deadline:
            raise Unavailable(f"Redis did not rewrite its files in {_DISK_SECONDS} s")
        time.sleep(0.02)
    return state


def _check(state: dict[str, Any], status: str) -> None:
    if state[status] != "ok":
        raise Unavailable("Redis failed to rewrite its files; its log says why")
