"""Calls between the stack's own processes: the serving side of `transport.rpc`, and its errors."""

import math
from typing import Any

import orjson
from msgspec import DecodeError, json

from thrice.pipeline.model.errors import InvalidRequest, Outdated, Unavailable
from thrice.pipeline.stores.redis import event_streams, keys
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.leases import LEASE_SECONDS, RENEW_SECONDS
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.environment.masking import LOOKUP_FIELDS, LOOKUPS
from thrice.producers.transport import rpc
from thrice.producers.transport.rpc import Reply, Request

_WORKER_SECONDS = 5
_REPLY_SECONDS = 60
# Redis hands requests to a blocked keeper even if that process is frozen. So its wait must end
# before its lease can pass to another keeper.
_TAKE_SECONDS = LEASE_SECONDS - RENEW_SECONDS - 0.5


def call(redis: Redis, operation: str, args: dict[str, Any], seconds: float) -> Any:
    """Run an operation in the keeper and return its result, or raise the error that it raised."""
    if operation in LOOKUPS:
        project = args.get("project") or event_streams.default_project(redis)
        args = ProjectStore(redis, str(project)).masked(args, LOOKUP_FIELDS)
    return _result(rpc.call(redis, operation, _encoded(args), seconds))


def call_worker(redis: Redis, args: dict[str, Any]) -> Any:
    """Have whichever worker is free embed some patterns."""
    return _result(rpc.call(redis, "embed", _encoded(args), _WORKER_SECONDS, keys.EMBEDDING))


def _encoded(args: dict[str, Any]) -> orjson.Fragment:
    """Arguments may hold structs, which only msgspec can encode."""
    return orjson.Fragment(json.encode(args))


def _result(reply: Reply) -> Any:
    if reply.get("outdated"):
        raise Outdated(reply["error"])
    if "error" in reply:
        raise (InvalidRequest if reply.get("refused") else Unavailable)(reply["error"])
    return reply["result"]


def take(redis: Redis, queue: str = keys.KEEPER_QUEUE) -> Request | None:
    """The next request, or None if none comes soon or its caller has stopped waiting."""
    with redis.pipeline(transaction=False) as reads:
        popped, clock = reads.blpop([queue], _TAKE_SECONDS).time().execute()
    try:
        request = json.decode(popped[1], type=Request) if popped else None
    except DecodeError:
        return None
    return request if request and rpc.seconds_of(clock) < request.get("expires", math.inf) else None


def reply(redis: Redis, request: Request, result: object) -> None:
    """Send the caller a result, or an exception as an error."""
    sent = Reply(result=result)
    if isinstance(result, Exception):
        refused, outdated = isinstance(result, InvalidRequest), isinstance(result, Outdated)
        sent = Reply(error=str(result), refused=refused, outdated=outdated)
    with redis.pipeline() as writes:
        writes.rpush(request["answer"], json.encode(sent))
        writes.expire(request["answer"], _REPLY_SECONDS).execute()
