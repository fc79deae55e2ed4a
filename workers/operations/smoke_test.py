"""Deleting the project to which `thrice doctor` sends its sample."""

import shutil

from thrice.pipeline.stores.archive import upkeep
from thrice.pipeline.stores.redis import erasure
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.redis.transaction import fence
from thrice.producers.environment.project import SAMPLE_PROJECT
from thrice.workers.context import Keeper
from thrice.workers.jobs import STAGES
from thrice.workers.jobs.embed import causes
from thrice.workers.jobs.index_guardrails import guardrails
from thrice.workers.maintenance.pause import paused


def discard(keeper: Keeper, project: str) -> None:
    """Delete the project without rebuilding indexes as `forget` does: its data is not secret."""
    if SAMPLE_PROJECT not in project_names(keeper.redis):
        return
    collections = [causes(keeper), guardrails(keeper)]
    with paused(keeper):
        for collection in collections:
            keeper.vectors.delete(collection, SAMPLE_PROJECT)
        keeper.watcher.follow(SAMPLE_PROJECT, [])
        shutil.rmtree(keeper.home / "projects" / SAMPLE_PROJECT, ignore_errors=True)
        upkeep.delete(keeper.archive.database, project=SAMPLE_PROJECT)
        keeper.archive.turns.rewind()
        with fence(keeper.leases, SAMPLE_PROJECT):
            erasure.drop_project(keeper.redis, SAMPLE_PROJECT, list(STAGES))
