"""Making Redis and the archive agree again. The one that has lost data is filled from the other.

Both are only added to, and they are paired last, so a repair that is cut short can be done again.
"""

import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, TypedDict

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores import backup as backups
from thrice.pipeline.stores.archive import Archive, upkeep
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.connection import check_format
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.sync import mirror, pairing, refilling
from thrice.workers.context import Keeper
from thrice.workers.jobs.count import count
from thrice.workers.maintenance.pause import halted
from thrice.workers.maintenance.rebuild import drop_index, enqueue_all_stages
from thrice.workers.operations.listings import iso


class Repaired(TypedDict):
    repaired: Literal["redis", "archive"] | None
    projects: list[str]
    rules: int
    gone: list[str]
    """What neither store had."""


def repair(keeper: Keeper, project: str, backup: str = "") -> Repaired:
    """`backup` gives a lost archive back, as it was then."""
    redis, archive = keeper.redis, keeper.archive
    with keeper.lock("pairing"), halted(keeper):
        if (fault := pairing.fault(redis, archive)) == "strangers":
            raise InvalidRequest(f"{pairing.EXPLANATIONS[fault]}. Two stacks cannot be made one")
        if backup and not (fault or "").startswith("archive"):
            raise InvalidRequest("the archive has lost nothing, so it needs no backup")
        if not fault:
            return {"repaired": None, "projects": [], "rules": 0, "gone": []}
        for name in project_names(redis):
            while count(keeper, name, patience=10):
                pass
        if fault.startswith("redis"):
            done, identity = _fill_redis(keeper), archive.stamp.read().identity
        else:
            done, identity = _fill_archive(keeper, backup), pairing.identity(redis)
        check_format(redis)
        pairing.pair(redis, archive, identity)
        schedule.clear_problems(redis)
        (enqueue_all_stages if done["repaired"] == "redis" else drop_index)(keeper)
    return done


def _fill_redis(keeper: Keeper) -> Repaired:
    archive, rules = keeper.archive, 0
    projects, last = archive.projects(), archive.stamp.read().time or time.time()
    mirror.restore_tokens(keeper.redis, archive)
    for name in projects:
        rules += mirror.restore_project(keeper.project(name), archive)
        with keeper.transaction(name) as transaction:
            refilling.fill_redis(transaction, archive)
    gone = [
        f"whatever Redis had taken, and lost, after the keeper last archived at {iso(last)}",
        "how often rules were served, and what episodes under way had tried",
    ]
    return {"repaired": "redis", "projects": projects, "rules": rules, "gone": gone}


def _fill_archive(keeper: Keeper, backup: str) -> Repaired:
    archive, projects = keeper.archive, project_names(keeper.redis)
    if backup:
        _take_archive(keeper, Path(backup))
    pairing.adopt(keeper.redis, archive)
    since = f" after {iso(last)}" if (last := archive.stamp.read().time) else ""
    gone = [f"the events, examples and turns{since}, and the patterns that had gone cold{since}"]
    for name in projects:
        with keeper.transaction(name) as transaction:
            if lost := refilling.fill_archive(transaction.store, archive):
                gone.append(f"{lost} records of project {name}, whose patterns keep their counts")
    rules = sum(len(keeper.project(name).rules()) for name in projects)
    return {"repaired": "archive", "projects": projects, "rules": rules, "gone": gone}


def _take_archive(keeper: Keeper, path: Path) -> None:
    with TemporaryDirectory("", "restore-", keeper.home) as name:
        backups.unpack(path, Path(name))
        saved = Archive(Path(name, backups.ARCHIVE))
        with closing(saved.database.connection):
            identity, position, _ = saved.stamp.read()
            if identity not in ("", pairing.identity(keeper.redis)):
                raise InvalidRequest(f"{path} is a backup of another stack")
            if position < keeper.archive.stamp.read().position:
                raise InvalidRequest(
                    f"the keeper's archive is newer than {path}; repair without it"
                )
            pairing.adopt(keeper.redis, saved)
        upkeep.replace(keeper.archive.database, Path(name, backups.ARCHIVE))
