"""Publishing, which never waits and so is the same for `Client` and `AsyncClient`."""

import os
import time
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar, overload

import orjson

from thrice.producers.client.outbox import Outbox
from thrice.producers.client.sender import Sender
from thrice.producers.client.tools import observed
from thrice.producers.environment.project import current_project
from thrice.producers.events import check_project, clean

P = ParamSpec("P")
R = TypeVar("R")
Found = list[dict[str, Any]]

FLUSH_SECONDS = 10.0
_SETTLE_SECONDS = 0.1


class BaseClient:
    def __init__(
        self,
        project: str | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        agent: str | None = None,
        timeout: float = 2.0,
        buffer_bytes: int = 16 * 2**20,
    ) -> None:
        """Nothing is opened here, and only a malformed `project` or `url` raises.

        `url` is a service (`http://`, `https://`) or Redis (`redis://`, `rediss://`, `unix://`); by
        default `THRICE_URL`, else `THRICE_REDIS_URL`, else the embedded stack.
        """
        self.project = current_project() if project is None else check_project(project)
        self._episode = os.environ.get("THRICE_EPISODE") or None
        self._defaults = {"project": self.project, "episode": self._episode, "agent": agent}
        self._sender = Sender(self.project, url, token, timeout)
        self._outbox = Outbox(self._sender, buffer_bytes)

    @property
    def lost(self) -> int:
        """How many events were malformed, or could be neither sent nor spooled."""
        return self._sender.lost

    def publish(self, event: Mapping[str, Any]) -> None:
        """Queue one event. Checking, redacting and sending happen on another thread."""
        try:
            whole = {**event}
            for name, value in self._defaults.items():
                if whole.get(name) is None:
                    whole[name] = value
            if whole.get("id") in (None, ""):
                whole["id"] = os.urandom(12).hex()
            if whole.get("time") is None:
                whole["time"] = time.time()
            self._outbox.put(_snapshot(whole))
        except Exception as error:
            self._sender.refuse(error)

    @overload
    def tool(self, function: Callable[P, R], /) -> Callable[P, R]: ...
    @overload
    def tool(self, /, *, name: str) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
    def tool(
        self, function: Callable[..., Any] | None = None, /, *, name: str | None = None
    ) -> Any:
        """Decorate a function or coroutine, so that each call is a step of the open episode."""
        if function is None:
            return lambda function: observed(function, name, self.publish)
        return observed(function, name, self.publish)

    def _flush(self, timeout: float) -> bool:
        deadline = time.monotonic() + timeout
        return self._outbox.flush(timeout) and self._sender.caught_up(deadline)

    def _close(self) -> None:
        self._flush(FLUSH_SECONDS)
        self._outbox.close(0)

    def _ask(self, operation: str, episode: str | None, **args: object) -> Found:
        # Send queued steps first, so that the lookup can take them into account.
        self._outbox.flush(_SETTLE_SECONDS)
        about = {"project": self.project, "episode": episode or self._episode}
        return self._sender.call(operation, about | args)


def _snapshot(event: dict[str, Any]) -> bytes:
    """The event as it is now: the agent may change its lists and dicts before they are sent."""
    try:
        return orjson.dumps(event, default=_plain, option=orjson.OPT_NON_STR_KEYS)
    except TypeError:  # a lone surrogate, a huge number or a cycle
        return orjson.dumps(clean(event))


def _plain(value: object) -> object:
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    return dict(value) if isinstance(value, Mapping) else str(value)
