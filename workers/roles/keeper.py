"""The keeper: the worker with a disk. It runs the stages that need one, and answers questions."""

import os
import sys
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import structlog

from thrice.pipeline.model.errors import Refused, Unavailable
from thrice.pipeline.stores import questions
from thrice.pipeline.stores.connection import connect
from thrice.pipeline.stores.leases import RENEW_SECONDS
from thrice.producers import places
from thrice.workers import operations
from thrice.workers.care.rebuild import review
from thrice.workers.context import Keeper
from thrice.workers.jobs import queues
from thrice.workers.roles import election, life
from thrice.workers.roles.worker import working

ANSWERERS = 4

log = structlog.get_logger()


def run() -> None:
    # A question should not wait 5 ms for its turn each time that a busy stage has the interpreter.
    sys.setswitchinterval(0.0005)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    home = Path(places.home())
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with election.owning(home), ExitStack() as stack:
        keeper = Keeper(connect(), home)
        stack.callback(keeper.close)
        life.begin(keeper)
        if lease := election.elect(keeper, stack):
            stack.enter_context(working(keeper, "keeper", queues(keeper=True)))
            for _ in range(ANSWERERS):
                life.repeat(keeper, "answer", partial(_answer, keeper))
            life.repeat(keeper, "watch", partial(keeper.watcher.tick, keeper.stopping))
            life.spawn("warm", partial(_warm_up, keeper))
            while not keeper.stopping.wait(RENEW_SECONDS * 2):
                life.persist(keeper, partial(election.stay_elected, keeper, lease))


def _answer(keeper: Keeper) -> None:
    if not (question := questions.take(keeper.redis)):
        return
    result: object
    try:
        result = operations.run(keeper, question.operation, question.args)
    except (Refused, Unavailable) as error:
        result = error
    except Exception as error:
        source = {name: question.args.get(name) for name in ("project", "episode")}
        log.exception("operation failed", operation=question.operation, **source)
        result = Unavailable(f"{question.operation} failed: {type(error).__name__}: {error}")
    questions.answer(keeper.redis, question, result)


def _warm_up(keeper: Keeper) -> None:
    """Load the model before anybody waits for it, and let each stage see what it has missed."""
    life.persist(keeper, partial(review, keeper))
    with suppress(Unavailable):  # the stages that need it say so
        keeper.embedder.load()
