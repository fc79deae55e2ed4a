"""One run of an agent, as the events that it publishes."""

import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

Publish = Callable[[Mapping[str, Any]], None]

OPEN: ContextVar["BaseEpisode | None"] = ContextVar("thrice_episode", default=None)
"""The episode whose `with` block this thread or task is in."""


class BaseEpisode:
    def __init__(
        self, publish: Publish, goal: str, id: str | None, details: Mapping[str, str | None]
    ) -> None:
        self.id = id or os.urandom(12).hex()
        self.goal = goal
        self.plan = details.get("plan")
        self._publish = publish
        self._ended = False
        self._outer: BaseEpisode | None = None
        self.publish({"kind": "task", "goal": goal, **details})

    def publish(self, event: Mapping[str, Any]) -> None:
        """Publish any event as part of this episode."""
        self._publish({**event, "episode": self.id} if isinstance(event, Mapping) else event)

    def step(
        self,
        tool: str,
        input: object = "",
        output: object = "",
        *,
        exit_code: int | None = None,
        status: int | None = None,
        error: str | bool | BaseException | None = None,
        reasoning: str | None = None,
    ) -> None:
        """A tool call and its result. `status` is an HTTP status."""
        call = {"kind": "step", "tool": tool, "input": input, "reasoning": reasoning}
        result = {"output": output, "exit_code": exit_code, "status": status, "error": error}
        self.publish(call | result)

    def message(self, role: str, text: str, *, refusal: bool | None = None) -> None:
        """Words of a `user` (who may set rules), a `customer` (who may not) or the `assistant`."""
        self.publish({"kind": "message", "role": role, "text": text, "refusal": refusal})

    def failure(
        self,
        type: str,
        cause: str,
        *,
        title: str | None = None,
        situation: str | None = None,
        lesson: str | None = None,
    ) -> None:
        """The agent's own report: ERROR, CORRECTION, RETRY_EXCEEDED or MISUNDERSTAND."""
        details = {"title": title, "situation": situation, "lesson": lesson}
        self.publish({"kind": "failure", "type": type, "cause": cause, **details})

    def outcome(self, success: bool | None) -> None:
        """How it ended. Only true makes an example; None can be replaced later."""
        self._ended = True
        self.publish({"kind": "outcome", "success": success})

    def _enter(self) -> None:
        self._outer = OPEN.get()
        OPEN.set(self)

    def _leave(self, error: BaseException | None) -> None:
        OPEN.set(self._outer)
        # Only an exception counts as failure. A normal exit or an interrupt leaves it unknown.
        if not self._ended:
            self.outcome(False if isinstance(error, Exception) else None)
