"""Pausing the pipeline, so that Redis and the archive agree. Events go on arriving meanwhile."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from redis import RedisError

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.keys import STREAM_OF_LEASE
from thrice.workers.context import Keeper
from thrice.workers.jobs import STAGES
from thrice.workers.jobs.archive import archive
from thrice.workers.jobs.count import count

PATIENCE_SECONDS = 120
_UNSETTLED = ("count", "archive")


@contextmanager
def halted(keeper: Keeper) -> Iterator[None]:
    """Within the block, none of the keeper's stages runs and no event leaves the streams."""
    with keeper.lock("pause"), _stages_locked(keeper), keeper.leases.seize(list(STREAM_OF_LEASE)):
        yield
    schedule.wake(keeper.redis)


@contextmanager
def paused(keeper: Keeper, needs: Callable[[str], bool] = lambda _: False) -> Iterator[None]:
    """As `halted`, after counting and archiving whatever has left the event streams.

    A project that is stuck is skipped, or raises `Unavailable` if `needs` is true of it.
    """
    with halted(keeper):
        keeper.check_stores()
        for project in sorted({name for _, name in schedule.pending(keeper.redis, _UNSETTLED)}):
            try:
                while count(keeper, project, patience=10):
                    pass
                flush(keeper, project)
            except (RedisError, Unavailable):
                raise
            except Exception as error:
                if needs(project):
                    raise Unavailable(f"project {project} is stuck; see `thrice status`") from error
        yield


def flush(keeper: Keeper, project: str) -> None:
    """Archive all that the project has waiting."""
    while archive(keeper, project) or keeper.project(project).has_changes():
        pass


def _stages_locked(keeper: Keeper) -> ExitStack:
    """Take every stage's lock. `archive` comes last, since stages take it inside their own."""
    names = sorted(STAGES, key=lambda name: name == "archive")
    deadline = time.monotonic() + PATIENCE_SECONDS
    with ExitStack() as held:
        for name in names:
            if not keeper.lock(name).acquire(timeout=max(0.0, deadline - time.monotonic())):
                raise Unavailable(f"the {name} stage did not pause in {PATIENCE_SECONDS} s")
            held.callback(keeper.lock(name).release)
        return held.pop_all()
