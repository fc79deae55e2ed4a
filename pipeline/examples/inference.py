"""Successes that nobody stated: a check passed after the last edit, and the work was then taken."""

import re
from collections.abc import Iterable, Iterator

from thrice.pipeline.detection.corrections.objection import objection
from thrice.pipeline.detection.corrections.typed import typed
from thrice.pipeline.detection.fast_path import is_successful_read
from thrice.pipeline.detection.outcome import outcome_of
from thrice.pipeline.examples.trajectory import MAX_GOAL, Step, Trajectory
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import INLINE, Call, call_of
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.programs import NESTED
from thrice.pipeline.parsing.shell import Command
from thrice.pipeline.requests.clauses import clauses
from thrice.pipeline.requests.turns import is_typed
from thrice.pipeline.text.words import terms
from thrice.producers.events import Event, cut

MAX_STEPS = 30
MAX_ACTION = 300
_GOAL_TERMS = 4
_MAX_GOALS = 3
_ACCEPTS = re.compile(
    r"(?i)\W*(?:(?:ok(?:ay)?|yes|yep),? )?(?:thanks|thank you|perfect|great|nice|awesome|lgtm"
    r"|merged"
    r"|ship it|(?:(?:it|that|this|all) )?(?:now )?(?:works|worked|looks (?:good|great)))\b"
    r"(?![^.!]{0,80}\b(?:but|except|however|not)\b)"
)
_BUILDS = re.compile(r"build\b|compile\b")
_SCRATCH = ("/tmp/", "/.claude/", "/.codex/")


def inferred(events: Iterable[Event], overrides: Overrides) -> Iterator[Trajectory]:
    """In order. More events never change one that was found."""
    task, events = _Task(), list(events)
    if not any(is_typed(each) or "commit" in str(each.get("input")) for each in events):
        return
    for event in events:
        if task.is_concluded_by(event, overrides):
            if task.goals:
                yield task.finish(event)
            task = _Task()
            if event["kind"] == "message":
                task.is_concluded_by(event, overrides)


def accepts(text: str) -> bool:
    """Whether a person says that the work is good."""
    return _ACCEPTS.match(text) is not None and objection(text).weight < 2


class _Task:
    def __init__(self) -> None:
        self.goals: list[str] = []
        self._steps: list[Step] = []
        self._started = 0.0
        self._files: set[str] = set()
        self._checks: dict[str, bool] = {}
        """Whether each check passed when it was last run, since the last edit."""

    def is_concluded_by(self, event: Event, overrides: Overrides) -> bool:
        self._started = self._started or event["time"]
        if event["kind"] == "task":
            self._hear(event["goal"])
        elif is_typed(event):
            text = typed(event["text"])
            if self._is_green and accepts(text):
                return True
            self._hear(text)
        elif event["kind"] == "step" and not is_successful_read(event):
            return self._take_step(event, call_of(event), overrides)
        return False

    def finish(self, last: Event) -> Trajectory:
        steps, half = self._steps, MAX_STEPS // 2
        return Trajectory(
            goal=cut("\n".join(self.goals), MAX_GOAL),
            agent=last.get("agent", ""),
            started=self._started,
            steps=steps if len(steps) <= MAX_STEPS else steps[:half] + steps[-half:],
            length=len(steps),
            cut=len(steps) > MAX_STEPS,
            success=True,
            inferred=True,
        )

    @property
    def _is_green(self) -> bool:
        return bool(self._files and self._checks) and all(self._checks.values())

    def _hear(self, text: str) -> None:
        """The goal is what was asked just before the first edit, and what was added to it."""
        asks = any(each.kind != "permission" for each in clauses(text[:1000]))
        if asks and len(terms(text)) >= _GOAL_TERMS and text not in self.goals:
            earlier = self.goals[: _MAX_GOALS - 1] if self._files else self.goals[-1:]
            self.goals = [*earlier, text]

    def _take_step(self, event: Event, call: Call, overrides: Overrides) -> bool:
        """Looks and failed calls are left out, and each file's edits are one step."""
        outcome = outcome_of(event, call, overrides)
        worked = outcome == "succeeded"
        if outcome in ("void", "refused") or call.only_reads:
            return False
        for write in call.writes() if worked or call.kind == "shell" else ():
            name = call.path or write.name
            if (write.name != INLINE or write.patches) and not any(s in name for s in _SCRATCH):
                self._checks.clear()
                if name not in self._files:
                    self._files.add(name)
                    self._add(f"{call.tool if call.path else 'edit'} {name}")
        jobs = [job_of(each).name for each in call.commands if _is_check(each)]
        if outcome != "unknown":
            self._checks |= dict.fromkeys(jobs, worked)
        if worked and call.kind == "shell" and not call.writes():
            self._add(call.text)
        commits = any(job_of(each).name == "git commit" for each in call.commands)
        if commits and worked and not self._is_green:
            self.goals, self._steps, self._files = [], [], set()  # that task is over, unproven
        return commits and worked and self._is_green

    def _add(self, action: str) -> None:
        action = cut(action, MAX_ACTION)
        self._steps = [step for step in self._steps[-500:] if step.action != action]
        self._steps.append(Step("", "", action))


def _is_check(command: Command) -> bool:
    job = job_of(command)
    is_run = command.role == "run" and not (command.only_lists or command.asks_version)
    judges = job.purpose in ("test", "check") or _BUILDS.search(job.name) is not None
    return is_run and judges and job.program not in (*NESTED, "git")
