"""The `drain` stage: take events off the streams and detect the failures among them."""

import time
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import structlog
from msgspec import Struct
from redis import RedisError

from thrice.pipeline.model import chunk
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.model.ids import numeric_hash
from thrice.pipeline.model.record import Record
from thrice.pipeline.observer import EpisodeState, observe
from thrice.pipeline.stores.redis import event_streams, rpc
from thrice.pipeline.stores.redis.event_streams import BatchResult, StreamEntry
from thrice.pipeline.stores.redis.keys import STREAM_OF_LEASE
from thrice.pipeline.stores.redis.leases import Busy, Fenced, Lease
from thrice.pipeline.stores.redis.project import cold_projects
from thrice.producers.environment.masking import masked
from thrice.producers.events import BadEvent, Event, clean
from thrice.producers.events.codec import parse
from thrice.workers.context import Context
from thrice.workers.jobs.count import BATCHES, count

TURN_SECONDS = 3.0
"""How long a job keeps its streams. They are then shared out again among the live workers."""
LINGER_SECONDS = 0.3
"""How long a job waits for another event, which is cheaper than starting a new job for it."""
CLOCK_SKEW = 60
"""An event dated more than this many seconds ahead gets the present time."""
_WAKE_SECONDS = 5

log = structlog.get_logger()


class ParsedEvent(Struct, gc=False):
    entry: StreamEntry
    event: Event
    id_hashes: tuple[str, ...]
    """Hashes of the event's id and of its alias, if it has one."""


def drain(context: Context, lease: Lease) -> None:
    """Process batches from the lease's streams until they are empty or the job's turn is over."""
    streams = [STREAM_OF_LEASE[key] for key in lease.keys]
    deadline = time.monotonic() + TURN_SECONDS
    sizes: Future[dict[str, int]] | None = None
    with ThreadPoolExecutor(1) as ahead:
        while time.monotonic() < deadline and not context.stopping.is_set():
            counts = sizes.result() if sizes else None
            if not (entries := event_streams.read(context.redis, streams, LINGER_SECONDS, counts)):
                return
            # Under a backlog, Redis measures the next batch while this one is checked.
            is_long = len(entries) >= event_streams.ENTRIES_PER_STREAM
            sizes = (
                ahead.submit(event_streams.next_sizes, context.redis, streams, entries)
                if is_long
                else None
            )
            for result in take(context, lease, entries):
                _help_count(context, result)


def _help_count(context: Context, result: BatchResult) -> None:
    """Count here too if the count stage, which has only one job, is behind on the project."""
    if result.findings and context.project(result.project).uncounted_batches() >= BATCHES:
        try:
            count(context, result.project, patience=0)
        except (Busy, Fenced):
            pass  # another process is counting
        except Exception as error:  # the project stays due, so the count stage tries it again
            log.warning("counting failed", project=result.project, error=type(error).__name__)


def take(context: Context, lease: Lease, entries: list[StreamEntry]) -> list[BatchResult]:
    """Process and commit a batch.

    A batch that raises is halved until the entry at fault is alone, and that one becomes a dead
    letter. So one project's bad event does not hold up the others.
    """
    try:
        return _take(context, lease, entries)
    except (RedisError, Fenced):
        raise
    except Exception as error:
        if len(entries) == 1:
            log.exception("taking failed", stream=entries[0].stream, entry=entries[0].id)
            reason = f"it could not be stored ({type(error).__name__})"
            event_streams.commit(context.redis, lease, entries, [], [(entries[0], reason)])
            return []
    half = len(entries) // 2
    return take(context, lease, entries[:half]) + take(context, lease, entries[half:])


def _take(context: Context, lease: Lease, entries: list[StreamEntry]) -> list[BatchResult]:
    """Repeated ids are rare, so only the commit checks. The batch is then redone without them."""
    refused: list[tuple[StreamEntry, str]] = []
    projects = _check(entries, event_streams.default_project(context.redis), refused)
    _wake(context, list(projects))
    repeats: dict[str, set[str]] = defaultdict(set)
    while True:
        broken: list[tuple[StreamEntry, str]] = []
        results = []
        for project, events in projects.items():
            fresh, other_names = _drop_repeats(events, repeats[project])
            if fresh or other_names:
                results.append(result := _detect(context, project, fresh, broken))
                result.ids.extend(other_names)
                result.kept.extend(other_names)
        found = event_streams.commit(context.redis, lease, entries, results, refused + broken)
        if not found:
            if refused:
                log.warning("dead letters", count=len(refused), reason=refused[0][1])
            return results
        for project, id_hashes in found.items():
            repeats[project] |= id_hashes


