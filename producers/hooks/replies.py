"""What the hook prints. No reply grants a permission: with nothing to say, it says nothing."""

import json
from collections.abc import Iterable, Mapping

from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.main import AGENTS

PREFIX = "[thrice]"

# Claude Code takes 10,000 characters, Codex about 2,500 tokens, and Copilot 10 KB of all hooks.
LIMIT_BYTES = dict.fromkeys(AGENTS, 6_000) | {"claude-code": 10_000}

_ALL_LISTEN = ("SessionStart", "SubagentStart", "PostToolUse", "PostToolUseFailure")
# Worded as facts: an agent may take text that sounds like an order for an injected prompt.
_HEADINGS = {
    "SessionStart": "Rules learned in this project that this checkout's instructions lack:",
    "SubagentStart": "Rules learned in this project that this checkout's instructions lack:",
    "UserPromptSubmit": "Earlier work in this project taught these lessons, which may apply here:",
}
_AFTER_A_CALL = "What is known from earlier runs in this project:"


def listens(call: HookCall) -> bool:
    """Whether this hook event can add context. At `Stop`, context would make the agent go on."""
    if call.event == "UserPromptSubmit":
        return call.agent not in ("cursor", "copilot")
    return call.event in _ALL_LISTEN and (call.agent, call.event) != ("cursor", "SubagentStart")


def fitting(call: HookCall, advice: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    """As much of the advice as the agent takes, each piece whole."""
    room = LIMIT_BYTES[call.agent] - len(_heading(call).encode())
    chosen = []
    for piece in advice:
        if (size := len(_line(piece).encode())) <= room:
            chosen.append(piece)
            room -= size
    return chosen


def context(call: HookCall, advice: list[dict[str, str]]) -> bytes:
    if not advice:
        return b""
    text = _heading(call) + "".join(map(_line, advice))
    if call.agent == "cursor":
        return _encoded({"additional_context": text})
    if call.agent == "copilot":
        return _encoded({"additionalContext": text})
    return _encoded(_specific(call, additionalContext=text))


def denial(call: HookCall, fix: str) -> bytes:
    return _deny(call, f"{PREFIX} This project enforces a rule against that command. {fix}")


def check_first(call: HookCall, check: str) -> bytes:
    return _deny(
        call,
        f"{PREFIX} This project enforces a check before that command: `{check}` has to pass after "
        "the last edit. Run it, mend what fails, and try again. If it cannot pass, tell the user.",
    )


def _deny(call: HookCall, reason: str) -> bytes:
    reason = reason.encode()[: LIMIT_BYTES[call.agent]].decode(errors="ignore")
    if call.agent == "cursor":
        return _encoded({"permission": "deny", "agent_message": reason, "user_message": reason})
    if call.agent == "copilot":
        return _encoded({"permissionDecision": "deny", "permissionDecisionReason": reason})
    if call.agent == "gemini":
        return _encoded({"decision": "deny", "reason": reason})
    return _encoded(_specific(call, permissionDecision="deny", permissionDecisionReason=reason))


def _heading(call: HookCall) -> str:
    return f"{PREFIX} {_HEADINGS.get(call.event, _AFTER_A_CALL)}"


def _line(piece: Mapping[str, str]) -> str:
    return f"\n- {piece['text']}"


def _specific(call: HookCall, **fields: str) -> object:
    return {"hookSpecificOutput": {"hookEventName": call.text("hook_event_name"), **fields}}


def _encoded(reply: object) -> bytes:
    return json.dumps(reply).encode() + b"\n"
