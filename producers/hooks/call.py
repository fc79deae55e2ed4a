"""One call of the hook: the agent's payload, and the settings of the process that received it."""

import json
import os
from typing import Any, NamedTuple, Self

from thrice.producers.events.decoding import decode
from thrice.producers.events.ids import episode_id
from thrice.producers.events.text import without_half_escapes
from thrice.producers.hooks import dialects

_CALL_IDS = ("call_", "toolu_", "tooluse_")


class HookCall(NamedTuple):
    agent: str
    payload: dict[str, Any]
    nonce: str
    """Stands in for ids that the payload lacks. If the call is handled twice, the ids agree."""
    folder: str
    project: str
    """Empty unless a flag or a variable names it."""
    episode: str
    role: str
    route: str = ""
    """The agent in the hook's command, whose settings another agent may have read."""
    release: str = ""
    """The variable AI_AGENT, in which Claude Code gives its version."""

    @classmethod
    def parse(cls, agent: str, data: bytes, settings: str, release: str = "") -> Self:
        """`settings` and `release` are in hexadecimal, as the hook's headers have them."""
        settings, release = (os.fsdecode(bytes.fromhex(each)) for each in (settings, release))
        nonce, cwd, project, episode, role = settings.split("\0")
        payload = _parsed(data)
        route, agent = agent, dialects.sender(agent, payload)
        payload = dialects.translated(payload)
        session = episode or payload.get("conversation_id") or payload.get("session_id") or ""
        episode = episode_id(str(session), payload.get("agent_id"))
        # A mistyped role must not let strangers set rules.
        role = "user" if role.lower() in ("", "user") else "customer"
        return cls(
            agent, payload, nonce, _folder(payload, cwd), project, episode, role, route, release
        )

    @property
    def event(self) -> str:
        """The agent's name for this moment, spelled as Claude Code spells it."""
        return dialects.event_name(self.text("hook_event_name"))

    @property
    def is_subagent(self) -> bool:
        """Copilot names a subagent's session after the call that started it."""
        if self.agent == "copilot" and self.text("session_id").startswith(_CALL_IDS):
            return True
        return bool(self.payload.get("agent_id"))

    @property
    def lacks_ids(self) -> bool:
        """Whether the agent tells its hooks no id for a call or a turn."""
        return self.agent in ("copilot", "gemini") and bool(self.episode)

    def text(self, *names: str) -> str:
        """The first of these fields that holds any text."""
        values = map(self.payload.get, names)
        return next((value for value in values if value and isinstance(value, str)), "")


def _parsed(data: bytes) -> dict[str, Any]:
    text = decode(data, "replace")
    try:
        payload = json.loads(without_half_escapes(text), strict=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the hook's input is not JSON: {error}") from None
    if not isinstance(payload, dict):
        raise ValueError("the hook's input is not a JSON object")
    return payload


def _folder(payload: dict[str, Any], cwd: str) -> str:
    roots = payload.get("workspace_roots")
    roots = [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []
    working = payload.get("cwd") if isinstance(payload.get("cwd"), str) else ""
    around = [root for root in roots if f"{working}/".startswith(f"{root}/")]
    candidates = [folder for folder in (*around, *roots, working, cwd) if folder]
    return next(filter(os.path.isdir, candidates), candidates[0] if candidates else "/")
