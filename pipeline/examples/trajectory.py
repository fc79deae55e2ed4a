"""A trajectory is one attempt at a task. An episode's events hold one or several."""

import json
from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct

from thrice.pipeline.detection.outcome import failure_text
from thrice.pipeline.parsing.calls import call_of
from thrice.producers.events import BARE_TOOL, Event, cut

MAX_STEPS = 100
MAX_GOAL = 5000
MAX_ACTION = 2000
MAX_STATE = 1000
"""The longest observation or reasoning, in characters."""


class Step(Struct, frozen=True):
    observation: str
    """What the agent saw before it acted: the output of the step before."""
    reasoning: str
    action: str


class Trajectory(Struct, omit_defaults=True, kw_only=True):
    goal: str = ""
    plan: str = ""
    observation: str = ""
    task: str = ""
    """Shared by attempts at the same task. Empty if this is the only one."""
    agent: str = ""
    seed: bool = False
    started: float = 0.0
    steps: list[Step] = []
    length: int = 0
    """How many steps were taken. Those past the limit are dropped from the middle."""
    cut: bool = False
    success: bool | None = None
    inferred: bool = False
    """Nobody stated its outcome; see `inference`."""


def trajectories(events: Iterable[Event]) -> Iterator[Trajectory]:
    """An episode's trajectories, in order.

    Later events never change a trajectory's position, nor one that has an outcome.
    """
    draft = None
    for event in events:
        if draft and event["kind"] == "task" and draft.is_over_at(event):
            yield draft.finish()
            draft = None
        draft = draft or _TrajectoryBuilder(event)
        draft.take(event)
    if draft:
        yield draft.finish()


class _TrajectoryBuilder:
    def __init__(self, first: Event) -> None:
        self._made = Trajectory(agent=first.get("agent", ""), started=first["time"])
        self._goal = ""
        self._ended = False
        self._seen = ""
        self._head: list[tuple[str, Event]] = []
        self._tail: deque[tuple[str, Event]] = deque(maxlen=MAX_STEPS // 2)

    def is_over_at(self, task: Event) -> bool:
        """Whether the task starts a new trajectory. The same goal before an outcome does not."""
        return self._ended or self._goal not in ("", task["goal"])

    def take(self, event: Event) -> None:
        made, kind = self._made, event["kind"]
        if made.success is not None:
            return
        if kind == "task":
            self._take_task(event)
        elif kind == "step":
            kept = self._head if len(self._head) < MAX_STEPS // 2 else self._tail
            kept.append((self._seen, event))
            self._seen = failure_text(event).lstrip("\n")
            made.length += 1
        elif kind == "outcome":
            self._ended, made.success = True, event["success"]
        elif kind == "message" and event["role"] != "assistant" and not made.goal:
            made.goal = self._fit(event["text"].strip(), MAX_GOAL)

    def finish(self) -> Trajectory:
        made = self._made
        made.cut |= made.length > MAX_STEPS
        if made.success:
            made.steps = [self._step(seen, event) for seen, event in (*self._head, *self._tail)]
        return made

    def _take_task(self, event: Event) -> None:
        made = self._made
        self._goal = event["goal"]
        made.goal = self._fit(self._goal, MAX_GOAL)
        made.plan = self._fit(event.get("plan", "").strip(), MAX_GOAL) or made.plan
        made.task = event.get("task") or made.task
        made.seed = event.get("seed", made.seed)
        if not made.length and event.get("observation"):
            self._seen = event["observation"]
            made.observation = self._fit(self._seen, MAX_STATE)

    def _step(self, seen: str, event: Event) -> Step:
        reasoning = self._fit(event.get("reasoning", ""), MAX_STATE)
        return Step(self._fit(seen, MAX_STATE), reasoning, self._fit(_action(event), MAX_ACTION))

    def _fit(self, text: str, limit: int) -> str:
        self._made.cut |= len(text) > limit
        return cut(text, limit)


def _action(step: Event) -> str:
    """The step as text: a command or a query as it is, any other call with its tool's name."""
    tool, given = step["tool"], step["input"]
    if tool == BARE_TOOL and isinstance(given, str):
        return given
    call = call_of(step)
    if call.text and (isinstance(given, str) or call.kind != "http"):
        return call.text
    shown = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
    return f"{tool} {shown}".strip()
