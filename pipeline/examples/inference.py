"""Infers success where no outcome was reported: a check passed after the last edit, and the work
was then committed or accepted.
"""

import re
from collections.abc import Iterable, Iterator

from thrice.pipeline.detection.corrections.objection import parse_objection
from thrice.pipeline.detection.corrections.user_text import user_text
from thrice.pipeline.detection.fast_path import is_successful_read
from thrice.pipeline.detection.outcome import outcome_of
from thrice.pipeline.examples.trajectory import MAX_GOAL, Step, Trajectory
from thrice.pipeline.fixes.same_job import operands
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import INLINE, Call, call_of, is_path, is_scratch
from thrice.pipeline.parsing.jobs import Job, job_of
from thrice.pipeline.parsing.programs import NESTED
from thrice.pipeline.parsing.shell import Command, basename
from thrice.pipeline.requests.clauses import clauses
from thrice.pipeline.requests.turns import is_user_message
from thrice.pipeline.text.concepts import concepts
from thrice.pipeline.text.permission import is_permission
from thrice.pipeline.text.words import terms
from thrice.producers.events import Event, cut

MAX_STEPS = 30
MAX_ACTION = 300
_GOAL_TERMS = 4
_MAX_GOALS = 12
_ACCEPTS = re.compile(
    r"(?i)\W*(?:(?:ok(?:ay)?|yes|yep),? )?(?:thanks|thank you|perfect|great|nice|awesome|lgtm"
    r"|merged|ship it|(?:(?:it|that|this|all) )?(?:now )?(?:works|worked|looks (?:good|great)))\b"
    r"|.{0,12}(?:[沒没][問问][題题]|可以了|[謝谢][謝谢]|動きました|ありがとう)"
)
_RESERVES = re.compile(
    r"(?i)\b(?:but|except|however|though|not|still|only|try|broke\w*|crash\w*|fail\w*|errors?"
    r"|wrong|now the)\b|n't\b|但|不|[還还]|でも|けど|ない"
)
_SUBJECT = re.compile(
    r"\bcommit\b[^\n]{0,200}?"
    r"""(?:<<-?['"]?\w{1,20}[^\n]{0,100}\n|-\w?m ['"](?!\$))([^\n"]{1,200})"""
)
_BUILDS = re.compile(r"build\b|compile\b")


def inferred(events: Iterable[Event], overrides: Overrides) -> Iterator[Trajectory]:
    """The inferred successes, in order. Later events never change one that was found."""
    task = _Task()
    for event in events:
        if task.is_concluded_by(event, overrides):
            if task.goals:
                yield task.finish(event)
            task = _Task()
            if event["kind"] == "message":
                task.is_concluded_by(event, overrides)


def may_succeed(events: Iterable[Event]) -> bool:
    """Whether the events have a user's message or a commit, without which nothing is inferred."""
    return any(is_user_message(each) or "commit" in str(each.get("input")) for each in events)


def accepts(text: str) -> bool:
    """Whether a person says that the work is good."""
    is_plain = _ACCEPTS.match(text) and not _RESERVES.search(text[:300])
    return bool(is_plain) and parse_objection(text).weight < 2


