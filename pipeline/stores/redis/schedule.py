"""Which stage has work for which project.

Work is enqueued in the same commit that creates it, and completed only after it is done, so a
killed job loses nothing. Each enqueueing gets a ticket, a rising number, by which `wait` tells the
work that it waits for from what came later.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from thrice.pipeline.stores.redis import keys, lua
from thrice.pipeline.stores.redis.client import Pipeline, Redis


def enqueue(redis: Redis | Pipeline, project: str, *stages: str) -> None:
    """Give stages work for a project, and notify their jobs or else the dispatchers."""
    names = [
        key(stage) for stage in stages for key in (keys.due, keys.stage_lease, keys.notifications)
    ]
    lua.run(redis, "enqueue", [keys.TICKET, keys.WAKE, *names], [project])


def await_work(redis: Redis, stage: str, seconds: float) -> bool:
    """Wait for a notification, and return whether one came. For the stage's holder only."""
    return bool(redis.blpop([keys.notifications(stage)], seconds))


def notify(redis: Redis, stages: Sequence[str]) -> None:
    """End the `await_work` of these stages' jobs."""
    with redis.pipeline() as writes:
        for stage in stages:
            writes.rpush(keys.notifications(stage), "").expire(keys.notifications(stage), 2)
        writes.execute()


def due(redis: Redis, stage: str) -> dict[str, int]:
    """Each project that has work, with its ticket."""
    return _tickets(redis.hgetall(keys.due(stage)))


def pending(redis: Redis, stages: Sequence[str]) -> list[tuple[str, str]]:
    """Each stage and project with work, read atomically, since stages hand work to each other."""
    with redis.pipeline() as reads:
        for stage in stages:
            reads.hkeys(keys.due(stage))
        found = zip(stages, reads.execute(), strict=True)
    return [(stage, project.decode()) for stage, projects in found for project in projects]


def due_counts(redis: Redis, stages: Iterable[str]) -> dict[str, int]:
    """How many projects have work for each stage."""
    return {stage: redis.hlen(keys.due(stage)) for stage in stages}


def is_due(redis: Redis, stage: str, project: str) -> bool:
    return bool(redis.hexists(keys.due(stage), project))


def done(redis: Redis, stage: str) -> dict[str, int]:
    """For each project, the last ticket whose work the stage has completed."""
    return _tickets(redis.hgetall(keys.done(stage)))


def drop_unchanged(writes: Pipeline, key: str, read: Mapping[str, bytes | int]) -> None:
    """Remove from a hash each field that still has the value that was read."""
    lua.run(writes, "drop_unchanged", [key], [part for pair in read.items() for part in pair])


def complete(redis: Redis, stage: str, project: str, ticket: int) -> None:
    """The work up to `ticket` is done. The project stays due if more has come since."""
    with redis.pipeline() as writes:
        drop_unchanged(writes, keys.due(stage), {project: ticket})
        writes.hset(keys.done(stage), project, ticket)
        writes.hdel(keys.PROBLEMS, f"{stage}/{project}")
        writes.execute()


def wake(redis: Redis) -> None:
    """Have the dispatchers look for work now."""
    redis.xadd(keys.WAKE, {"due": ""}, maxlen=1, approximate=False)


def note_problem(redis: Redis, stage: str, project: str, problem: str | None) -> None:
    """Record why a stage is stuck on a project, or with None that it no longer is."""
    if problem is None:
        redis.hdel(keys.PROBLEMS, f"{stage}/{project}")
    else:
        redis.hset(keys.PROBLEMS, f"{stage}/{project}", problem)


def problems(redis: Redis) -> dict[tuple[str, str], str]:
    """What is stuck, by stage and project."""
    found = {}
    for name, problem in redis.hgetall(keys.PROBLEMS).items():
        stage, _, project = name.decode().partition("/")
        found[stage, project] = problem.decode()
    return found


def clear_problems(redis: Redis) -> None:
    redis.delete(keys.PROBLEMS)


def begin_index_check(redis: Redis, seconds: int) -> None:
    """Say that the keeper may yet find Qdrant out of date and enqueue work, for up to `seconds`."""
    lua.insist(redis, "SET", keys.CHECKING, 1, "EX", seconds)


def end_index_check(redis: Redis) -> None:
    redis.delete(keys.CHECKING)


def is_checking_index(redis: Redis) -> bool:
    return bool(redis.exists(keys.CHECKING))


class Overview(NamedTuple):
    """What a dispatcher needs to know. Streams and stages are given by the keys of their leases."""

    last_wake: bytes
    waiting: set[str]
    """Those that have work."""
    held: set[str]
    """Those that a job holds or has reserved."""


def overview(redis: Redis, stages: Iterable[str]) -> Overview:
    stage_of_lease = {keys.stage_lease(stage): stage for stage in stages}
    leases = [*keys.STREAM_OF_LEASE, *stage_of_lease]
    with redis.pipeline(transaction=False) as reads:
        reads.xrevrange(keys.WAKE, count=1).mget(leases)
        for stream in keys.STREAM_OF_LEASE.values():
            reads.xlen(stream)
        for stage in stage_of_lease.values():
            reads.hlen(keys.due(stage))
        wakes, holders, *sizes = reads.execute()
    waiting = {key for key, size in zip(leases, sizes, strict=True) if size}
    held = {key for key, holder in zip(leases, holders, strict=True) if holder}
    return Overview(wakes[0][0] if wakes else b"0", waiting, held)


def await_wake(redis: Redis, last_wake: bytes, streams: Iterable[str], seconds: float) -> None:
    """Block until `wake` is called again, one of the streams has an entry, or the time is up."""
    watched = dict.fromkeys(streams, b"0") | {keys.WAKE: last_wake}
    redis.xread(watched, count=1, block=int(seconds * 1000))


def _tickets(stored: Mapping[bytes, bytes]) -> dict[str, int]:
    return {project.decode(): int(ticket) for project, ticket in stored.items()}
