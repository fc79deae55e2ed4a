"""The RQ job: hold the stage's lease, and work for as long as there is work."""

import time
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar

import structlog
from redis import RedisError

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.redis import event_streams, schedule
from thrice.pipeline.stores.redis.leases import RENEW_SECONDS, Busy, Fenced, Lease
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Keeper
from thrice.workers.jobs import DRAIN, STAGES
from thrice.workers.jobs.drain import drain
from thrice.workers.lazy import resolve

CONTEXT: ContextVar[Context] = ContextVar("context")

_LINGER_SECONDS = 1.0  # a new job costs milliseconds in three processes
_LONGEST_RETRY = 3.0
_LONGEST_YIELD = 5.0
_BUSY_BACKLOG = 1000

log = structlog.get_logger()


def run(stage: str, leases: list[str], reservation: str) -> None:
    """The function that RQ calls. If another job has taken the reserved leases, it does nothing."""
    context = CONTEXT.get()
    try:
        with suppress(Busy, Fenced), context.leases.hold(leases, reservation) as lease:
            if stage == DRAIN:
                drain(context, lease)
            else:
                _work(context, stage, lease)
        schedule.wake(context.redis)
    except RedisError as error:
        log.warning("job cut short", stage=stage, error=clean_text(str(error)[-200:]))
        context.stopping.wait(0.5)


def _work(context: Context, name: str, lease: Lease) -> None:
    """Run rounds for due projects until none is left. One that fails is retried with backoff."""
    stage, checked = STAGES[name], time.monotonic()
    retries: dict[str, tuple[float, float]] = {}  # by project: when to retry, and the next delay
    while not context.stopping.is_set():
        if not (due := schedule.due(context.redis, name)):
            if schedule.await_work(context.redis, name, _LINGER_SECONDS):
                continue
            return
        if time.monotonic() > checked + RENEW_SECONDS:
            if not context.leases.retake(lease):  # it lapsed, and another job has reserved it
                return
            checked = time.monotonic()
        _give_way(context, stage.behind)
        started, more, tried = time.monotonic(), False, False
        for project, ticket in due.items():
            retry_at, delay = retries.get(project, (0.0, 0.1))
            if time.monotonic() < retry_at:
                continue
            tried = True
            try:
                more |= _round(context, name, project, ticket, project in retries)
                retries.pop(project, None)
            except RedisError:
                raise
            except Exception as error:
                _report(context, name, project, error, first=project not in retries)
                retries[project] = time.monotonic() + delay, min(delay * 2, _LONGEST_RETRY)
        if not more:
            rest = stage.rest_after(time.monotonic() - started)
            context.stopping.wait(rest if tried else 0.05)


def _round(context: Context, name: str, project: str, ticket: int, retrying: bool) -> bool:
    """Run the stage once for a project, and return whether more is left."""
    lock: AbstractContextManager[object] = nullcontext()
    if isinstance(context, Keeper):
        lock = context.lock(name)
    with lock, structlog.contextvars.bound_contextvars(stage=name, project=project):
        if not schedule.is_due(context.redis, name, project):  # it was forgotten meanwhile
            return False
        if isinstance(context, Keeper):
            context.behind.setdefault((name, project), time.monotonic())
            context.check_stores()
        more = bool(resolve("jobs", STAGES[name].function)(context, project))
    if not more:
        schedule.complete(context.redis, name, project, ticket)
        if isinstance(context, Keeper):
            context.behind.pop((name, project), None)
    elif retrying:
        schedule.note_problem(context.redis, name, project, None)
    return more


def _report(context: Context, stage: str, project: str, error: Exception, first: bool) -> None:
    """Record why a stage is stuck on a project, and log it the first time."""
    expected = isinstance(error, Unavailable | InvalidRequest | OSError)
    problem = clean_text(str(error) if expected else f"{type(error).__name__}: {error}", 600)
    if first:
        log.error("stuck", stage=stage, project=project, problem=problem, exc_info=not expected)
    if not isinstance(error, Busy | Fenced):
        schedule.note_problem(context.redis, stage, project, problem)
    if isinstance(context, Keeper):
        context.recheck_collections()


def _give_way(context: Context, stages: tuple[str, ...]) -> None:
    """Wait while any of these stages is busy, for a few seconds at most."""
    deadline, pause = time.monotonic() + _LONGEST_YIELD, 0.02
    while any(_is_busy(context, stage) for stage in stages) and time.monotonic() < deadline:
        if context.stopping.wait(pause):
            return
        pause = min(2 * pause, 0.25)


def _is_busy(context: Context, stage: str) -> bool:
    if stage == DRAIN:
        return event_streams.backlog(context.redis) > _BUSY_BACKLOG
    stuck = schedule.problems(context.redis)
    return any((stage, project) not in stuck for project in schedule.due(context.redis, stage))