class _Task:
    def __init__(self) -> None:
        self.goals: list[str] = []
        self._steps: list[Step] = []
        self._task = ""
        self._asked = ""
        """The last thing that was asked before the first edit."""
        self._started = 0.0
        self._files: set[str] = set()
        self._passed = False
        """Whether a check has passed since the last edit."""
        self._failing: dict[str, set[str]] = {}
        """The checks that were left failing, each with what it was run on."""

    def is_concluded_by(self, event: Event, overrides: Overrides) -> bool:
        self._started = self._started or event["time"]
        if event["kind"] == "task":
            self._task = event["goal"]
            self._add_goal(event["goal"], is_task=not is_permission(event["goal"]))
        elif is_user_message(event):
            text = user_text(event["text"])
            if self._is_green and accepts(text):
                return True
            self._add_goal(text)
        elif event["kind"] == "step" and not is_successful_read(event):
            return self._take_step(event, call_of(event), overrides)
        return False

    def finish(self, last: Event) -> Trajectory:
        steps, half = self._steps, MAX_STEPS // 2
        return Trajectory(
            goal=cut(self._goal(last), MAX_GOAL),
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
        return bool(self._files) and self._passed and not self._failing

    def _add_goal(self, text: str, is_task: bool = False) -> None:
        if text not in self.goals and (is_task or _asks_for_work(text[:1000])):
            self.goals = [*self.goals[1 - _MAX_GOALS :], text]
            self._asked = self._asked if self._files and self._asked else text

    def _goal(self, last: Event) -> str:
        """The request that best matches the edited files and the commit; else the commit's subject.

        The last request alone will not do, since it is often only "yes, do both".
        """
        said = _SUBJECT.search(call_of(last).text) if last["kind"] == "step" else None
        subject = said[1].strip() if said else ""
        done = concepts(" ".join([subject, *map(basename, self._files)]).replace("_", " "))
        shared = {goal: len(concepts(goal[:1000]) & done) for goal in reversed(self.goals)}
        goal = max(shared, key=lambda goal: shared[goal] + 1.5 * (goal == self._asked))
        is_told = shared[goal] > 1 or (self.goals == [self._task] and len(concepts(goal)) > 1)
        return goal if is_told or len(terms(subject)) < _GOAL_TERMS else subject

    def _take_step(self, event: Event, call: Call, overrides: Overrides) -> bool:
        """Add a step, unless it read or failed. Return whether it commits checked work."""
        outcome = outcome_of(event, call, overrides)
        worked = outcome == "succeeded"
        if outcome in ("void", "refused") or call.only_reads:
            return False
        for write in call.writes() if worked or call.kind == "shell" else ():
            name = call.path or write.name
            if (write.name != INLINE or write.patches) and not is_scratch(
                name, event.get("cwd", "")
            ):
                self._passed = False
                self._files.add(name)
                if name not in ("", INLINE):  # a helper agent or a script may edit anything
                    self._add(f"edit {name}")
        if outcome != "unknown":
            self._take_checks([job_of(each) for each in call.commands if _is_check(each)], worked)
        if worked and call.kind == "shell" and not call.writes():
            ran = (each for each in call.commands if each.role != "read")
            self._add(" && ".join(job_of(c).text if "\n" in c.text else c.text for c in ran))
        commits = [job for job in map(job_of, call.commands) if job.name == "git commit"]
        if not (commits and worked):
            return False
        if self._is_green and {"--no-verify", "-n", "-nm"}.isdisjoint(commits[0].arguments):
            return True
        self._steps, self._files, self._failing = [], set(), {}  # that change is unproven
        self.goals = self.goals[-1:]
        return False

    def _take_checks(self, jobs: list[Job], worked: bool) -> None:
        """Track failing checks. A pass clears a failure of the same purpose on the same paths."""
        for job in jobs if worked else jobs[-1:]:
            aims = {word.removesuffix("/...") for word in operands(job) if is_path(word)}
            kind = job.purpose or job.name
            if not worked:
                self._failing[kind] = aims
            elif _covers(aims, self._failing.get(kind, set())):
                self._failing.pop(kind, None)
            self._passed |= worked

    def _add(self, action: str) -> None:
        action = cut(action, MAX_ACTION)
        self._steps = [step for step in self._steps[-500:] if step.action != action]
        self._steps.append(Step("", "", action))


def _asks_for_work(text: str) -> bool:
    is_long = len(terms(text)) >= _GOAL_TERMS
    return is_long and any(each.kind != "permission" for each in clauses(text))


def _covers(passed: set[str], failed: set[str]) -> bool:
    """Whether the paths overlap. An empty set stands for the whole project."""
    return not (passed and failed) or any(
        one.startswith(other) or other.startswith(one) for one in passed for other in failed
    )


def _is_check(command: Command) -> bool:
    job = job_of(command)
    is_run = command.role == "run" and not (command.only_lists or command.asks_version)
    judges = job.purpose in ("test", "check") or _BUILDS.search(job.name) is not None
    judges &= {"--collect-only", "--co", "--list", "--no-run"}.isdisjoint(job.arguments)
    return is_run and judges and job.program not in (*NESTED, "git")
