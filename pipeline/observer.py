"""Watching one episode: each event in; records, tries and successful jobs out."""

import re

from msgspec import Struct, field

from thrice.pipeline.detection.blame import blamed, refused_command
from thrice.pipeline.detection.classify import Diagnosis, FailureContext, classify, refusal
from thrice.pipeline.detection.corrections import Conversation, detect_corrections
from thrice.pipeline.detection.failure_events import reported
from thrice.pipeline.detection.fast_path import is_successful_read
from thrice.pipeline.detection.outcome import failure_text, outcome_of
from thrice.pipeline.detection.output import noise_in, read_output
from thrice.pipeline.detection.step_records import RETRY_LIMIT, job_name, loop_record, step_record
from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.fixes.failure import Failure
from thrice.pipeline.fixes.miners.changed_request import fields, limits
from thrice.pipeline.fixes.miners.refusal import escalation
from thrice.pipeline.fixes.tracker import ObservedStep, RecoveryTracker, compact
from thrice.pipeline.model.findings import Finding, ObservedAttempt, SuccessfulCommand
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.overrides import Overrides, line_with
from thrice.pipeline.model.record import Record
from thrice.pipeline.parsing.calls import Call, call_of
from thrice.pipeline.parsing.shell import Command
from thrice.producers.events import Event
from thrice.producers.events.harness_text import hook_refusal

_TRACKERS, _CALLS, _JOBS, _NOISE = 6, 8, 40, 4
_QUOTED_ERROR = re.compile(r"(?:Error|Exception): [^\n]{12,60}")
# Failures with these diagnoses are not followed, since no retry would change their verdict.
_NOT_FOLLOWED = ("editing slip", "reformatting hook", "declared work", "reproduction")


class EpisodeState(Struct, omit_defaults=True):
    """All that is remembered of an episode between its events. Every part is bounded."""

    goal: str = ""
    goal_errors: tuple[str, ...] = ()
    conversation: Conversation = field(default_factory=Conversation)
    workspace: Workspace = field(default_factory=Workspace)
    trackers: list[RecoveryTracker] = []
    failed_calls: dict[str, int] = field(name="attempts", default_factory=dict)
    """How often each call has failed since anything was changed."""
    jobs: list[str] = field(name="habits", default_factory=list)
    """The jobs that have worked."""
    noise: list[str] = []
    """Error-like lines that successful calls have printed, which are never taken for a cause."""


def observe(state: EpisodeState, event: Event, overrides: Overrides) -> list[Finding]:
    """Take in an episode's next event, which is clean and has an id and a project."""
    findings: list[Finding] = [*detect_corrections(state.conversation, event)]
    kind = event["kind"]
    if kind == "step":
        _observe_step(state, event, overrides, findings)
    elif kind == "failure":
        findings += reported(event, state.goal)
    elif kind == "task":
        state.goal = event["goal"][:200]
        state.goal_errors = tuple(
            error.strip() for error in _QUOTED_ERROR.findall(event["goal"])[:4]
        )
        state.trackers, state.failed_calls = [], {}
    return findings


def _observe_step(
    state: EpisodeState, event: Event, overrides: Overrides, findings: list[Finding]
) -> None:
    workspace = state.workspace
    if cwd := event.get("cwd"):
        workspace.enter(cwd)
    trackers = state.trackers
    follows_reads = overrides.errors or (trackers and any(each.follows_reads for each in trackers))
    if not follows_reads and is_successful_read(event):
        return
    call = call_of(event)
    if not workspace.root:
        workspace.guess_root(call.text or call.path, event["project"])
    outcome = outcome_of(event, call, overrides)
    if outcome == "void":
        return
    if outcome in ("failed", "refused"):
        if overrides.ignore and line_with(
            overrides.ignore, f"{call.action}\n{failure_text(event)}"
        ):
            return
        if outcome == "refused":
            _observe_refusal(state, event, call, findings)
            return
        _observe_failure(state, event, call, overrides, findings)
    else:
        if state.trackers:
            _follow(state, ObservedStep(call, outcome, event["output"], workspace), findings)
        if not call.only_reads:
            state.failed_calls.clear()
            for write in call.writes():
                workspace.note(write)
        if outcome == "succeeded" and call.kind not in ("edit", "read") and "episode" in event:
            _note_success(state, event, call, findings)
    if not cwd and "cd " in call.text:
        workspace.folder = workspace.folder_of(call)


