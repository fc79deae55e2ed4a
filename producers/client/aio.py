"""The client for asyncio."""

import asyncio
from types import TracebackType
from typing import Self

from thrice.producers.client.base import FLUSH_SECONDS, BaseClient, Found
from thrice.producers.client.episode import BaseEpisode


class AsyncClient(BaseClient):
    """`Client` for coroutines. Publishing never waits, so it alone is not awaited."""

    def episode(
        self,
        goal: str,
        *,
        id: str | None = None,
        plan: str | None = None,
        observation: str | None = None,
        task: str | None = None,
    ) -> "AsyncEpisode":
        """Start a run. `task` is a stable id shared by repeated attempts."""
        return AsyncEpisode(
            self, goal, id, {"plan": plan, "observation": observation, "task": task}
        )

    async def guard(
        self,
        task: str | None = None,
        *,
        action: str | None = None,
        error: str | None = None,
        episode: str | None = None,
    ) -> Found:
        """What applies to a task, a command about to run or an error just seen, best first."""
        return await asyncio.to_thread(
            self._ask, "guard", episode, task=task, action=action, error=error
        )

    async def examples(
        self,
        goal: str,
        *,
        plan: str | None = None,
        observation: str | None = None,
        reasoning: str | None = None,
        k: int | None = None,
        episode: str | None = None,
    ) -> Found:
        """Past successes. Naming `episode` credits them with that episode's outcome."""
        keys = {"goal": goal, "plan": plan, "observation": observation, "reasoning": reasoning}
        return await asyncio.to_thread(self._ask, "examples", episode, k=k, **keys)

    async def flush(self, timeout: float = FLUSH_SECONDS) -> bool:
        """Wait for what was published to leave. True if the stack has it; if not, it is kept."""
        return await asyncio.to_thread(self._flush, timeout)

    async def close(self) -> None:
        """Flush and stop the sending thread. A later `publish` starts it again."""
        await asyncio.to_thread(self._close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncEpisode(BaseEpisode):
    """A run. Leaving its block with no outcome reports false after an exception, else unknown."""

    def __init__(
        self, client: AsyncClient, goal: str, id: str | None, details: dict[str, str | None]
    ) -> None:
        super().__init__(client.publish, goal, id, details)
        self._client = client

    async def guard(
        self, task: str | None = None, *, action: str | None = None, error: str | None = None
    ) -> Found:
        """Guardrails for what is given, or with no argument for this episode's goal."""
        if task is None and action is None and error is None:
            task = self.goal
        return await self._client.guard(task, action=action, error=error, episode=self.id)

    async def examples(
        self,
        *,
        plan: str | None = None,
        observation: str | None = None,
        reasoning: str | None = None,
        k: int | None = None,
    ) -> Found:
        """Past successes at goals like this episode's."""
        return await self._client.examples(
            self.goal,
            plan=plan or self.plan,
            observation=observation,
            reasoning=reasoning,
            k=k,
            episode=self.id,
        )

    async def __aenter__(self) -> Self:
        self._enter()
        return self

    async def __aexit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._leave(error)
