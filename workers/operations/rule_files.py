"""Whether the rule files have followed a change, and if not, why."""

import time
from typing import TypedDict

from thrice.pipeline.stores.redis import heartbeats, schedule
from thrice.workers.context import Context

PATIENCE_SECONDS = 10


class FileProblems(TypedDict):
    not_written: list[str]
    warnings: list[str]


def files(context: Context, project: str) -> FileProblems:
    """Why each file that was left alone is not up to date, and what else to know of the files."""
    store = context.project(project)
    untouched = store.untouched()
    warnings = [notice for notice in store.notices() if notice not in untouched]
    if not untouched and schedule.is_due(context.redis, "write", project):
        untouched = [why for why in [_obstacle(context, project)] if why]
    return {"not_written": untouched, "warnings": warnings}


def await_writing(context: Context, project: str) -> str | None:
    """Wait until what has been committed is written. If that cannot be, return why."""
    redis, deadline = context.redis, time.monotonic() + PATIENCE_SECONDS
    ticket = schedule.due(redis, "write").get(project, 0)
    while schedule.done(redis, "write").get(project, 0) < ticket:
        if obstacle := _obstacle(context, project):
            return obstacle
        if time.monotonic() > deadline or context.stopping.wait(0.01):
            return "the keeper is busy, and has yet to write the rule files"
    return None


def _obstacle(context: Context, project: str) -> str | None:
    if not heartbeats.has_keeper(context.redis):
        return "no keeper is running to write the rule files"
    return schedule.problems(context.redis).get(("write", project))