def _check(
    entries: list[StreamEntry], default_project: str, refused: list[tuple[StreamEntry, str]]
) -> dict[str, list[ParsedEvent]]:
    """Parse entries and group them by project. Bad ones are added to `refused`."""
    projects, now = defaultdict(list), time.time()
    for entry in entries:
        try:
            event = event_in(entry, default_project)
        except BadEvent as error:
            refused.append((entry, str(error)))
            continue
        if event["time"] > now + CLOCK_SKEW:
            event["time"] = now
        id_hashes: tuple[str, ...] = (numeric_hash(event["id"]),)
        if alias := event.get("alias"):
            id_hashes += (numeric_hash(alias),)
        projects[event["project"]].append(ParsedEvent(entry, event, id_hashes))
    return projects


def event_in(entry: StreamEntry, default_project: str) -> Event:
    """An entry's event, cleaned and given an id and a project. Raises `BadEvent`."""
    if entry.data is None:
        raise BadEvent("the entry has no field named event")
    try:
        event = clean(parse(entry.data))
    except BadEvent:
        raise
    except Exception as error:
        raise BadEvent(f"it could not be read ({type(error).__name__})") from None
    if not event.get("id"):
        event["id"] = f"{entry.stream.rpartition(':')[2]}-{entry.id}"
    if "episode" in event and not event["episode"]:
        del event["episode"]
    event.setdefault("project", default_project)
    return event


def _wake(context: Context, projects: list[str]) -> None:
    """Have the keeper reload the event ids of cold projects. If it cannot, go on without them."""
    for project in cold_projects(context.redis, projects):
        with suppress(InvalidRequest, Unavailable):
            rpc.call(context.redis, "wake", {"project": project}, _WAKE_SECONDS)


def _drop_repeats(
    events: list[ParsedEvent], repeats: set[str]
) -> tuple[list[ParsedEvent], list[str]]:
    """The events that were not seen before, and the unseen ids or aliases of those that were.

    Those are remembered too, since another source may send the same event under that name alone.
    """
    seen, fresh = set(repeats), []
    other_names: list[str] = []
    for parsed in events:
        if seen.isdisjoint(parsed.id_hashes):
            fresh.append(parsed)
        else:
            other_names += set(parsed.id_hashes) - seen
        seen.update(parsed.id_hashes)
    return fresh, other_names


def _detect(
    context: Context, project: str, events: list[ParsedEvent], broken: list[tuple[StreamEntry, str]]
) -> BatchResult:
    """Run detection on one project's events. Entries on which it raises are added to `broken`."""
    episodes: dict[str, list[Event]] = defaultdict(list)
    settings = context.project(project).settings()
    for parsed in events:
        parsed.event = masked(parsed.event, settings.mask)
        episodes[parsed.event.get("episode", "")].append(parsed.event)
    states = event_streams.episode_states(context.redis, project, filter(None, episodes))
    result = BatchResult(project, len(events), [], [], states, [], chunk.chunks(episodes), [])
    for parsed in events:
        event, id_hashes = parsed.event, parsed.id_hashes
        episode = event.get("episode")
        try:
            findings = observe(
                states[episode] if episode else EpisodeState(), event, settings.detect
            )
        except Exception as error:
            log.exception("detection failed", project=project, episode=episode, id=event["id"])
            broken.append((parsed.entry, f"detection failed on it ({type(error).__name__})"))
            continue
        result.ids.extend(id_hashes)
        result.findings.extend(findings)
        # Keep the ids of failures and users' messages for good, so that importing the same history
        # again does not count them twice.
        if event.get("role") == "user" or (findings and Record in map(type, findings)):
            result.kept.extend(id_hashes)
    result.due.extend(["count"] * bool(result.findings) + ["archive"] * bool(result.chunks))
    return result
