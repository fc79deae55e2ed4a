"""What the adapters share: a framework's nested runs, each of which belongs to one turn."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from thrice.producers.client.episode import OPEN
from thrice.producers.client.sync import Client
from thrice.producers.events import harness_text
from thrice.producers.readers.dialogue import TracedRequest
from thrice.producers.readers.reader import Json
from thrice.producers.readers.results import judged


class _Run(NamedTuple):
    turn: TracedRequest
    in_block: bool  # of `client.episode`, which states the goal and the outcome itself
    in_tool: bool  # where a model's "user" is a program


class Observer:
    """Follows runs by their ids. A run is forgotten when it ends."""

    def __init__(self, client: Client | None, user_role: str | None, agent: str) -> None:
        self._role = harness_text.user_role(user_role)
        self._client = client or Client()
        self._agent = agent
        self._runs: dict[str, _Run] = {}

    def start(
        self, id: str, parent: str | None, *, conversation: object = None, is_tool: bool = False
    ) -> None:
        if outer := self._runs.get(parent or ""):
            self._runs[id] = outer._replace(in_tool=outer.in_tool or is_tool)
            return
        block = OPEN.get()
        episode = block.id if block else conversation or os.environ.get("THRICE_EPISODE")
        turn = TracedRequest(id, str(episode or id), self._agent, self._role)
        self._runs[id] = _Run(turn, block is not None, is_tool)

    def prompt(self, id: str, history: list[tuple[object, str]]) -> None:
        if (run := self._runs.get(id)) and not run.in_tool:
            self._publish(run, run.turn.read_history(history))

    def answer(self, id: str, text: str) -> None:
        if (run := self._runs.get(id)) and not run.in_tool:
            self._publish(run, run.turn.answer(text))

    def step(self, id: str, tool: str, arguments: object, output: str, error: str | None) -> None:
        if not (run := self._runs.get(id)):
            return
        if error and harness_text.never_ran(error):
            self._publish(run, run.turn.unrun(id, error))
            return
        # Many tools return their errors as text, which a framework takes for success.
        result = {"error": error} if error else judged(tool, arguments, output)
        self._publish(run, [run.turn.step(id, tool, arguments, result)])

    def end(self, id: str, *, failed: bool = False) -> None:
        """End a run. The outcome is false or unknown, since returning does not show success."""
        run = self._runs.pop(id, None)
        if run and run.turn.id == id and run.turn.began:
            outcome = run.turn.event("outcome", f"{id}:end", success=False if failed else None)
            self._publish(run, [outcome])

    def flush(self) -> None:
        self._client.flush()

    def _publish(self, run: _Run, events: Iterable[Json]) -> None:
        for event in events:
            if not (run.in_block and event["kind"] in ("task", "outcome")):
                self._client.publish(event)
