"""The keeper: the worker with a disk. It runs the stages and operations that need one."""

import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import structlog

from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.leases import RENEW_SECONDS
from thrice.pipeline.stores.sync import pairing
from thrice.pipeline.stores.sync.pairing import Mismatch
from thrice.producers.environment import paths
from thrice.workers import operations
from thrice.workers.context import Keeper
from thrice.workers.jobs import queues
from thrice.workers.jobs.overflow import relieve
from thrice.workers.maintenance import routine
from thrice.workers.maintenance.rebuild import resume
from thrice.workers.operations.repair import repair
from thrice.workers.operations.settings_watcher import SettingsWatcher
from thrice.workers.runtime.roles import election, lifecycle
from thrice.workers.runtime.roles.rpc_server import serve_one
from thrice.workers.runtime.roles.worker import working

RPC_THREADS = 4
_RELIEF_SECONDS = 2

log = structlog.get_logger()


def run() -> None:
    # By default, a lookup would wait 5 ms each time that a busy stage holds the interpreter lock.
    sys.setswitchinterval(0.0005)
    home = Path(paths.home())
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with election.owning(home), ExitStack() as stack:
        keeper = Keeper(connect(), home)
        stack.callback(keeper.close)
        lifecycle.begin(keeper)
        if not (lease := election.elect(keeper, stack)):
            return
        lifecycle.persist(keeper, partial(routine.compare_stores, keeper))
        lifecycle.persist(keeper, partial(_resume, keeper))
        stack.enter_context(working(keeper, "keeper", queues(keeper=True)))
        for _ in range(RPC_THREADS):
            lifecycle.repeat(
                keeper,
                "answer",
                partial(serve_one, keeper, keys.KEEPER_QUEUE, partial(operations.run, keeper)),
            )
        lifecycle.repeat(keeper, "watch", partial(keeper.watcher.tick, keeper.stopping))
        lifecycle.repeat(keeper, "settings", SettingsWatcher(keeper).tick)
        lifecycle.repeat(keeper, "inspect", partial(routine.inspect, keeper))
        lifecycle.repeat(keeper, "prune", partial(routine.prune, keeper))
        lifecycle.repeat(keeper, "relieve", partial(_relieve, keeper))
        if paths.is_embedded():
            lifecycle.repeat(keeper, "mend", partial(_mend, keeper))
        while not keeper.stopping.wait(RENEW_SECONDS):
            lifecycle.persist(keeper, partial(election.stay_elected, keeper, lease))
            lifecycle.persist(keeper, partial(routine.compare_stores, keeper))


def _resume(keeper: Keeper) -> None:
    with suppress(Mismatch):  # `repair` resumes once the stores agree
        resume(keeper)


def _mend(keeper: Keeper) -> None:
    """Repair the embedded Redis if it is behind the archive, as after a power cut."""
    if pairing.reported_mismatch(keeper.redis) == pairing.EXPLANATIONS["redis behind"]:
        log.warning("repaired", **repair(keeper, ""))
    keeper.stopping.wait(RENEW_SECONDS)


def _relieve(keeper: Keeper) -> None:
    with suppress(Mismatch):
        relieve(keeper)
    keeper.stopping.wait(_RELIEF_SECONDS)
