"""Rebuilding Qdrant's collections and the folders' files from the archive."""

import os
import shutil
import time
from collections import defaultdict

from thrice.pipeline.stores.archive import WHOLE
from thrice.pipeline.stores.archive.database import FORMAT
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.sync import idle
from thrice.pipeline.stores.vectors import Collection, ownership
from thrice.producers.environment.project import remember_attached
from thrice.workers.context import Keeper
from thrice.workers.jobs import REFILL, queues
from thrice.workers.jobs.embed import causes
from thrice.workers.jobs.index_examples import served_examples
from thrice.workers.jobs.index_guardrails import guardrails

COLLECTIONS = {
    "thrice_causes": causes,
    "thrice_examples": served_examples,
    "thrice_guardrails": guardrails,
}
_REVIEWED = "reviewed"
_CHECKING_SECONDS = 60


def drop_index(keeper: Keeper, take_over: bool = False) -> list[str]:
    """Drop the stack's collections, and return their names. Each stage makes its own again.

    With `take_over`, those of another stack go too.
    """
    archive = keeper.archive
    with keeper.lock("vectors"):
        names = sorted(COLLECTIONS if take_over else archive.collections.origins())
        for name in names:
            archive.collections.note(name, "")
        keeper.recheck_collections()
        enqueue_all_stages(keeper)
        if keeper.stack.qdrant_url:  # delete Qdrant Edge's files from before the move to a server
            shutil.rmtree(keeper.home / "qdrant", ignore_errors=True)
        for name in names:
            if take_over:
                keeper.vectors.drop(Collection(name, {}))
            else:
                ownership.drop(keeper.vectors, archive, name)
    return names


def check_index(keeper: Keeper) -> None:
    """Have a collection rebuilt if the model has changed or Qdrant has lost data."""
    try:
        keeper.embedder.load()
        with keeper.lock("pause"):
            for name in keeper.archive.collections.origins().keys() & COLLECTIONS.keys():
                stage = "index" if COLLECTIONS[name] is served_examples else "group"
                keeper.prepare(COLLECTIONS[name](keeper), stage, again=True)
    finally:
        schedule.end_index_check(keeper.redis)


def enqueue_all_stages(keeper: Keeper) -> None:
    """Enqueue the keeper's stages for every project, so that each does whatever it has missed."""
    archive, heard = keeper.archive, keeper.archive.meta_by_project(idle.LAST_EVENT)
    for project in project_names(keeper.redis):
        schedule.enqueue(keeper.redis, project, *(set(queues(keeper=True)) - {"reweigh"}))
        if project not in heard:
            archive.set_meta(project, idle.LAST_EVENT, time.time())
    archive.set_meta(WHOLE, _REVIEWED, FORMAT)


def resume(keeper: Keeper) -> None:
    """Start the keeper: watch attached folders again, and after an upgrade enqueue every project.

    Otherwise that is not needed, since unfinished work is still in the schedule.
    """
    keeper.check_stores()
    if keeper.archive.collections.origins():
        schedule.begin_index_check(keeper.redis, _CHECKING_SECONDS)
    if keeper.archive.meta(WHOLE, _REVIEWED) != FORMAT:
        enqueue_all_stages(keeper)
    for project in keeper.archive.overflow.projects():
        schedule.enqueue(keeper.redis, project, REFILL)
    projects_of: dict[str, list[str]] = defaultdict(list)
    for project in project_names(keeper.redis):
        if folders := [f for f in keeper.project(project).folders() if os.path.isdir(f.path)]:
            keeper.watcher.follow(project, folders)
        for folder in folders:
            projects_of[folder.path].append(project)
    for path, projects in projects_of.items():
        remember_attached(path, projects)
