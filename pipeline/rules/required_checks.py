"""Whether a command must wait for a check, going by what the agent has done so far."""

from collections.abc import Iterable, Mapping
from typing import Any

from thrice.pipeline.detection.outcome import outcome_of
from thrice.pipeline.fixes.same_job import narrows
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.parsing.calls import Call, call_from_text, call_of, is_scratch
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.programs import PACKAGE_MANAGERS
from thrice.pipeline.parsing.shell import Command, parse, unquoted
from thrice.pipeline.rules.enforcement import forbids
from thrice.producers.events import clean

MAX_DENIALS = 2
"""After this many denials the command is let through, in case the check cannot pass."""

StepEvent = Mapping[str, Any]
"""A step event, or `{"denied": rule id}`."""


def lacking(rule: Rule, action: str, steps: Iterable[StepEvent]) -> list[str]:
    """The required commands that have not passed since the last edit."""
    required = [each for each in parse(rule.requires) if each.program != "cd"]
    missing, denials = required, 0
    for step in steps:
        if "denied" in step:
            denials += step["denied"] == rule.id
            continue
        event = clean({"kind": "step", **step})
        call = call_of(event)
        if forbids(rule.enforced, call.text):
            denials = 0
        outcome = outcome_of(event, call, Overrides())
        if call.kind != "edit":
            missing = _after(call, missing, required, outcome == "succeeded")
        elif outcome != "failed" and _is_inside(call.path, event.get("cwd", "")):
            missing = required
        denials *= bool(missing)
    missing = _after(_before_guarded(action, rule), missing, required, passed=True, ahead=True)
    return [each.text for each in missing] if denials < MAX_DENIALS else []


def _before_guarded(action: str, rule: Rule) -> Call:
    call = call_from_text(action)
    guarded = (at for at, each in enumerate(call.commands) if forbids(rule.enforced, each.text))
    return Call("shell", call.tool, action, None, call.commands[: next(guarded, 0)])


def _after(
    call: Call, missing: list[Command], required: list[Command], passed: bool, ahead: bool = False
) -> list[Command]:
    """The checks still missing after a call. If `ahead`, it has yet to run: only `&&` counts."""
    for command in call.commands:
        if _edits(command):
            missing = required
        ran = [each for each in required if _runs(command, each)]
        if passed and not (command.background or (ahead and command.masked)):
            missing = [each for each in missing if each not in ran]
        elif len(call.commands) == 1 or command is call.main():
            missing = [each for each in required if each in missing or each in ran]
    return missing


def _is_inside(path: str, folder: str) -> bool:
    is_elsewhere = path[:1] == "/" and folder and not path.startswith(folder)
    return not (is_elsewhere or is_scratch(path, folder))


def _edits(command: Command) -> bool:
    if command.role == "edit":
        return not is_scratch(command.target, "")
    return job_of(command).purpose == "format"


def _runs(command: Command, required: Command) -> bool:
    """Whether the command runs the whole check, perhaps under a runner or with harmless options."""
    wanted, words = ([unquoted(word) for word in each.words] for each in (required, command))
    job = job_of(command)
    if job.program in PACKAGE_MANAGERS:  # `npm run test` is `npm test`
        wanted, words = ([word for word in each if word != "run"] for each in (wanted, words))
    for start in {0, len(job.runner)}:
        if words[start : start + len(wanted)] == wanted:
            rest = words[start + len(wanted) :]
            is_dry = job.program == "make" and "-n" in rest
            return not is_dry and all(w[:1] == "-" and not narrows(w, job) for w in rest)
    return False
