"""The health of the whole stack."""

import os
import re
import socket
from typing import TypedDict

from thrice.pipeline.stores.redis import (
    backpressure,
    dead_letters,
    event_streams,
    heartbeats,
    model_calls,
    open_traces,
    schedule,
    server_checks,
)
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.sync import pairing
from thrice.producers.environment import paths
from thrice.workers.context import Context
from thrice.workers.jobs import STAGES
from thrice.workers.operations.projects import notices
from thrice.workers.operations.results import Problem

_CHECKED_PROJECTS = 100


class ProcessView(TypedDict):
    role: str
    pid: int | None
    host: str | None


class RelearnNotice(TypedDict):
    project: str
    why: str


class StackStatus(TypedDict):
    running: bool
    redis_url: str | None
    url: str | None
    backlog: int
    dead_letters: int
    processes: list[ProcessView]
    due: list[str]
    project: str
    review: bool
    notices: list[str]
    relearn: list[RelearnNotice]
    problems: list[Problem]
    mismatch: str | None
    full: str | None
    warnings: list[str]


def status(context: Context, project: str, confined: bool = False) -> StackStatus:
    """A caller that is confined to its project is told of no other, nor where Redis is."""
    redis = context.redis
    processes = [process for process in heartbeats.alive(redis) if _may_be_alive(process)]
    server = ProcessView(role="redis", pid=server_checks.process_id(redis), host=None)
    # Events that were read but whose findings still wait are not counted yet either.
    uncounted = sum(
        context.project(name).uncounted_batches() for name in schedule.due(redis, "count")
    )
    paused = model_calls.why_paused(redis)
    others = [] if confined else project_names(redis)[:_CHECKED_PROJECTS]
    return {
        "running": True,
        "redis_url": None if confined else without_password(paths.redis_url()),
        "url": next((process.url for process in processes if process.url), None),
        "backlog": event_streams.backlog(redis) + uncounted,
        "dead_letters": dead_letters.count(redis),
        "processes": [
            server,
            *(ProcessView(role=p.role, pid=p.pid, host=p.host) for p in processes),
        ],
        "due": [stage for stage, count in schedule.due_counts(redis, STAGES).items() if count],
        "project": project,
        "review": context.project(project).settings().review,
        "notices": notices(context.project(project)),
        "relearn": [
            {"project": name, "why": why}
            for name in sorted({project, *others})
            if (why := context.project(name).why_relearn())
        ],
        "problems": [
            {"stage": stage, "project": name, "problem": problem}
            for (stage, name), problem in sorted(schedule.problems(redis).items())
            if name == project or not confined
        ],
        "mismatch": pairing.reported_mismatch(redis) or _unpaired(context, processes),
        "full": backpressure.why_full(redis),
        "warnings": server_checks.warnings(redis, context.stack.redis_managed)
        + open_traces.warnings(redis, project if confined else None)
        + ([paused] if paused else []),
    }


def _unpaired(context: Context, processes: list[Process]) -> str | None:
    """The message that Redis was emptied, if a keeper runs but has not yet noticed that."""
    has_keeper = any(process.role == "keeper" for process in processes)
    is_lost = has_keeper and not pairing.identity(context.redis)
    return pairing.EXPLANATIONS["redis empty"] if is_lost else None


def without_password(url: str) -> str:
    scheme, _, rest = re.sub(r"(?<=password=)[^&]+", "***", url).partition("://")
    credentials, at, place = rest.rpartition("@")
    if at and not rest.startswith("/"):  # a socket's path may hold an @ of its own
        user, colon, _ = credentials.partition(":")
        rest = f"{user}:***@{place}" if colon else f"***@{place}"
    return f"{scheme}://{rest}"


def _may_be_alive(process: Process) -> bool:
    """False if the process is on this machine and its pid is gone, though its lease remains."""
    if process.host == socket.gethostname():
        try:
            os.kill(process.pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
    return True
