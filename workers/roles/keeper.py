"""The keeper: the worker with a disk. It runs the stages that need one, and answers questions."""

import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import structlog

from thrice.pipeline.stores import keys, pairing
from thrice.pipeline.stores.connection import connect
from thrice.pipeline.stores.leases import RENEW_SECONDS
from thrice.pipeline.stores.pairing import Mismatch
from thrice.producers import places
from thrice.workers import operations
from thrice.workers.care import routine
from thrice.workers.care.rebuild import resume
from thrice.workers.care.retention import Retention
from thrice.workers.context import Keeper
from thrice.workers.jobs import queues
from thrice.workers.jobs.overflow import relieve
from thrice.workers.operations.repair import repair
from thrice.workers.roles import election, life
from thrice.workers.roles.answering import answer
from thrice.workers.roles.worker import working
from thrice.workers.settings_watcher import SettingsWatcher

ANSWERERS = 4
_RELIEF_SECONDS = 2

log = structlog.get_logger()


def run() -> None:
    # A question should not wait 5 ms for its turn each time that a busy stage has the interpreter.
    sys.setswitchinterval(0.0005)
    home, keep = Path(places.home()), Retention.from_environment()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with election.owning(home), ExitStack() as stack:
        keeper = Keeper(connect(), home)
        stack.callback(keeper.close)
        life.begin(keeper)
        if not (lease := election.elect(keeper, stack)):
            return
        life.persist(keeper, partial(routine.compare_stores, keeper))
        life.persist(keeper, partial(_resume, keeper))
        stack.enter_context(working(keeper, "keeper", queues(keeper=True)))
        for _ in range(ANSWERERS):
            life.repeat(
                keeper,
                "answer",
                partial(answer, keeper, keys.QUESTIONS, partial(operations.run, keeper)),
            )
        life.repeat(keeper, "watch", partial(keeper.watcher.tick, keeper.stopping))
        life.repeat(keeper, "settings", SettingsWatcher(keeper).tick)
        life.repeat(keeper, "inspect", partial(routine.inspect, keeper))
        life.repeat(keeper, "prune", partial(routine.prune, keeper, keep))
        life.repeat(keeper, "relieve", partial(_relieve, keeper))
        if places.is_embedded():
            life.repeat(keeper, "mend", partial(_mend, keeper))
        while not keeper.stopping.wait(RENEW_SECONDS):
            life.persist(keeper, partial(election.stay_elected, keeper, lease))
            life.persist(keeper, partial(routine.compare_stores, keeper))


def _resume(keeper: Keeper) -> None:
    with suppress(Mismatch):  # `repair` does as much
        resume(keeper)


def _mend(keeper: Keeper) -> None:
    """The embedded Redis loses its last second with the power, and has no operator to repair it."""
    if pairing.told(keeper.redis) == pairing.EXPLANATIONS["redis behind"]:
        log.warning("repaired", **repair(keeper, ""))
    keeper.stopping.wait(RENEW_SECONDS)


def _relieve(keeper: Keeper) -> None:
    with suppress(Mismatch):
        relieve(keeper)
    keeper.stopping.wait(_RELIEF_SECONDS)
