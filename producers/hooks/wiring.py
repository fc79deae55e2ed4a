"""The entries in an agent's settings that make it call the hook."""

from typing import Any

TIMEOUT_SECONDS = 3

_SHARED = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse")
_EVENTS = {
    "claude-code": (*_SHARED, "PostToolUseFailure", "Stop", "SessionEnd"),
    "codex": (*_SHARED, "Stop", "SessionEnd"),
    "cursor": (
        "sessionStart",
        "beforeSubmitPrompt",
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
        "afterAgentResponse",
        "sessionEnd",
    ),
}
# Only commands are ever denied, so no other call need wait for the hook before it runs.
_MATCHERS = {"PreToolUse": {"matcher": "Bash"}, "preToolUse": {"matcher": "Shell"}}


def hook_settings(agent: str, command: str) -> dict[str, Any]:
    """A whole settings file. No handler is `async`: a fix is found from the order of steps."""
    handler = {"command": command, "timeout": TIMEOUT_SECONDS}
    if agent == "cursor":
        flat = {event: [handler | _MATCHERS.get(event, {})] for event in _EVENTS[agent]}
        return {"version": 1, "hooks": flat}
    return {
        "hooks": {
            event: [{**_MATCHERS.get(event, {}), "hooks": [{"type": "command", **handler}]}]
            for event in _EVENTS[agent]
        }
    }
