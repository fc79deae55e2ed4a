"""The stages that an event passes through, in order. Each has an RQ queue of its own name.

`drain` works on streams. Every other stage is a function `(context, project) -> bool` that does a
bounded round of the project's work and says whether more is left. It must be safe to run twice.
If it raises, the project stays due, `status` shows why, and it is tried again.
"""

from typing import NamedTuple

from thrice.pipeline.stores.redis import schedule
from thrice.pipeline.stores.redis.client import Redis


class Stage(NamedTuple):
    function: str
    keeper: bool = True
    """Whether it needs the keeper's disk."""
    pause: float = 0.0
    """Seconds between rounds, so that work gathers into batches."""
    rest: float = 0.0
    """A further pause, as a multiple of the time that the round took."""
    behind: tuple[str, ...] = ()
    """Stages that it waits for while they have work, for a few seconds at most."""
    awaited: bool = True
    """Whether `wait` waits for it without being told to."""

    def rest_after(self, seconds: float) -> float:
        """The pause after a round that took so long. It is capped, as a stall may be the cause."""
        return self.pause + min(self.rest * seconds, 1.0)


DRAIN = "drain"
EMBED = "embed"
"""The part of `group` that any worker can do, if it has a Qdrant server."""
REFILL = "refill"

STAGES = {
    REFILL: Stage("overflow:refill"),
    "count": Stage("count:count", keeper=False, rest=2),
    "archive": Stage("archive:archive", pause=0.05, rest=4),
    "reweigh": Stage("reevaluate:reevaluate"),
    "group": Stage("group:group", behind=(DRAIN,)),
    "listen": Stage("find_requests:find_requests", pause=0.05, rest=4, behind=(DRAIN, "group")),
    "write": Stage("write:write", pause=0.005, rest=1),
    "word": Stage("reword:reword", keeper=False, pause=0.5, behind=(DRAIN, "group")),
    "journal": Stage("journal:journal", pause=0.05, rest=4),
    "summarise": Stage("summarise:summarise", pause=0.1, rest=4, behind=(DRAIN, "group")),
    "index": Stage("index_examples:index_examples", pause=0.02, behind=(DRAIN, "group")),
    "steps": Stage("embed_steps:embed_steps", behind=(DRAIN, "group", "index"), awaited=False),
}


def queues(keeper: bool) -> list[str]:
    names = [name for name, stage in STAGES.items() if stage.keeper == keeper]
    return names if keeper else [DRAIN, *names]


def backlogged_projects(redis: Redis) -> set[str]:
    """The projects that have batches waiting in Redis to be counted or archived."""
    return {project for stage in ("count", "archive") for project in schedule.due(redis, stage)}
