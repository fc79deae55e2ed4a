"""Calling an operation in the keeper, through Redis, from any process."""

import os
import time
from typing import Any

from msgspec import DecodeError, Struct, json

from thrice.pipeline.model.errors import Refused, Unavailable
from thrice.pipeline.stores import keys
from thrice.pipeline.stores.connection import Redis

_BLOCK_SECONDS = 5


class Question(Struct):
    operation: str
    args: dict[str, Any]
    answer: str
    """The key of the list that the asker waits on."""
    deadline: float


def ask(redis: Redis, operation: str, args: dict[str, Any], seconds: float) -> Any:
    keeper = redis.get(keys.KEEPER)
    if not keeper:
        raise Unavailable("no keeper is running; start one with `thrice keeper` or `thrice up`")
    question = Question(operation, args, keys.answer(os.urandom(12).hex()), time.time() + seconds)
    redis.rpush(keys.QUESTIONS, json.encode(question))
    while not (popped := redis.blpop([question.answer], min(seconds, _BLOCK_SECONDS))):
        if time.time() >= question.deadline:
            raise Unavailable(f"the keeper did not answer in {seconds:g} s")
        if redis.get(keys.KEEPER) != keeper:
            raise Unavailable("the keeper stopped before it answered")
    reply = json.decode(popped[1])
    if "error" in reply:
        raise (Refused if reply["refused"] else Unavailable)(reply["error"])
    return reply["result"]


def take(redis: Redis) -> Question | None:
    """The next question whose asker still waits, if one comes soon."""
    popped = redis.blpop([keys.QUESTIONS], _BLOCK_SECONDS)
    try:
        question = json.decode(popped[1], type=Question) if popped else None
    except DecodeError:
        return None
    # The asker's clock may be behind this machine's.
    return question if question and time.time() < question.deadline + _BLOCK_SECONDS else None


def answer(redis: Redis, question: Question, result: object) -> None:
    """Send the result, or the error that stands in its place."""
    reply: dict[str, object] = {"result": result}
    if isinstance(result, Exception):
        reply = {"error": str(result), "refused": isinstance(result, Refused)}
    with redis.pipeline() as writes:
        writes.rpush(question.answer, json.encode(reply)).expire(question.answer, 60).execute()
