"""The client for ordinary code."""

from types import TracebackType
from typing import Self

from thrice.producers.client.base import FLUSH_SECONDS, BaseClient, Found
from thrice.producers.client.episode import BaseEpisode


class Client(BaseClient):
    """Publishes events and looks up guardrails and examples. Safe across threads and forks.

    While the stack is away, events go to the spool and lookups return an empty list.
    """

    def episode(
        self,
        goal: str,
        *,
        id: str | None = None,
        plan: str | None = None,
        observation: str | None = None,
        task: str | None = None,
    ) -> "Episode":
        """Start a run. `task` is a stable id shared by repeated attempts."""
        return Episode(self, goal, id, {"plan": plan, "observation": observation, "task": task})

    def guard(
        self,
        task: str | None = None,
        *,
        action: str | None = None,
        error: str | None = None,
        episode: str | None = None,
    ) -> Found:
        """What applies to a task, a command about to run or an error just seen, best first."""
        return self._ask("guard", episode, task=task, action=action, error=error)

    def examples(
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
        return self._ask("examples", episode, k=k, **keys)

    def flush(self, timeout: float = FLUSH_SECONDS) -> bool:
        """Wait for what was published to leave. True if the stack has it; if not, it is kept."""
        return self._flush(timeout)

    def close(self) -> None:
        """Flush and stop the sending thread. A later `publish` starts it again."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Episode(BaseEpisode):
    """A run. Leaving its block with no outcome reports false after an exception, else unknown."""

    def __init__(
        self, client: Client, goal: str, id: str | None, details: dict[str, str | None]
    ) -> None:
        super().__init__(client.publish, goal, id, details)
        self._client = client

    def guard(
        self, task: str | None = None, *, action: str | None = None, error: str | None = None
    ) -> Found:
        """Guardrails for what is given, or with no argument for this episode's goal."""
        if task is None and action is None and error is None:
            task = self.goal
        return self._client.guard(task, action=action, error=error, episode=self.id)

    def examples(
        self,
        *,
        plan: str | None = None,
        observation: str | None = None,
        reasoning: str | None = None,
        k: int | None = None,
    ) -> Found:
        """Past successes at goals like this episode's."""
        return self._client.examples(
            self.goal,
            plan=plan or self.plan,
            observation=observation,
            reasoning=reasoning,
            k=k,
            episode=self.id,
        )

    def __enter__(self) -> Self:
        self._enter()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._leave(error)
