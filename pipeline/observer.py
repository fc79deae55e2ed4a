"""Watching one episode: each event in, records and evidence out."""

import re

from msgspec import Struct, field
from msgspec.structs import replace

from thrice.pipeline.detection.classify import Diagnosis, Setting, diagnose
from thrice.pipeline.detection.corrections import Conversation, hear
from thrice.pipeline.detection.fast_path import is_glance
from thrice.pipeline.detection.outcome import complaint, result_of
from thrice.pipeline.detection.output import read_output
from thrice.pipeline.detection.reports import reported
from thrice.pipeline.detection.titles import error_title, title_of
from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.fixes import clues
from thrice.pipeline.fixes.tracker import Ending, Trail
from thrice.pipeline.model.findings import Finding, Sample
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.overrides import Overrides, line_with
from thrice.pipeline.model.record import Record
from thrice.pipeline.parsing.calls import Call, call_of
from thrice.producers.events import Event, cut

RETRY_LIMIT = 3
_GLANCE = Call("read", "", "")
_TRAILS, _ATTEMPTS, _HABITS = 3, 8, 24
_QUOTED_ERROR = re.compile(r"(?:Error|Exception): [^\n]{12,60}")
# These are no mistakes at first sight, but may need a step that agents keep forgetting.
_FOLLOWED = ("red test", "compile error", "link error", "bug", "time-out")


class Episode(Struct, omit_defaults=True):
    """All that is remembered of an episode between its events. Every part is bounded."""

    goal: str = ""
    goal_errors: tuple[str, ...] = ()
    conversation: Conversation = field(default_factory=Conversation)
    workspace: Workspace = field(default_factory=Workspace)
    trails: list[Trail] = []
    attempts: dict[str, int] = {}
    """How often each call has failed since anything was changed."""
    habits: list[str] = []
    """The shapes of the commands that have worked."""


def observe(state: Episode, event: Event, tables: Overrides) -> list[Finding]:
    """Take in an episode's next event, which is clean and has an id and a project."""
    findings: list[Finding] = [*hear(state.conversation, event)]
    kind = event["kind"]
    if kind == "step":
        _observe_step(state, event, tables, findings)
    elif kind == "failure":
        findings += reported(event, state.goal)
    elif kind == "task":
        state.goal = event["goal"][:200]
        state.goal_errors = tuple(
            error.strip() for error in _QUOTED_ERROR.findall(event["goal"])[:4]
        )
        state.trails, state.attempts = [], {}
    return findings


def _observe_step(state: Episode, event: Event, tables: Overrides, findings: list[Finding]) -> None:
    if not tables.errors and is_glance(event):
        if not state.trails:
            return
        if not any(trail.heeds_looks for trail in state.trails):
            _follow(state, _GLANCE, "worked", findings)
            return
    call = call_of(event)
    result = result_of(event, call, tables)
    if result == "void":
        return
    if result == "failed":
        if not (tables.ignore and line_with(tables.ignore, f"{call.action}\n{complaint(event)}")):
            _observe_failure(state, event, call, tables, findings)
        return
    prompted = False
    if state.trails:
        prompted = not all(trail.work for trail in state.trails)
        _follow(state, call, "worked" if result == "succeeded" else "failed", findings)
    if not call.only_reads:
        state.attempts.clear()
        for draft in call.drafts():
            state.workspace.note(draft)
    elif call.kind != "http":
        return
    if result == "succeeded" and call.kind != "edit" and "episode" in event:
        habit = _new_habit(state, call)
        if habit and not prompted:
            findings.append(Sample(event["episode"], habit, event["time"], len(state.habits) == 1))


def _new_habit(state: Episode, call: Call) -> str:
    """The call's shape, if nothing like it has worked in this episode before."""
    if call.commands and "run" not in [command.role for command in call.commands]:
        return ""
    if len(state.habits) == _HABITS or state.workspace.own_script(call):
        return ""
    shape = call.shape()
    if not shape or shape in state.habits:
        return ""
    state.habits.append(shape)
    return shape


