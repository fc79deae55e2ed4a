"""A sample failure's way through the stack, stage by stage."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.producers.environment import paths
from thrice.producers.environment.project import SAMPLE_PROJECT
from thrice.producers.events import BadEvent, clean
from thrice.workers.cli.session import Session
from thrice.workers.jobs import DRAIN, STAGES
from thrice.workers.runtime.stack import locks

if TYPE_CHECKING:
    from thrice.workers.operations.event_outcomes import EventOutcome
    from thrice.workers.operations.guard import AdviceView
    from thrice.workers.operations.results import RuleView
    from thrice.workers.operations.status import StackStatus
    from thrice.workers.operations.wait import Waited

TROUBLE = (InvalidRequest, Unavailable, BadEvent, OSError)

_CAUSE = "The sample report has no heading"
_LESSON = "Give the sample report a heading."
_DUTIES = {
    DRAIN: "events are read for failures",
    "count": "failures are counted",
    "archive": "records are kept on disk",
    "reweigh": "changed settings are applied to patterns",
    "group": "like causes are merged",
    "write": "rule files are written",
    "word": "lessons are reworded, if a language model is named",
    "journal": "memory/failures is written",
    "summarise": ".learnings is written",
    "index": "lessons and examples are made searchable",
    "steps": "the steps of examples are made searchable",
}


class Check(NamedTuple):
    name: str
    state: Literal["ok", "note", "failed"]
    detail: str
    remedy: str = ""


def smoke_test(own: Session, seconds: float) -> Iterator[Check]:
    """Send a sample failure three times and check each stage.

    A token for one project cannot reach the sample project, so it sends only an empty message.
    """
    name, stack = "publish", Session(SAMPLE_PROJECT)
    try:
        if _is_open(stack):
            report = {"kind": "failure", "type": "ERROR", "cause": _CAUSE, "lesson": _LESSON}
            stack.send(events := [clean(report) for _ in range(3)])
            yield Check(name, "ok", f"a sample failure was sent three times, to {SAMPLE_PROJECT}")
        else:
            (stack := own).send(events := [clean({"kind": "message", "role": "assistant"})])
            detail = f"the token is for {own.project} alone, so only an empty message was sent"
            yield Check(name, "note", detail, "A token for all projects tests every stage in full.")
        for name in (DRAIN, *STAGES):
            yield _stage(stack, name, seconds)
        if stack is not own:
            name = "rule"
            yield _rule(stack, [event["id"] for event in events])
        name = "guard"
        found: list[AdviceView] = stack.call(name, task=_CAUSE, preview=True)
        answered = stack is own or any(_LESSON in item["text"] for item in found)
        yield Check(name, "ok", "lookups are answered") if answered else _lost(name)
    except TROUBLE as error:
        yield Check(name, "failed", str(error), remedy_for_stack())


def discard_sample() -> str:
    """Delete the sample project. Return the error, if any; the next smoke test then deletes it."""
    try:
        Session(SAMPLE_PROJECT).call("trial.discard")
    except TROUBLE as error:
        return str(error)
    return ""


def remedy_for_stack() -> str:
    if paths.service_url():
        return "Check THRICE_URL, and that THRICE_TOKEN may publish and read in this project."
    if paths.is_embedded():
        return _where_logs_are()
    return "Check THRICE_REDIS_URL, and that Redis and a keeper are running."


def _is_open(stack: Session) -> bool:
    try:
        stack.call("status")
    except InvalidRequest:
        return False
    return True


def _stage(stack: Session, name: str, seconds: float) -> Check:
    stages = [] if name == DRAIN else [name]
    state: Waited = stack.call("wait", timeout=1, stages=stages)
    if state["stage"] and state["served"]:  # what is stuck or unserved is not worth waiting for
        state = stack.wait(seconds, stages=stages)
    if state["stuck"]:
        remedy = "Nothing is lost: the stage goes on by itself once that is mended."
        return Check(name, "failed", state["stuck"][0]["problem"], remedy)
    if not state["stage"]:
        return Check(name, "ok", _DUTIES.get(name, "passed"))
    if not state["served"]:
        return _absent(name, "keeper" if name in STAGES and STAGES[name].keeper else "worker")
    health: StackStatus = stack.call("status")
    if all(process["role"] != "dispatcher" for process in health["processes"]):
        return _absent(name, "dispatcher")
    detail = f"not done in {seconds:g} s, with {state['backlog']} events waiting"
    return Check(name, "failed", detail, "Add workers, or try a longer --timeout.")


def _rule(stack: Session, events: list[str]) -> Check:
    fates: list[EventOutcome] = stack.call("fates", events=events)
    rules: list[RuleView] = stack.call("rules")
    if fates and any(rule["status"] == "active" for rule in rules):
        return Check("rule", "ok", fates[0]["fate"])
    return _lost("rule")


def _absent(stage: str, role: str) -> Check:
    remedy = f"Start one with `thrice {role}`."
    if paths.is_embedded():
        remedy = f"Run `thrice down`, then `thrice up --detach`. {_where_logs_are()}"
    return Check(stage, "failed", f"no {role} serves it", remedy)


def _lost(name: str) -> Check:
    return Check(name, "failed", "every stage ran, but the sample is not there", _where_logs_are())


def _where_logs_are() -> str:
    return f"See {locks.log_path() if paths.is_embedded() else 'the logs of the stack'}."
