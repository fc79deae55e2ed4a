"""Calling an operation in the keeper, through Redis, from any process."""

import math
import os
import time
from typing import Any

from msgspec import DecodeError, Struct, json

from thrice.pipeline.model.errors import Outdated, Refused, Unavailable
from thrice.pipeline.stores.redis import event_streams, keys
from thrice.pipeline.stores.redis.connection import Redis
from thrice.pipeline.stores.redis.leases import LEASE_SECONDS, RENEW_SECONDS
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.environment.masking import LOOKUP_FIELDS, LOOKUPS

_BLOCK_SECONDS = 5
# Redis goes on serving a frozen keeper's wait. It must end before the lease can pass to another.
_TAKE_SECONDS = LEASE_SECONDS - RENEW_SECONDS - 0.5


class Question(Struct):
    operation: str
    args: dict[str, Any]
    answer: str
    """The key of the list that the asker waits on."""
    deadline: float
    """By the asker's clock, which only a keeper of the first release goes by."""
    expires: float = math.inf
    """By Redis's clock."""


def call(redis: Redis, operation: str, args: dict[str, Any], seconds: float) -> Any:
    if not (keeper := redis.get(keys.KEEPER)):
        raise Unavailable("no keeper is running; start one with `thrice keeper` or `thrice up`")
    if operation in LOOKUPS:
        project = args.get("project") or event_streams.default_project(redis)
        args = ProjectStore(redis, str(project)).masked(args, LOOKUP_FIELDS)
    asked = _put(redis, keys.QUESTIONS, operation, args, seconds)
    deadline = time.monotonic() + seconds
    while not (popped := redis.blpop([asked], min(seconds, _BLOCK_SECONDS))):
        if time.monotonic() >= deadline:
            raise Unavailable(f"the keeper did not answer in {seconds:g} s")
        if redis.get(keys.KEEPER) != keeper:
            raise Unavailable("the keeper stopped before it answered")
    return _result(popped)


def call_worker(redis: Redis, args: dict[str, Any]) -> Any:
    """Have whichever worker is free embed some patterns."""
    asked = _put(redis, keys.EMBEDDING, "embed", args, _BLOCK_SECONDS)
    if not (popped := redis.blpop([asked], _BLOCK_SECONDS)):
        raise Unavailable("no worker answered")
    return _result(popped)


def _put(redis: Redis, queue: str, operation: str, args: dict[str, Any], seconds: float) -> str:
    answer, expires = keys.answer(os.urandom(12).hex()), _seconds(redis.time()) + seconds
    question = Question(operation, args, answer, expires, expires)
    with redis.pipeline(transaction=False) as writes:
        writes.rpush(queue, json.encode(question)).expire(queue, 3600).execute()
    return answer


def _seconds(clock: tuple[int, int]) -> float:
    return clock[0] + clock[1] / 1e6


def _result(popped: tuple[bytes, bytes]) -> Any:
    reply = json.decode(popped[1])
    if reply.get("outdated"):
        raise Outdated(reply["error"])
    if "error" in reply:
        raise (Refused if reply["refused"] else Unavailable)(reply["error"])
    return reply["result"]


def take(redis: Redis, queue: str = keys.QUESTIONS) -> Question | None:
    """The next question whose asker still waits, if one comes soon."""
    with redis.pipeline(transaction=False) as reads:
        popped, clock = reads.blpop([queue], _TAKE_SECONDS).time().execute()
    try:
        question = json.decode(popped[1], type=Question) if popped else None
    except DecodeError:
        return None
    return question if question and _seconds(clock) < question.expires else None


def reply(redis: Redis, question: Question, result: object) -> None:
    """Send the result, or the error that stands in its place."""
    reply: dict[str, object] = {"result": result}
    if isinstance(result, Exception):
        reply = {"error": str(result), "refused": isinstance(result, Refused)}
        reply["outdated"] = isinstance(result, Outdated)
    with redis.pipeline() as writes:
        writes.rpush(question.answer, json.encode(reply)).expire(question.answer, 60).execute()
