"""Backing up, restoring, indexing again and pruning. A path is one on the keeper's disk."""

import sqlite3
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, TypedDict

from msgspec import Meta

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores import backup as backups
from thrice.pipeline.stores.archive import WHOLE, upkeep
from thrice.pipeline.stores.redis import schedule, snapshot
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.redis.transaction import fence
from thrice.pipeline.stores.sync import idle, pairing
from thrice.workers.context import Keeper
from thrice.workers.maintenance import retention, routine
from thrice.workers.maintenance.folders import Folders
from thrice.workers.maintenance.pause import halted, paused
from thrice.workers.maintenance.rebuild import drop_index

Amount = Annotated[float, Meta(ge=0)]


class BackedUp(TypedDict):
    path: str
    bytes: int
    projects: list[str]


class Restored(TypedDict):
    projects: list[str]
    created: float


class Reindexed(TypedDict):
    collections: list[str]
    model: str


class Pruned(TypedDict):
    episodes: int
    examples: int
    patterns: int
    day_files: int
    cold: list[str]
    archive_bytes: int


def backup(keeper: Keeper, project: str, path: str, replace: bool = False) -> BackedUp:
    """Counting pauses while Redis is read, and not for the archive, which may be far larger."""
    target, redis = Path(path), keeper.redis
    if target.is_dir() or (target.exists() and not replace):
        raise InvalidRequest(f"{path} exists already; name a new file, or give --replace")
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
        raise InvalidRequest(f"the keeper cannot write {path}: {reason}") from None
    keeper.archive.set_meta(WHOLE, routine.BACKED_UP, time.time())
    routine.measure(keeper)
    return {"path": path, "bytes": target.stat().st_size, "projects": projects}


def restore(keeper: Keeper, project: str, path: str, replace: bool = False) -> Restored:
    """If it is cut short, doing it again with `replace` finishes it."""
    redis, archive = keeper.redis, keeper.archive
    with TemporaryDirectory("", "restore-", keeper.home) as name:
        folder = Path(name)
        manifest = backups.unpack(Path(path), folder)
        with keeper.lock("pairing"), halted(keeper):
            if not replace:
                _refuse_if_in_use(keeper)
            for earlier in project_names(redis):
                # Left in the files, later wordings would be taken for edits by hand.
                Folders(keeper, earlier, []).withdraw(
                    list(keeper.project(earlier).rules().values())
                )
                keeper.watcher.follow(earlier, [])
            identity = archive.stamp.read().identity
            _drop_index_if_possible(keeper)  # while the collections still have its identity
            pairing.unpair(redis)
            upkeep.replace(archive.database, folder / backups.ARCHIVE)
            with fence(keeper.leases, *{*project_names(redis), *manifest.projects}):
                snapshot.restore(redis, backups.saved_keys(folder))
            pairing.pair(redis, archive, archive.stamp.read().identity or identity)
            schedule.clear_problems(redis)
            for restored in manifest.projects:  # one that was stuck has findings that wait
                schedule.enqueue(redis, restored, "count")
            _drop_index_if_possible(keeper)
    return {"projects": manifest.projects, "created": manifest.created}


def reindex(keeper: Keeper, project: str, take_over: bool = False) -> Reindexed:
    keeper.embedder.load()  # without the model, nothing could take the old index's place
    with paused(keeper):
        dropped = drop_index(keeper, take_over)
        schedule.clear_problems(keeper.redis)
    return {"collections": dropped, "model": keeper.embedder.name}


def prune(
    keeper: Keeper,
    project: str,
    days: Amount | None = None,
    megabytes: Amount | None = None,
    idle_hours: Amount | None = None,
) -> Pruned:
    """Apply retention now. What is not given is as the keeper's variables say."""
    given = {"days": days, "megabytes": megabytes, "idle_hours": idle_hours}
    keep = keeper.stack.retention._replace(**{k: v for k, v in given.items() if v is not None})
    gone = retention.expire(keeper, keep)
    size = upkeep.size(keeper.archive.database)
    return {
        "episodes": gone["episodes"],
        "examples": gone["examples"],
        "patterns": gone["patterns"],
        "day_files": gone["day_files"],
        "cold": retention.evict_idle(keeper, keep),
        "archive_bytes": size,
    }


def wake(keeper: Keeper, project: str) -> None:
    with keeper.lock("ids"):
        idle.wake(keeper.project(project), keeper.archive)
        keeper.archive.set_meta(project, idle.LAST_EVENT, time.time())


def _drop_index_if_possible(keeper: Keeper) -> None:
    """The stages that need Qdrant say what is wrong with it."""
    with suppress(InvalidRequest, Unavailable):
        drop_index(keeper)


def _refuse_if_in_use(keeper: Keeper) -> None:
    redis, archive = keeper.redis, keeper.archive
    if fault := pairing.fault(redis, archive):
        raise InvalidRequest(f"{pairing.EXPLANATIONS[fault]}. To lose what is here, give --replace")
    for name in project_names(redis):
        is_used = keeper.project(name).has_data()
        if is_used or archive.episodes.count(name) or archive.patterns.count(name):
            raise InvalidRequest(
                f"this stack has data already, as in project {name}; give --replace to lose it"
            )
