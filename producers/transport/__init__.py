"""The two ways to reach a stack from an agent's side: HTTP and Redis."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from thrice.producers.environment import paths
from thrice.producers.events import Event, clean_text

MAX_BACKLOG = 200_000
"""How many events may wait in Redis, unless `THRICE_MAX_BACKLOG` says."""


class Unreachable(Exception):
    """The stack cannot be used now. The message says why and holds no password."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Link(Protocol):
    """A connection to a stack."""

    def send(self, events: list[Event]) -> None:
        """Hand over clean events that have ids, in order, or raise `Unreachable`."""

    def call(self, operation: str, args: Mapping[str, Any]) -> Any:
        """Run an operation and return its result, or raise `Unreachable`."""


def address(url: str | None = None) -> str:
    return url or paths.service_url() or paths.redis_url()


def connect(url: str | None = None, token: str | None = None, timeout: float = 2.0) -> Link:
    """A link to `url`, else to the stack that the environment names. Nothing is opened yet."""
    url = address(url)
    if url.startswith(("http://", "https://")):
        from thrice.producers.transport.http import HttpLink

        return HttpLink(url, token or os.environ.get("THRICE_TOKEN"), timeout)
    if url.startswith(("redis://", "rediss://", "redis+sentinel://", "unix://")):
        from thrice.producers.transport.redis import RedisLink

        return RedisLink(url, timeout)
    raise ValueError(
        "thrice's address must start with http://, https://, redis://, rediss://, "
        "redis+sentinel:// or unix://"
    )


def redacted_arguments(
    args: Mapping[str, object], names: Sequence[str] = ("project", "episode")
) -> dict[str, Any]:
    """An operation's arguments without those that are None, and text redacted except in `names`."""
    return {
        key: clean_text(value) if isinstance(value, str) and key not in names else value
        for key, value in args.items()
        if value is not None
    }
