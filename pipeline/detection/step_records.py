"""The records that a failed or refused step makes."""

from msgspec.structs import replace

from thrice.pipeline.detection.classify import Diagnosis
from thrice.pipeline.detection.titles import error_title, title_of
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.record import Record
from thrice.pipeline.parsing.calls import INLINE, Call, shape
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import Command
from thrice.producers.events import Event, cut

RETRY_LIMIT = 3


def job_name(call: Call, command: Command | None, own: str) -> str:
    """The name under which a call's successes and failures are compared.

    Empty for a query, and for a script that the agent saved, whose name differs from task to task.
    """
    if own and own != INLINE:
        return ""
    return job_of(command).text if command else call.shape()


def step_record(
    event: Event,
    call: Call,
    command: Command | None,
    found: Diagnosis,
    goal: str,
    own: str,
    forged: bool,
    nth: int = 0,
) -> Record:
    """The record of one diagnosis of a step; `nth` numbers them. A refusal is a `CORRECTION`."""
    type = "CORRECTION" if found.name == "refusal" else "ERROR"
    id = digest(event["project"], event["id"], type, *[str(nth)] * bool(nth))
    action = " ".join(
        cut(command.text if command and "\n" in call.text else call.action, 200).split()
    )
    is_wrapper = command is not None and found.subject in command.wrappers
    return Record(
        id=id,
        event=event["id"],
        project=event["project"],
        episode=event.get("episode"),
        time=event["time"],
        type=type,
        title=error_title(found.name, found.line, action),
        situation=action,
        cause=found.line,
        fingerprint=found.fingerprint,
        run=event.get("episode", id),
        category=found.category,
        tool=call.tool,
        action=action,
        command="" if own else shape(command) if command else call.shape(),
        job=found.subject if is_wrapper else job_name(call, command, own),
        words=command.text[:200] if command and not own else "",
        diagnosis=found.name,
        subject=found.subject,
        loader=found.loader,
        template=found.template,
        forged=forged,
        goal=goal,
    )


def loop_record(error: Record) -> Record:
    """The record of a call that keeps failing unchanged.

    It counts as work, so makes no second rule.
    """
    return replace(
        error,
        id=digest(error.project, error.event, "RETRY_EXCEEDED"),
        type="RETRY_EXCEEDED",
        title=title_of(f"Tried {RETRY_LIMIT} times unchanged: {error.action}"),
        fingerprint=digest("retry", error.fingerprint),
        category="work",
        diagnosis="loop",
    )
