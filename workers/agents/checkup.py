"""What `thrice doctor` checks: this folder's agents, then one failure's way through the stack."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from thrice.pipeline import disk
from thrice.pipeline.errors import Refused, Unavailable
from thrice.producers import places
from thrice.producers.events import BadEvent, clean
from thrice.producers.project import checkout
from thrice.workers.agents import catalogue
from thrice.workers.agents.catalogue import Scope, Setup
from thrice.workers.agents.entries import Hooks
from thrice.workers.cli.session import Session
from thrice.workers.jobs import DRAIN, STAGES
from thrice.workers.stack import locks

PROJECT = "thrice-doctor"
"""The trial has a project of its own, so that no real one gains a rule."""

_CAUSE = "The sample report has no heading"
_LESSON = "Give the sample report a heading."
_SCOPES: tuple[Scope, ...] = ("personal", "shared", "global")
_TROUBLE = (Refused, Unavailable, BadEvent, OSError)


class Check(NamedTuple):
    name: str
    state: Literal["ok", "note", "failed"]
    detail: str
    remedy: str = ""


def checkup(
    open_session: Callable[[], AbstractContextManager[Session]], seconds: float
) -> Iterator[Check]:
    yield from _agents(catalogue.working_root())
    with ExitStack() as cleanup:
        try:
            stack = cleanup.enter_context(open_session())
            yield from _stack(stack)
        except _TROUBLE as error:
            yield Check("stack", "failed", str(error), _remedy_for_stack())
            return
        for check in _Trial(seconds).checks():
            yield check
            if check.state == "failed":
                break


def _agents(folder: Path) -> Iterator[Check]:
    for agent in catalogue.used_in(folder):
        entries = [e for scope in _SCOPES for e in Setup(folder, scope, ("thrice",)).entries(agent)]
        if hooks := [entry for entry in entries if isinstance(entry, Hooks)]:
            yield _hook(agent, hooks)


def _hook(agent: str, places_to_look: list[Hooks]) -> Check:
    for hooks in places_to_look:
        try:
            data = disk.read_bytes(hooks.path) or b""
            programs = hooks.programs(data.decode(disk.encoding_of(data)).lstrip("\ufeff"))
        except (OSError, ValueError) as error:
            return Check(agent, "failed", f"{hooks.path}: {error}", "Repair that file.")
        if missing := [program for program in programs if not shutil.which(program)]:
            detail = f"{hooks.path} runs {missing[0]}, which is not there"
            return Check(agent, "failed", detail, "Run `thrice init` again.")
        if programs:
            trust = "Codex runs it only once you have trusted it with /hooks."
            return Check(agent, "ok", f"hook in {hooks.path}", trust if agent == "codex" else "")
    return Check(agent, "note", "it has no hook here", "`thrice init` adds one.")


def _stack(stack: Session) -> Iterator[Check]:
    health = stack.call("status")
    roles = sorted({process["role"] for process in health["processes"]})
    yield Check("stack", "ok", f"{', '.join(roles)}; {health['backlog']} events wait")
    if dead := health["dead_letters"]:
        remedy = "The stream thrice:dead-letters has each with its reason."
        yield Check("stack", "note", f"{dead} stream entries could not be taken", remedy)
    for item in health["problems"]:
        if item["project"] == stack.project:
            detail = f"the {item['stage']} stage is stuck for {stack.project}: {item['problem']}"
            yield Check("project", "note", detail, "It goes on by itself once that is mended.")
    if os.environ.get("THRICE_URL"):
        return
    with suppress(Unavailable):  # with no keeper, the trial says so
        root = checkout()
        if folder := next((f for f in stack.call("folders") if f["path"] == str(root)), None):
            files = ", ".join(target["path"] for target in folder["targets"])
            yield Check("project", "ok", f"rules of {stack.project} go to {files}")
        else:
            detail = f"{root} is not attached to {stack.project}, so it gets no rule file"
            yield Check("project", "note", detail, "`thrice init` attaches it.")


class _Trial:
    """One failure, reported as often as it takes to become a rule."""

    def __init__(self, seconds: float) -> None:
        self._stack = Session(PROJECT)
        self._seconds = seconds

    def checks(self) -> Iterator[Check]:
        name = "publish"
        try:
            report = {"kind": "failure", "type": "ERROR", "cause": _CAUSE, "lesson": _LESSON}
            self._stack.send(events := [clean(report) for _ in range(3)])
            yield Check(name, "ok", f"a sample failure was sent three times, to {PROJECT}")
            for name in (DRAIN, *STAGES):
                yield self._stage(name)
            name = "rule"
            yield self._rule([event["id"] for event in events])
            name = "guard"
            found = any(_LESSON in item["text"] for item in self._stack.call(name, task=_CAUSE))
            yield Check(name, "ok", "a lookup finds it") if found else _lost(name)
        except _TROUBLE as error:
            yield Check(name, "failed", str(error), _remedy_for_stack())

    def _stage(self, name: str) -> Check:
        # A stage that is stuck is tried again for ever, so it is reported without waiting.
        stages = [] if name == DRAIN else [name]
        state = self._stack.call("wait", timeout=1, stages=stages)
        if state["stage"]:
            state = self._stack.wait(self._seconds, stages=stages)
        if state["stuck"]:
            remedy = "Nothing is lost: the stage goes on by itself once that is mended."
            return Check(name, "failed", state["stuck"][0]["problem"], remedy)
        if not state["stage"]:
            return Check(name, "ok", "passed")
        roles = {process["role"] for process in self._stack.call("status")["processes"]}
        needed = "keeper" if name in STAGES and STAGES[name].keeper else "worker"
        if not state["served"] or "dispatcher" not in roles:
            absent = "dispatcher" if state["served"] else needed
            return Check(name, "failed", f"no {absent} serves it", _remedy_for_role(absent))
        detail = f"not done in {self._seconds:g} s, with {state['backlog']} events waiting"
        return Check(name, "failed", detail, "Add workers, or try a longer --timeout.")

    def _rule(self, events: list[str]) -> Check:
        fates = self._stack.call("fates", events=events)
        if fates and any(rule["status"] == "active" for rule in self._stack.call("rules")):
            return Check("rule", "ok", fates[0]["fate"])
        return _lost("rule")


def _lost(name: str) -> Check:
    return Check(name, "failed", "every stage ran, but the sample is not there", _where_logs_are())


def _remedy_for_stack() -> str:
    if os.environ.get("THRICE_URL"):
        return f"Check THRICE_URL, and that THRICE_TOKEN is good for the project {PROJECT}."
    if places.is_embedded():
        return _where_logs_are()
    return "Check THRICE_REDIS_URL, and that Redis and a keeper are running."


def _remedy_for_role(role: str) -> str:
    if places.is_embedded():
        return f"Run `thrice down`, then `thrice up --detach`. {_where_logs_are()}"
    return f"Start one with `thrice {role}`."


def _where_logs_are() -> str:
    return f"See {locks.log_path() if places.is_embedded() else 'the logs of the stack'}."
