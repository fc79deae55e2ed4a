"""The protocol for calling an operation in another process through Redis, and its calling side.

The caller pushes a `Request` on a list and blocks on a list of its own, to which the keeper or a
worker pushes the `Reply`. Both are JSON, and processes of other releases read them too.
"""

import os
import time
from typing import Any, NotRequired, TypedDict

import orjson

KEEPER_QUEUE = "thrice:questions"
KEEPER_LEASE = "thrice:lease:keeper"
REPLY_PREFIX = "thrice:answer:"

_BLOCK_SECONDS = 5
_QUEUE_SECONDS = 3600


class Request(TypedDict):
    operation: str
    args: dict[str, Any]
    answer: str
    """The key of the list that the caller waits on."""
    deadline: float
    """The same as `expires`, for a keeper of the first release."""
    expires: NotRequired[float]
    """When the caller stops waiting, by Redis's clock, since the caller's own may be wrong."""


class Reply(TypedDict, total=False):
    """Has either `result` or `error`."""

    result: Any
    error: str
    refused: bool
    """The request was wrong, so repeating it will not help."""
    outdated: bool
    """What the request was about has changed since the caller read it."""


def call(redis: Any, operation: str, args: Any, seconds: float, queue: str = KEEPER_QUEUE) -> Reply:
    """Send a request and wait for its reply. If none comes, return an error reply that says why.

    `args` is anything that orjson encodes as an object. Errors of Redis are raised.
    """
    to_keeper = queue == KEEPER_QUEUE
    with redis.pipeline(transaction=False) as reads:
        keeper, clock = reads.get(KEEPER_LEASE).time().execute()
    if to_keeper and not keeper:
        return Reply(error="no keeper is running; start one with `thrice keeper` or `thrice up`")
    key, expires = REPLY_PREFIX + os.urandom(12).hex(), seconds_of(clock) + seconds
    request = Request(operation=operation, args=args, answer=key, deadline=expires, expires=expires)
    with redis.pipeline(transaction=False) as writes:
        writes.rpush(queue, orjson.dumps(request)).expire(queue, _QUEUE_SECONDS).execute()
    deadline, left = time.monotonic() + seconds, seconds
    while not (popped := redis.blpop([key], min(left, _BLOCK_SECONDS))):
        if (left := deadline - time.monotonic()) < 0.01:  # to BLPOP, a time-out of 0 means none
            who = "the keeper" if to_keeper else "a worker"
            return Reply(error=f"{who} did not answer in {seconds:g} s")
        if to_keeper and redis.get(KEEPER_LEASE) != keeper:
            return Reply(error="the keeper stopped before it answered")
    reply: Reply = orjson.loads(popped[1])
    return reply


def seconds_of(clock: tuple[int, int]) -> float:
    """The reply of Redis's TIME command, as seconds since the epoch."""
    return clock[0] + clock[1] / 1e6
