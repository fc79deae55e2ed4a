"""The event streams: reading a batch, and the one commit that takes it off them."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import DecodeError, Struct, json, msgpack

from thrice.pipeline.model.chunk import Chunk
from thrice.pipeline.model.findings import Finding
from thrice.pipeline.observer import EpisodeState
from thrice.pipeline.stores.redis import keys, latency, lua, schedule
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.pipeline.stores.redis.leases import Fenced, Lease
from thrice.producers.events import clean_text
from thrice.producers.events.codec import as_text
from thrice.producers.redact.personal import mask

ENTRIES_PER_STREAM = 240
"""With their aliases, a batch's ids must stay under the 8,000 values that Lua can unpack."""
BATCH_BYTES = 8 * 2**20
MAX_IDS = 250_000
"""A project remembers at least this many of its latest event ids, and at most twice as many."""
MAX_EPISODES = 10_000
"""The same for episodes' states, which detection needs to relate an event to earlier ones."""
MAX_DEAD_LETTERS = 10_000
DEAD_LETTER_TEXT = 32_000

_EPISODE = msgpack.Decoder(EpisodeState)


class StreamEntry(Struct, gc=False):
    stream: str
    id: str
    data: bytes | None
    """The field `event`, if the entry has one."""


class BatchResult(NamedTuple):
    """What a batch of events yields for one project. Event ids are given as `numeric_hash`es."""

    project: str
    events: int
    ids: list[str]
    kept: list[str]
    """Those of `ids` that are to be remembered for good."""
    states: dict[str, EpisodeState]
    findings: list[Finding]
    chunks: list[Chunk]
    due: list[str]
    """The stages that it gives work."""


class _ProjectPlan(Struct):
    ids: list[str]
    kept: list[str]
    states: dict[str, int]
    batches: dict[str, int]
    seen: tuple[str, str]
    episodes: tuple[str, str]
    kept_prefix: str


class Plan(Struct):
    token: str
    projects: list[_ProjectPlan]
    commands: list[list[str]]
    max_ids: int
    max_episodes: int


def read(
    redis: Redis, streams: Sequence[str], seconds: float, counts: dict[str, int] | None = None
) -> list[StreamEntry]:
    """The oldest entries of each stream, waiting up to `seconds` for a first one.

    `counts` is the result of `next_sizes`, if the caller has it already.
    """
    if not (counts := counts or next_sizes(redis, streams)) and seconds >= 0.001:
        redis.xread(dict.fromkeys(streams, 0), count=1, block=int(seconds * 1000))
        counts = next_sizes(redis, streams)
    with redis.pipeline(transaction=False) as reads:
        # Named in bytes, the command skips redis-py's parser, which makes a dict of each entry.
        for stream in (wanted := [stream for stream in streams if stream in counts]):
            reads.execute_command(b"XRANGE", stream, "-", "+", "COUNT", counts[stream])
        return [
            StreamEntry(
                stream, id.decode(), fields[1] if fields[0] == b"event" else _event_in(fields)
            )
            for stream, entries in zip(wanted, reads.execute(), strict=True)
            for id, fields in entries
        ]


def next_sizes(
    redis: Redis, streams: Sequence[str], taken: Iterable[StreamEntry] = ()
) -> dict[str, int]:
    """How many entries of each stream make the batch that follows those `taken`."""
    order = random.sample(streams, len(streams))  # the first may use up the batch's bytes
    last = {entry.stream: entry.id for entry in taken}
    starts = [f"({last[stream]}" if stream in last else "-" for stream in order]
    return batch_sizes(redis, order, ENTRIES_PER_STREAM, starts)


def batch_sizes(
    redis: Redis, streams: Sequence[str], limit: int, starts: Sequence[str] = ()
) -> dict[str, int]:
    """How many entries to read of each stream that has any, for about `BATCH_BYTES` in all."""
    counts = lua.run(redis, "measure_batch", streams, [limit, BATCH_BYTES, *starts])
    return {stream: count for stream, count in zip(streams, counts, strict=True) if count}


def latest(redis: Redis, stream: str, limit: int) -> list[StreamEntry]:
    """A stream's newest entries, newest first, up to about `BATCH_BYTES`."""
    found: list[StreamEntry] = []
    end, size = "+", 0
    while size < BATCH_BYTES and len(found) < limit:
        if not (page := redis.xrevrange(stream, end, count=min(len(found) + 1, 16))):
            break
        found += (StreamEntry(stream, id.decode(), fields.get(b"event")) for id, fields in page)
        end = f"({found[-1].id}"
        size += sum(len(value) for _, fields in page for value in fields.values())
    return found


def largest(redis: Redis) -> str:
    """The event stream that takes the most memory."""
    return max(keys.EVENTS, key=lambda stream: redis.memory_usage(stream) or 0)


def add(redis: Redis, entries: Iterable[tuple[str, bytes]]) -> None:
    """Append encoded events, each given with its stream."""
    with redis.pipeline(transaction=False) as writes:
        for stream, data in entries:
            writes.xadd(stream, {"event": data})
        writes.execute()