def _note_success(state: EpisodeState, event: Event, call: Call, findings: list[Finding]) -> None:
    working = [each for each in call.commands if each.role in ("run", "chore")]
    if call.commands and not working:
        return
    if working and not working[-1].masked and (noise := noise_in(event["output"])):
        state.noise = list(dict.fromkeys([*state.noise, *noise]))[-_NOISE:]
    commands: list[Command | None] = [*working] or [None]
    for command in commands:
        job = job_name(call, command, state.workspace.own_code(command) if command else "")
        if job and job not in state.jobs and len(state.jobs) < _JOBS:
            state.jobs.append(job)
            findings.append(SuccessfulCommand(event["episode"], job, event["time"]))


def _follow(state: EpisodeState, step: ObservedStep, findings: list[Finding]) -> None:
    for tracker in state.trackers:
        if attempt := tracker.follow(step):
            findings.append(
                ObservedAttempt(tracker.failure.fingerprint, tracker.failure.run, attempt)
            )
    state.trackers = [tracker for tracker in state.trackers if not tracker.over]


def _observe_refusal(
    state: EpisodeState, event: Event, call: Call, findings: list[Finding]
) -> None:
    said = failure_text(event)
    reason = said if (by_hook := hook_refusal(said)) is None else by_hook
    output = read_output(reason)
    command = refused_command(call, output.text)
    found = refusal(job_name(call, command, ""), output.text)
    findings.append(
        record := step_record(event, call, command, found, state.goal, "", output.forged)
    )
    if record.job not in state.jobs:  # a way round the refusal does not show that the job works
        state.jobs = [*state.jobs[1 - _JOBS :], record.job]
    if record.episode:
        _track(state, _failure(record, call, command, found, state.workspace))


def _track(state: EpisodeState, failure: Failure) -> None:
    others = [each for each in state.trackers if each.failure.fingerprint != failure.fingerprint]
    state.trackers = [*others[1 - _TRACKERS :], RecoveryTracker(failure)]


def _observe_failure(
    state: EpisodeState, event: Event, call: Call, overrides: Overrides, findings: list[Finding]
) -> None:
    workspace = state.workspace
    for write in call.writes() if call.kind != "edit" else ():
        workspace.note(write)
    own = workspace.own_script(call)
    output = read_output(failure_text(event), state.noise)
    code, status = event.get("exit_code"), event.get("status")
    context = FailureContext(workspace, own, state.goal_errors, code, status)
    diagnoses = classify(output, call, overrides, context)
    first = diagnoses[0]
    command = blamed(call, first.line, first.subject, output.text)
    own = workspace.own_code(command) if command else own
    records = tuple(
        step_record(event, call, command, found, state.goal, own, output.forged, nth)
        for nth, found in enumerate(diagnoses)
    )
    findings += records

    _follow(state, ObservedStep(call, "failed", output.text, workspace, records, command), findings)
    for record, found in zip(records, diagnoses, strict=True):
        if record.episode and not record.forged and found.name not in _NOT_FOLLOWED:
            failure = _failure(record, call, command, found, workspace)
            if own:
                failure.script = own
                failure.source, failure.stopped_at = workspace.reached(own, output.text)
            _track(state, failure)
    if _count_failed_call(state.failed_calls, call) == RETRY_LIMIT:
        findings.append(loop_record(records[0]))


def _count_failed_call(counts: dict[str, int], call: Call) -> int:
    key = digest(call.tool, " ".join(call.action.split()))
    if key not in counts and call.kind == "shell" and call.writes():
        counts.clear()
    counts[key] = counts.get(key, 0) + 1
    if len(counts) > _CALLS:
        del counts[next(iter(counts))]
    return counts[key]


def _failure(
    record: Record, call: Call, command: Command | None, found: Diagnosis, workspace: Workspace
) -> Failure:
    failure = Failure(
        fingerprint=record.fingerprint,
        run=record.run,
        kind=call.kind,
        tool=call.tool,
        category=found.category,
        diagnosis=found.name,
        error=found.line[:200],
        subject=found.subject,
        folder=workspace.folder_of(call, command),
        digest=digest(call.path or call.action),
    )
    if command:
        failure.command = compact(command)
        failure.beside = [each.text[:100] for each in call.commands[:6] if each is not command]
        failure.moved = any(each.program == "cd" for each in call.commands)
        failure.escalated = bool(escalation(call))
        failure.fields = limits(call)
    elif call.kind not in ("read", "edit", "code"):
        failure.text, failure.fields = call.action[:400], fields(call.arguments)
    return failure
