"""The entries in an agent's settings that make it call the hook."""

from typing import Any

TIMEOUT_SECONDS = 3
OR_TRUE = " || true"

_SHARED = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
_EVENTS = {
    "claude-code": (*_SHARED, "SubagentStart", "PostToolUseFailure"),
    "codex": (*_SHARED, "SubagentStart"),
    "copilot": (*_SHARED, "PostToolUseFailure", "PreCompact"),
    "cursor": (
        "sessionStart",
        "beforeSubmitPrompt",
        "preToolUse",
        "postToolUse",
        "postToolUseFailure",
        "afterAgentResponse",
        "preCompact",
        "sessionEnd",
    ),
    "gemini": (
        "SessionStart",
        "BeforeAgent",
        "BeforeTool",
        "AfterTool",
        "AfterAgent",
        "PreCompress",
        "SessionEnd",
    ),
}
# Only commands are ever denied, so no other call need wait for the hook before it runs.
_MATCHERS = {
    ("claude-code", "PreToolUse"): "Bash",
    ("codex", "PreToolUse"): "Bash",
    ("copilot", "PreToolUse"): "bash|powershell",
    ("cursor", "preToolUse"): "Shell",
    ("gemini", "BeforeTool"): "run_shell_command",
    ("gemini", "PreCompress"): "manual",  # `auto` comes before every turn, compressed or not
}


def hook_settings(agent: str, command: str) -> dict[str, Any]:
    """A whole settings file. No handler is `async`: a fix is found from the order of steps."""
    hooks = {event: [_entry(agent, event, command)] for event in _EVENTS[agent]}
    return {"version": 1, "hooks": hooks} if agent in ("cursor", "copilot") else {"hooks": hooks}


def _entry(agent: str, event: str, command: str) -> dict[str, Any]:
    # If the program is missing, Gemini CLI blocks whatever the hook is for. Copilot blocks every
    # command, and it runs Claude Code's hooks too.
    if agent in ("gemini", "copilot") or (agent, event) == ("claude-code", "PreToolUse"):
        command = command.removesuffix(OR_TRUE) + OR_TRUE
    matcher = {"matcher": _MATCHERS[agent, event]} if (agent, event) in _MATCHERS else {}
    if agent == "cursor":
        return {"command": command, "timeout": TIMEOUT_SECONDS, **matcher}
    if agent == "copilot":
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS, **matcher}
    handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
    if agent == "gemini":
        handler |= {"name": "thrice", "timeout": TIMEOUT_SECONDS * 1000}
    return {**matcher, "hooks": [handler]}
