"""Waiting until what was published has passed through every stage."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypedDict

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import event_streams, heartbeats, measurements, schedule
from thrice.producers.environment import paths
from thrice.producers.transport import Unreachable, spool
from thrice.producers.transport.redis import RedisLink
from thrice.workers import operations
from thrice.workers.context import Context
from thrice.workers.jobs import DRAIN, REFILL, STAGES
from thrice.workers.operations.projects import notices
from thrice.workers.operations.results import Problem

LONGEST_WAIT = 30.0
"""One call waits no longer than this. A caller that wants more calls again."""

# A merge gives earlier stages new work, so they are passed through until none has any. With events
# still arriving that might never be, so only this many passes may see new ones.
_BUSY_PASSES = 4


class Waited(TypedDict):
    stage: str | None
    """The stage that was not done in time, if any."""
    served: bool
    """False if no running process takes that stage's jobs."""
    backlog: int
    notices: list[str]
    stuck: list[Problem]
    """The stages that were not waited for, because they have reported a problem."""


def wait(
    context: Context,
    project: str,
    timeout: float = LONGEST_WAIT,
    everything: bool = False,
    stages: list[str] | None = None,
    confined: bool = False,
) -> Waited:
    """Wait for one project, or with `everything` for all; and for all stages, or those named."""
    everything &= not confined
    waiter = _Waiter(context, None if everything else project, min(timeout, LONGEST_WAIT))
    with suppress(Unavailable):  # a keeper that is away shows as a stage that is late
        operations.call(context, "look", {"project": project, "everything": everything})
    wanted = [name for name in STAGES if STAGES[name].awaited] if stages is None else stages
    late = waiter.wait([name for name in STAGES if name in wanted])
    return {
        "stage": late,
        "served": late is None or _is_served(context, late),
        "backlog": event_streams.backlog(context.redis),
        "notices": notices(context.project(project)),
        "stuck": [
            {"stage": stage, "project": name, "problem": problem}
            for (stage, name), problem in sorted(waiter.stuck.items())
        ],
    }


class _Waiter:
    def __init__(self, context: Context, project: str | None, seconds: float) -> None:
        self._context = context
        self._redis = context.redis
        self._project = project
        self._deadline = time.monotonic() + seconds
        self.stuck: dict[tuple[str, str], str] = {}

    def wait(self, stages: list[str]) -> str | None:
        """Return the stage that was not done in time."""
        if not self._until(_spool_is_sent):
            return DRAIN
        if late := self._pass([REFILL]):
            return late
        if not self._until(
            partial(event_streams.has_taken, self._redis, event_streams.newest(self._redis))
        ):
            return DRAIN
        if "group" in stages and not self._until(
            lambda: not schedule.is_checking_index(self._redis)
        ):
            return "group"
        passes = _BUSY_PASSES
        while passes:
            taken = measurements.counters(self._redis).get("events")
            if late := self._pass(stages):
                return late
            if not (left := self._left(stages)):
                break
            if time.monotonic() >= self._deadline:
                return left[0]
            passes -= measurements.counters(self._redis).get("events") != taken
        return None

    def _pass(self, stages: list[str]) -> str | None:
        self.stuck.clear()
        for stage in stages:
            due = schedule.due(self._redis, stage)
            tickets = {p: ticket for p, ticket in due.items() if self._project in (None, p)}
            if tickets and not self._until(partial(self._has_done, stage, tickets)):
                return stage
        return None

    def _left(self, stages: list[str]) -> list[str]:
        return [
            stage
            for stage, project in schedule.pending(self._redis, stages)
            if self._project in (None, project) and (stage, project) not in self.stuck
        ]

    def _has_done(self, stage: str, tickets: dict[str, int]) -> bool:
        done, problems = schedule.done(self._redis, stage), schedule.problems(self._redis)
        left = []
        for project, ticket in tickets.items():
            self.stuck.pop((stage, project), None)
            if done.get(project, 0) < ticket:
                if problem := problems.get((stage, project)):
                    self.stuck[stage, project] = problem
                else:
                    left.append(project)
        return not left

    def _until(self, condition: Callable[[], bool]) -> bool:
        pause = 0.002
        while not condition():
            if time.monotonic() >= self._deadline or self._context.stopping.wait(pause):
                return False
            pause = min(pause * 1.3, 0.05)
        return True


def _is_served(context: Context, stage: str) -> bool:
    processes = heartbeats.alive(context.redis)
    has_dispatcher = any(process.role == "dispatcher" for process in processes)
    return has_dispatcher and any(stage in process.queues for process in processes)


def _spool_is_sent() -> bool:
    """Send this machine's spooled events, and return whether none is left."""
    where = spool.folder(paths.redis_url())
    if spool.pending(where):
        try:
            spool.replay(RedisLink(paths.redis_url(), 5).send, where, seconds=1)
        except Unreachable:
            return False
    return not spool.pending(where)