def delete(redis: Redis, entries: Sequence[StreamEntry]) -> int:
    """Delete entries of one stream, and return how many were still there."""
    return redis.xdel(entries[0].stream, *(entry.id for entry in entries)) if entries else 0


def _event_in(fields: list[bytes]) -> bytes | None:
    return dict(zip(fields[::2], fields[1::2], strict=True)).get(b"event")


def episode_states(redis: Redis, project: str, episodes: Iterable[str]) -> dict[str, EpisodeState]:
    names = list(episodes)
    if not names:
        return {}
    with redis.pipeline() as reads:
        for generation in ProjectKeys(project).episodes:
            reads.hmget(generation, names)
        newer, older = reads.execute()
    return {name: _state(new or old) for name, new, old in zip(names, newer, older, strict=True)}


def _state(data: bytes | None) -> EpisodeState:
    """Decode an episode's state. An unreadable one starts afresh, which loses only context."""
    try:
        return _EPISODE.decode(data) if data else EpisodeState()
    except DecodeError:
        return EpisodeState()


def commit(
    redis: Redis,
    lease: Lease,
    entries: list[StreamEntry],
    results: list[BatchResult],
    refused: list[tuple[StreamEntry, str]],
) -> dict[str, set[str]]:
    """Store a batch's results and dead letters and trim its entries, all in one step.

    If any event id was seen before, nothing is stored, and those ids are returned by project.
    """
    values: list[bytes] = []
    results = [result for result in results if result.ids]

    def position(value: object) -> int:
        values.append(msgpack.encode(value))
        return len(values) + 1

    plan = Plan(lease.token, [], _bookkeeping(entries, results, refused), MAX_IDS, MAX_EPISODES)
    for result in results:
        at = ProjectKeys(result.project)
        batches = ((at.findings, result.findings), (at.chunks, result.chunks))
        plan.projects.append(
            _ProjectPlan(
                result.ids,
                result.kept,
                {episode: position(state) for episode, state in result.states.items()},
                {stream: position(batch) for stream, batch in batches if batch},
                at.seen,
                at.episodes,
                at.kept,
            )
        )
    with redis.pipeline() as writes:
        lua.run(writes, "commit_batch", lease.keys, [json.encode(plan), *values])
        for result in results:  # harmless if the script did nothing
            schedule.enqueue(writes, result.project, *result.due)
        repeats = writes.execute()[0]
    if repeats == b"fenced":
        raise Fenced
    return {
        result.project: {id_hash.decode() for id_hash in hashes}
        for result, hashes in zip(results, repeats, strict=False)
    }


def _bookkeeping(
    entries: list[StreamEntry], results: list[BatchResult], refused: list[tuple[StreamEntry, str]]
) -> list[list[str]]:
    """The commit's other commands: list projects, add dead letters, trim, raise counters."""
    commands = [["SADD", keys.PROJECTS, result.project] for result in results]
    for entry, reason in refused:
        text = mask(clean_text(as_text(entry.data or b""), DEAD_LETTER_TEXT))
        letter = ["stream", entry.stream, "entry", entry.id, "reason", reason, "event", text]
        commands.append(["XADD", keys.DEAD_LETTERS, "MAXLEN", str(MAX_DEAD_LETTERS), "*", *letter])
    for stream, last in {entry.stream: entry.id for entry in entries}.items():
        commands.append(["XTRIM", stream, "MINID", after(last)])
    taken = sum(result.events for result in results)
    totals = {
        "events": taken,
        "dead_letters": len(refused),
        "duplicates": max(0, len(entries) - taken - len(refused)),
        **latency.increments(min(entry.id for entry in entries), len(entries)),
    }
    return commands + [["HINCRBY", keys.COUNTERS, name, str(n)] for name, n in totals.items() if n]


def after(entry: str) -> str:
    """The smallest id that is later than an entry's."""
    milliseconds, _, sequence = entry.partition("-")
    return f"{milliseconds}-{int(sequence) + 1}"


def backlog(redis: Redis) -> int:
    """How many events wait to be read."""
    return int(lua.run(redis, "lengths", keys.EVENTS))


def newest(redis: Redis) -> dict[str, bytes]:
    """The id of the last entry of each stream that has any."""
    with redis.pipeline(transaction=False) as reads:
        for stream in keys.EVENTS:
            reads.xrevrange(stream, count=1)
        found = zip(keys.EVENTS, reads.execute(), strict=True)
        return {stream: entries[0][0] for stream, entries in found if entries}


def has_taken(redis: Redis, last: dict[str, bytes]) -> bool:
    """Whether all entries up to those that `newest` returned are gone."""
    return not any(redis.xrange(stream, max=entry, count=1) for stream, entry in last.items())


def default_project(redis: Redis) -> str:
    name: bytes = redis.get(keys.DEFAULT_PROJECT) or b"default"
    return name.decode()


def is_default_project(redis: Redis, project: str) -> bool:
    """Whether it was made the default by name, as `thrice up` does."""
    return redis.get(keys.DEFAULT_PROJECT) == project.encode()
