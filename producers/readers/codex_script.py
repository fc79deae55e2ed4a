"""Codex's `exec` tool: a script in JavaScript, which calls the tools that do the work."""

import json
import re

_STRING = r"""("(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\]++|\\.)*)'|`(?>(?:[^`\\]++|\\.)*)`)"""
_ARGUMENT = re.compile(rf"""\b(cmd|workdir|sandbox_permissions)["']?: ?{_STRING}""", re.DOTALL)
_POLL = re.compile(r"""tools\.write_stdin\([^)]{0,200}?session_id["']?: ?([0-9]{1,18})""")


def is_script(tool: str, arguments: object) -> bool:
    return tool == "exec" and isinstance(arguments, str) and "tools." in arguments


def script_call(script: str) -> tuple[str, object]:
    """The tool and the input of what a script does. Several commands make one line."""
    given = [(name, _value(literal)) for name, literal in _ARGUMENT.findall(script)]
    if commands := [value for name, value in given if name == "cmd"]:
        return "exec_command", dict(given) | {"cmd": "\n".join(commands)}
    if "apply_patch" in script:
        return "apply_patch", script.replace("\\n", "\n")
    if poll := _POLL.search(script):
        return "write_stdin", {"session_id": poll[1]}
    return "script", {"script": script}


def _value(literal: str) -> str:
    try:
        return str(json.loads(literal))
    except ValueError:
        return literal[1:-1]