def _follow(state: Episode, call: Call, ending: Ending, findings: list[Finding]) -> None:
    own = state.workspace.own_script(call) if state.trails else ""
    for trail in state.trails:
        if sequel := trail.follow(call, ending, own, state.habits):
            findings.append(sequel)
    state.trails = [trail for trail in state.trails if not trail.over]


def _observe_failure(
    state: Episode, event: Event, call: Call, tables: Overrides, findings: list[Finding]
) -> None:
    workspace = state.workspace
    for draft in call.drafts() if call.kind != "edit" else ():
        workspace.note(draft)
    own = workspace.own_script(call)
    output = read_output(complaint(event))
    setting = Setting(own, workspace.edited, state.goal_errors)
    found = diagnose(output, call, tables, setting, event.get("exit_code"), event.get("status"))
    record = _record(event, call, found, state.goal, own)
    record.forged = output.forged
    findings.append(record)

    state.trails = [trail for trail in state.trails if trail.fingerprint != record.fingerprint]
    went_further = found.name in ("red test", "bug", "reproduction") or (
        own and found.nature == "mistake"
    )
    _follow(state, call, "went further" if went_further else "failed", findings)
    if record.episode and (found.nature == "mistake" or found.name in _FOLLOWED):
        trail = _trail(record, call, found, own)
        if own or not trail.work:
            trail.before, trail.stopped_at = workspace.reached(own, output.text)
        state.trails = [*state.trails[1 - _TRAILS :], trail]
    if _count_attempt(state.attempts, call) == RETRY_LIMIT:
        findings.append(_retry_record(record))


def _count_attempt(attempts: dict[str, int], call: Call) -> int:
    key = digest(call.tool, " ".join(call.action.split()))
    if key not in attempts and call.drafts() and call.kind == "shell":
        attempts.clear()
    attempts[key] = attempts.get(key, 0) + 1
    if len(attempts) > _ATTEMPTS:
        del attempts[next(iter(attempts))]
    return attempts[key]


def _record(event: Event, call: Call, found: Diagnosis, goal: str, own: str) -> Record:
    id = digest(event["project"], event["id"], "ERROR")
    main = call.main(found.subject)
    action = cut(main.text if main and "\n" in call.text else call.action, 200)
    action = " ".join(action.split())
    return Record(
        id=id,
        event=event["id"],
        project=event["project"],
        episode=event.get("episode"),
        time=event["time"],
        type="ERROR",
        title=error_title(found.name, found.line, action),
        situation=action,
        cause=found.line,
        fingerprint=found.fingerprint,
        run=event.get("episode", id),
        nature=found.nature,
        tool=call.tool,
        action=action,
        command="" if own else call.shape(found.subject),
        diagnosis=found.name,
        subject=found.subject,
        loader=found.loader,
        gist=found.gist,
        goal=goal,
    )


def _retry_record(error: Record) -> Record:
    """The loop is worth a record. Any rule belongs to the error, so that there is only one."""
    return replace(
        error,
        id=digest(error.project, error.event, "RETRY_EXCEEDED"),
        type="RETRY_EXCEEDED",
        title=title_of(f"Tried {RETRY_LIMIT} times unchanged: {error.action}"),
        fingerprint=digest("retry", error.fingerprint),
        nature="work",
        diagnosis="loop",
    )


def _trail(record: Record, call: Call, found: Diagnosis, own: str) -> Trail:
    main = call.main(found.subject)
    return Trail(
        fingerprint=record.fingerprint,
        run=record.run,
        kind=call.kind,
        tool=call.tool,
        call=(main.text if main else call.text)[:400],
        beside=[command.text[:100] for command in call.commands[:6] if command is not main],
        fields=clues.fields(call.arguments),
        error=found.line[:200],
        subject=found.subject,
        diagnosis=found.name,
        script=own,
        work=found.nature == "work",
    )
