"""One hook call from end to end: what to publish, what to ask the stack, and what to reply.

The service runs this for a hook that could reach it; otherwise the hook runs it itself.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from thrice.producers.environment.project import checkout, current_project, remember
from thrice.producers.events import Event, check_project, clean
from thrice.producers.events.harness_text import typed_text
from thrice.producers.hooks import personal, replies
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.instructions import Instructions
from thrice.producers.hooks.prompts import prompt_events, reply_events, turn_of
from thrice.producers.hooks.session_state import SessionState, note_step, session_state, sweep
from thrice.producers.hooks.steps import command_in, step_of, went_wrong
from thrice.producers.readers.reader import Json
from thrice.producers.transport import redacted_arguments

Found = list[dict[str, Any]]


class Exchange:
    """`events` are to be published. If there is an `operation`, `reply` takes its answer."""

    def __init__(self, call: HookCall) -> None:
        self.call = call
        self.operation = ""
        self.rules_told: list[str] = []
        self._arguments: Json = {}
        with session_state(call.episode) as state:
            state["folder"] = _home_folder(call, state["folder"])
            self._folder = Path(state["folder"])
            self.project = check_project(call.project or current_project(self._folder))
            about = {"project": self.project, "episode": call.episode or None, "agent": call.agent}
            self.events: list[Event] = [clean(event | about) for event in self._handle(state)]
            for event in self.events:
                if event["kind"] == "step":
                    note_step(state, event)
            self._owed = bool(state["owed"])

    @property
    def arguments(self) -> Json:
        about = {"project": self.project, "episode": self.call.episode or None}
        return redacted_arguments(about | self._arguments)

    def reply(self, found: Found) -> bytes:
        """What the hook prints. Whatever it holds is not said again in this episode."""
        call = self.call
        if self.operation == "denial":
            return self._denial(found[0]) if found else b""
        if self.operation == "briefing":
            found = [*personal.advice(self.project), *found]
        # Beside an error a rule bears repeating. Before any, its line in the file is enough.
        if found and (self.operation == "briefing" or call.event == "UserPromptSubmit"):
            known = Instructions(call.agent, self._folder, call.release)
            found = [rule for rule in found if rule["text"] not in known]
        if call.event == "UserPromptSubmit":
            found = list(map(_without_reason, found))
        if not found and not self._owed:
            return b""
        with session_state(call.episode) as state:
            if call.event == "UserPromptSubmit" and found:
                state["guardrails"] = replies.fitting(call, _untold(found, []))
            new = _untold([*state["owed"], *found], state["told"])
            if not replies.listens(call):
                state["owed"] = replies.fitting(call, new)
                return b""
            advice = replies.fitting(call, new)
            state["owed"] = []
            state["told"] += [name for piece in advice for name in _names(piece)]
        self.rules_told = [piece["rule"] for piece in advice if piece["rule"]]
        return replies.context(call, advice)

    def _denial(self, rule: dict[str, Any]) -> bytes:
        if "run" not in rule:
            return replies.denial(self.call, rule["text"])
        if not self.call.episode:  # nothing could be remembered of the check
            return b""
        with session_state(self.call.episode) as state:
            note_step(state, {"denied": rule["rule"]})
        return replies.check_first(self.call, rule["run"])

    def _handle(self, state: SessionState) -> Iterable[Json]:
        call = self.call
        match call.event:
            case "SessionStart" | "SubagentStart" | "PreCompact":
                if call.event == "PreCompact" or call.text("source") == "compact":
                    state["told"], state["owed"] = [], [*state["guardrails"], *state["owed"]]
                elif call.text("source") == "clear":
                    state["told"] = []
                if call.event == "SessionStart" and (checkout(self._folder) / ".git").exists():
                    remember(self._folder, self.project)  # with global hooks, no command does
                sweep()
                self._ask("briefing")
            case "UserPromptSubmit":
                if task := typed_text(call.text("prompt")):
                    state["guardrails"] = []
                    self._ask("guard", task=task)
                return prompt_events(call, state)
            case "PreToolUse" if command := command_in(call):
                self._ask("denial", action=command, steps=state["steps"])
            case "PostToolUse" | "PostToolUseFailure" if step := step_of(call, state):
                if step["output"].strip() and went_wrong(step):
                    self._ask("guard", error=step["output"], action=command_in(call))
                return [step]
            case "Stop" | "AfterAgentResponse":
                return reply_events(call, state)
            case "SessionEnd" if call.episode:
                # That an agent has stopped does not say whether it succeeded.
                id = turn_of(call, state, "") if call.lacks_ids else call.nonce
                end = {"kind": "outcome", "id": f"{id}:end", "success": None}
                return [*reply_events(call, state), end]
        return []

    def _ask(self, operation: str, **arguments: object) -> None:
        self.operation, self._arguments = operation, arguments


def _home_folder(call: HookCall, known: str) -> str:
    """An agent wanders into subfolders and scratch folders, but its episode stays in its project.

    Only another repository, or a new conversation under the same episode, moves it.
    """
    if known and Path(call.folder).is_relative_to(known):
        return known
    root = checkout(call.folder)
    if any(os.path.exists(root / name) for name in (".git", "thrice.toml")):
        return call.folder
    if not known and call.payload.get("agent_id"):
        with session_state(call.episode.rpartition("/")[0]) as parent:
            known = parent["folder"]
    return known if known and call.text("source") != "startup" else call.folder


def _without_reason(item: dict[str, Any]) -> dict[str, Any]:
    """Advice as it is given before a task. A reason names the wrong command, which models copy."""
    instruction = item.get("instruction") or item["text"]
    return item if instruction == item["text"] else item | {"text": instruction, "form": "short:"}


def _untold(found: Found, told: list[str]) -> list[dict[str, str]]:
    seen, new = set(told), []
    for item in found:
        piece = {key: item.get(key) or "" for key in ("pattern", "rule", "text", "form")}
        if seen.isdisjoint((*_names(piece), piece["pattern"], piece["rule"])):
            seen.update(_names(piece))
            new.append(piece)
    return new


def _names(piece: dict[str, str]) -> list[str]:
    """The ids by which advice is remembered: its pattern's, and its rule's once it has one.

    Those of a short form differ, so that the whole text can still follow a failure.
    """
    return [piece.get("form", "") + name for name in (piece["pattern"], piece["rule"]) if name]
