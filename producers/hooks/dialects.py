"""Which agent sent a payload, and the payload in Claude Code's words."""

import os
from typing import Any

Payload = dict[str, Any]

_EVENTS = {
    "beforeSubmitPrompt": "UserPromptSubmit",
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
    "PreCompress": "PreCompact",
}
_CAMEL_CASE = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}
# Copilot's camel-case payloads do not name their event. The first that fits is the one.
_EVENTS_BY_FIELDS = (
    ({"agentName"}, ""),
    ({"transformedPrompt"}, ""),
    ({"toolResult"}, "PostToolUse"),
    ({"toolName", "error"}, "PostToolUseFailure"),
    ({"toolName"}, "PreToolUse"),
    ({"prompt"}, "UserPromptSubmit"),
    ({"source"}, "SessionStart"),
    ({"stopReason"}, "Stop"),
    ({"trigger"}, "PreCompact"),
    ({"reason"}, "SessionEnd"),
)


def sender(named: str, payload: Payload) -> str:
    """`named` is the agent in the hook's command. Cursor and Copilot run Claude Code's too."""
    if "cursor_version" in payload:
        return "cursor"
    return "copilot" if named == "claude-code" and _is_copilot_s(payload) else named


def translated(payload: Payload) -> Payload:
    if "sessionId" in payload:
        events = (event for fields, event in _EVENTS_BY_FIELDS if fields <= payload.keys())
        renamed = {_CAMEL_CASE.get(name, name): value for name, value in payload.items()}
        return {"hook_event_name": next(events, "")} | renamed
    return payload


def event_name(name: str) -> str:
    return _EVENTS.get(name) or name[:1].upper() + name[1:]


def _is_copilot_s(payload: Payload) -> bool:
    """Copilot gives the time, and mostly no transcript. Claude Code always names its own."""
    if "sessionId" in payload or "tool_result" in payload:
        return True
    transcript = os.path.basename(str(payload.get("transcript_path") or ""))
    return "timestamp" in payload and transcript in ("", "events.jsonl")
