"""A turn is what a person typed, with what the agent had done before it and did about it."""

import re
from typing import Literal

from msgspec import Struct

from thrice.pipeline.detection import signatures
from thrice.pipeline.detection.checks import has_findings
from thrice.pipeline.detection.corrections.user_text import user_text
from thrice.pipeline.detection.fast_path import is_successful_read
from thrice.pipeline.parsing.calls import Call, call_of
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.programs import NESTED
from thrice.pipeline.parsing.shell import Command, basename
from thrice.producers.events import Event

Progress = Literal["", "looked", "edited", "committed", "pushed"]
"""How far the agent has got with its latest change. Empty before it has done anything."""

MAX_ACTIONS = 16
MAX_EDITED = 30
MAX_NOTES = 4
_REPLY = 240
_PROGRESS: dict[str, Progress] = {
    "git commit": "committed",
    "git push": "pushed",
    "gh pr create": "pushed",
    "glab mr create": "pushed",
}
_MEMORY_FILE = re.compile(r"/\.(?:claude|codex)/.{0,300}memor(?:y|ies)/[^/]++$")
_DESCRIPTION = re.compile(r"(?m)^description: *+(.{10,300})$")
_IS_ORDER = re.compile(r"(?:Always|Never|Do not|Don't|Prefer|Use) ")
_KIND_OF_NOTE = re.compile(r"(?m)^ *+type: (\w+)")


class Turn(Struct, omit_defaults=True, kw_only=True):
    event: str
    """Empty for the steps that come before anybody speaks."""
    episode: str
    time: float
    text: str
    """Empty for a bare paste."""
    pasted_red: bool = False
    """The message holds a failing test run or a linter's findings."""
    before: Progress = ""
    replies_to: str = ""
    """The end of what the agent last said."""

    # The agent's response, up to the next turn.
    after: Progress = ""
    reply: str = ""
    actions: list[str] = []
    """Commands, helper agents and files, each as a rule would name it."""
    checks: list[str] = []
    errands: dict[str, str] = {}
    """What it asked of each helper agent, in a few words."""
    edited: list[str] = []
    """The names of the files that it has edited so far in the conversation."""
    notes: list[str] = []
    """What it wrote into its own memory about how to work."""


class TurnBuilder:
    """Builds turns from a project's events. `turns` has those that are new or have changed."""

    def __init__(self) -> None:
        self.latest: dict[str, Turn] = {}
        """Each episode's last turn. To resume an episode, put its stored turn here first."""
        self.turns: dict[str, Turn] = {}

    def take(self, event: Event) -> None:
        episode = event.get("episode", "")
        last = self.latest.get(episode) or Turn(event="", episode=episode, time=0, text="")
        if is_user_message(event):
            last = _turn_of(event, last)
        else:
            _follow(last, event)
        if episode:
            self.latest[episode] = last
        if last.event:
            self.turns[last.event] = last


def is_user_message(event: Event) -> bool:
    """Whether a user sent the event. A customer's words set no rule, so do not count."""
    return event["kind"] == "message" and event["role"] == "user"


def _turn_of(event: Event, last: Turn) -> Turn:
    text = "\n" + event["text"] + "\n"
    red = signatures.is_red(text) or signatures.is_lint_report(text) or has_findings(text)
    return Turn(
        event=event["id"],
        episode=last.episode,
        time=event["time"],
        text=user_text(event["text"]),
        pasted_red=red and event["text"].count("\n") > 0,
        before=last.after,
        after=last.after,
        replies_to=last.reply,
        edited=[*last.edited],
    )


def _follow(turn: Turn, event: Event) -> None:
    """Add the next event of the agent's response."""
    if event["kind"] == "message" and event["role"] == "assistant":
        turn.after = turn.after or "looked"
        turn.reply = " ".join(event["text"][-_REPLY:].split())
    elif event["kind"] == "step":
        turn.after = turn.after or "looked"
        if name := _helper(event["input"]):
            _add(turn.actions, name, MAX_ACTIONS)
            if name in turn.actions and isinstance(given := event["input"], dict):
                turn.errands.setdefault(name, str(given.get("description", ""))[:100])
        elif not is_successful_read(event):
            _follow_call(turn, call_of(event), bool(event.get("error") or event.get("exit_code")))


def _follow_call(turn: Turn, call: Call, failed: bool) -> None:
    if call.kind == "edit" and _MEMORY_FILE.search(call.path):
        _add(turn.notes, _note_in(call.writes()[0].text), MAX_NOTES)
    elif call.kind == "edit" and not failed:
        turn.after = "edited"
        for write in call.writes():
            _add(turn.actions, basename(write.name)[:80], MAX_ACTIONS)
            _add(turn.edited, basename(write.name)[:80], MAX_EDITED)
    for command in call.commands:
        if command.role not in ("run", "chore") or command.body:
            continue
        job = job_of(command)
        _add(turn.actions, _with_switches(command), MAX_ACTIONS)
        if job.purpose in ("test", "check") and job.program not in NESTED:
            _add(turn.checks, job.text, MAX_NOTES)
        if job.name in _PROGRESS and not failed:
            turn.after = _PROGRESS[job.name]


def _helper(arguments: object) -> str:
    given = arguments if isinstance(arguments, dict) else {}
    return str(given.get("subagent_type") or given.get("agent_type") or given.get("skill") or "")[
        :80
    ]


def _with_switches(command: Command) -> str:
    """The job, with the long options that take no value."""
    job = job_of(command)
    pairs = zip(job.arguments, (*job.arguments[1:], "-"), strict=False)
    switches = [word for word, after in pairs if word[:2] == "--" and after[0] == "-"]
    return " ".join([job.text, *(word for word in switches[:2] if "=" not in word)])[:100]


def _note_in(text: str) -> str:
    """A note's summary or its first order. Notes about the state of the work hold no lesson."""
    kind, described = _KIND_OF_NOTE.search(text[:1000]), _DESCRIPTION.search(text[:1000])
    if kind and kind[1] != "feedback":
        return ""
    if described and (kind or text.startswith("---")):
        return described[1].strip('"') if described[1][0] == '"' else described[1]
    orders = (line.strip("-* ").replace("**", "") for line in text.split("\n")[:20])
    return next(filter(_IS_ORDER.match, orders), "")[:300]


def _add(kept: list[str], item: str, limit: int) -> None:
    if item and item not in kept and len(kept) < limit:
        kept.append(item)
