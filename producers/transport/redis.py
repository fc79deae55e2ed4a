"""A stack's Redis: events go on the streams, and calls of operations to the keeper."""

import logging
import os
from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from typing import Any

import orjson
from redis import RedisError

from thrice.producers.environment.masking import (
    LOOKUP_FIELDS,
    LOOKUPS,
    TEXT_FIELDS,
    E,
    masked_as_set,
)
from thrice.producers.events import BadEvent, Event
from thrice.producers.events.codec import STREAMS, encode
from thrice.producers.redact.personal import KINDS
from thrice.producers.transport import MAX_BACKLOG, Unreachable, rpc
from thrice.producers.transport.failover import open_redis

FULL = "thrice:full"
SETTINGS = "thrice:project:{}:settings"

_log = logging.getLogger("thrice")


class RedisLink:
    def __init__(self, url: str, timeout: float) -> None:
        self._timeout = timeout
        self._max_backlog = int(os.environ.get("THRICE_MAX_BACKLOG") or MAX_BACKLOG)
        # Longer than BLPOP's time-out, which Redis checks only ten times a second.
        self._redis = open_redis(url, socket_timeout=timeout + 0.2, socket_connect_timeout=timeout)

    def send(self, events: list[Event]) -> None:
        try:
            pipe = self._redis.pipeline(transaction=False)
            for stream in STREAMS:
                pipe.xlen(stream)
            *lengths, full = pipe.get(FULL).execute()
            if full:
                raise Unreachable(full.decode(), retry_after=1)
            if (backlog := sum(lengths)) >= self._max_backlog:
                raise Unreachable(f"{backlog} events already wait in Redis")
            for event in self._masked(events, TEXT_FIELDS):
                try:
                    stream, entry = encode(event)
                except BadEvent as error:
                    _log.warning("thrice: an event was refused: %s", error)
                else:
                    pipe.xadd(stream, {"event": entry})
            pipe.execute()
        except RedisError as error:
            raise _unreachable(error) from None

    def call(self, operation: str, args: Mapping[str, Any]) -> Any:
        try:
            if operation in LOOKUPS:
                [args] = self._masked([args], LOOKUP_FIELDS)
            reply = rpc.call(self._redis, operation, args, self._timeout)
        except RedisError as error:
            raise _unreachable(error) from None
        if "error" in reply:
            raise Unreachable(reply["error"])
        return reply["result"]

    def _masked(self, items: list[E], fields: Collection[str]) -> Iterator[E]:
        kinds = cache(self._kinds)
        for item in items:
            yield masked_as_set(item, partial(kinds, item.get("project", "")), fields)

    def _kinds(self, project: str) -> Collection[str]:
        stored: Any = self._redis.get(SETTINGS.format(project))
        kinds: Collection[str] = orjson.loads(stored).get("mask", KINDS) if stored else KINDS
        return kinds


def reason_of(error: Exception) -> str:
    """The message alone: an error in a pipeline quotes the command, and with it the event."""
    return str(error).rpartition("caused error: ")[2]


def _unreachable(error: RedisError) -> Unreachable:
    return Unreachable(f"Redis: {reason_of(error)}")
