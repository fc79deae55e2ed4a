"""Recovering from a Redis that has reached its `maxmemory`, as direct `XADD`s can cause.

Such a Redis refuses the writes by which workers would empty it. So the keeper moves the newest
events to its disk, and the `refill` stage puts them back as room is made.
"""

import shutil
from contextlib import suppress

import orjson
from redis import OutOfMemoryError

from thrice.pipeline.stores.archive.overflow import Spilled
from thrice.pipeline.stores.redis import backpressure, event_streams, heartbeats, schedule
from thrice.pipeline.stores.redis.event_streams import StreamEntry
from thrice.producers.events import BadEvent, clean_text
from thrice.producers.events.codec import as_text
from thrice.producers.redact.personal import mask
from thrice.workers.context import Keeper
from thrice.workers.jobs import DRAIN, REFILL
from thrice.workers.jobs.archive import archive
from thrice.workers.jobs.drain import event_in

JAMMED, FREED = 0.95, 0.7
"""Shares of `maxmemory`."""
_EVENTS = 2000
_SPARE_DISK = 2**30


def relieve(keeper: Keeper) -> None:
    """If Redis is nearly full, archive what can be, then move the newest events to disk.

    With no worker alive the events stay where they are: on disk they would only pile up unseen.
    """
    redis = keeper.redis
    if backpressure.memory_share(redis) < JAMMED:
        return
    with keeper.lock("pause"):
        keeper.check_stores()
        for project in schedule.due(redis, "archive"):
            with keeper.lock("archive"), suppress(OutOfMemoryError):
                while archive(keeper, project) and backpressure.memory_share(redis) > FREED:
                    pass
        if not any(DRAIN in process.queues for process in heartbeats.alive(redis)):
            return
        while backpressure.memory_share(redis) > FREED and _has_disk(keeper):
            stream = event_streams.largest(redis)
            if keeper.stopping.is_set() or not _spill(
                keeper, event_streams.latest(redis, stream, _EVENTS)
            ):
                return


def refill(keeper: Keeper, project: str) -> bool:
    """Put a project's oldest spilled events back on their streams, unless Redis is full."""
    if not (
        waiting := keeper.archive.overflow.oldest(project, _EVENTS, event_streams.BATCH_BYTES // 8)
    ):
        return False
    if backpressure.why_full(keeper.redis):
        keeper.stopping.wait(0.1)
        return True
    event_streams.add(keeper.redis, ((event.stream, event.data) for event in waiting.values()))
    keeper.archive.overflow.remove(waiting)
    return True


def _has_disk(keeper: Keeper) -> bool:
    return shutil.disk_usage(keeper.home).free > _SPARE_DISK


def _spill(keeper: Keeper, entries: list[StreamEntry]) -> bool:
    """Move entries to the archive, and return whether any left Redis.

    A worker may take one meanwhile. It is then dropped as a repeat when it is put back.
    """
    default = event_streams.default_project(keeper.redis)
    spilled = [_spilled(keeper, entry, default) for entry in entries]
    with keeper.lock(REFILL):
        keeper.archive.overflow.add(spilled)
        for project in {each.project for each in spilled}:
            schedule.enqueue(keeper.redis, project, REFILL)
        return bool(event_streams.delete(keeper.redis, entries))


def _spilled(keeper: Keeper, entry: StreamEntry, default_project: str) -> Spilled:
    """An entry as it is kept on disk: redacted. A bad one becomes a dead letter when put back."""
    arrived, sequence = map(int, entry.id.split("-"))
    try:
        event = event_in(entry, default_project)
    except BadEvent:
        text = mask(clean_text(as_text(entry.data or b""), event_streams.DEAD_LETTER_TEXT))
        return Spilled(default_project, "", entry.stream, arrived, sequence, text.encode())
    event = keeper.project(event["project"]).masked(event)
    where = event["project"], event.get("episode", ""), entry.stream
    return Spilled(*where, arrived, sequence, orjson.dumps(event))
