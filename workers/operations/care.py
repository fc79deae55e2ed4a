"""Backing up, restoring and indexing again. A path is one on the keeper's disk."""

import sqlite3
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from thrice.pipeline.model.errors import Refused
from thrice.pipeline.stores import agenda, keys, snapshot
from thrice.pipeline.stores import backup as backups
from thrice.pipeline.stores.archive import upkeep
from thrice.pipeline.stores.connection import Redis
from thrice.pipeline.stores.project import project_names
from thrice.workers.care.pause import paused
from thrice.workers.care.rebuild import drop_index
from thrice.workers.context import Keeper


def backup(keeper: Keeper, project: str, path: str, replace: bool = False) -> dict[str, Any]:
    """Counting pauses while Redis is read, and not for the archive, which may be far larger."""
    target, redis = Path(path), keeper.redis
    if target.is_dir() or (target.exists() and not replace):
        raise Refused(f"{path} exists already; name a new file, or give --replace")
    try:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory("", ".thrice-", target.parent)))
            with paused(keeper):
                copy_archive = stack.enter_context(upkeep.frozen(keeper.archive.database))
                projects, found = project_names(redis), snapshot.lasting_keys(redis).items()
                backups.save_keys(folder, (p for key in found for p in snapshot.read(redis, *key)))
            copy_archive(folder / backups.ARCHIVE)
            backups.pack(folder, projects, target)
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", error)
        raise Refused(f"the keeper cannot write {path}: {reason}") from None
    return {"path": path, "bytes": target.stat().st_size, "projects": projects}


def restore(keeper: Keeper, project: str, path: str, replace: bool = False) -> dict[str, Any]:
    """If it is cut short, doing it again with `replace` finishes it."""
    with TemporaryDirectory("", "restore-", keeper.home) as name:
        folder = Path(name)
        manifest = backups.unpack(Path(path), folder)
        with paused(keeper, needs=lambda _: not replace):
            if not replace and (used := _projects_in_use(keeper)):
                raise Refused(
                    f"this stack has data already, as in project {used[0]}; "
                    "give --replace to lose it"
                )
            for earlier in project_names(keeper.redis):
                keeper.watcher.follow(earlier, [])
            upkeep.replace(keeper.archive.database, folder / backups.ARCHIVE)
            _replace_keys(keeper.redis, folder)
            for restored in manifest.projects:  # one that was stuck has findings that wait
                agenda.mark(keeper.redis, restored, "count")
            drop_index(keeper)
    return {"projects": manifest.projects, "created": manifest.created}


def reindex(keeper: Keeper, project: str) -> dict[str, Any]:
    keeper.embedder.load()  # without the model, nothing could take the old index's place
    with paused(keeper):
        return {"collections": drop_index(keeper), "model": keeper.embedder.name}


def _projects_in_use(keeper: Keeper) -> list[str]:
    return [
        name
        for name in project_names(keeper.redis)
        if keeper.archive.episodes.count(name) or keeper.archive.patterns.ids(name)
    ]


def _replace_keys(redis: Redis, folder: Path) -> None:
    """Events that wait here stay. So do this stack's tokens, lest a revoked one come back."""
    kept = {keys.TOKENS.encode()} if redis.exists(keys.TOKENS) else set()
    waiting = {stream.encode() for stream in keys.EVENTS}
    with redis.pipeline(transaction=False) as writes:
        for key in snapshot.lasting_keys(redis).keys() - kept - waiting:
            writes.unlink(key)
        for part in backups.saved_keys(folder):
            if part.key not in kept:
                snapshot.write(writes, part)
            if len(writes) >= 50:
                writes.execute()
        writes.execute()
