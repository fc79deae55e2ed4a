"""Codex's `exec` tool: a script in JavaScript, which calls the tools that do the work."""

import json
import re

from thrice.producers.readers.reader import Json, decoded, part
from thrice.producers.readers.results import judged

_STRING = r"""("(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\]++|\\.)*)'|`(?>(?:[^`\\]++|\\.)*)`)"""
_ARGUMENT = re.compile(rf"""\b(cmd|workdir|sandbox_permissions)["']?: ?{_STRING}""", re.DOTALL)
_HEADER = re.compile(r"Script (\w++)[^\n]*+\nWall time[^\n]*+\nOutput:\n*+")


def is_script(tool: str, arguments: object) -> bool:
    return tool == "exec" and isinstance(arguments, str) and "tools." in arguments


def script_step(script: str, text: str) -> tuple[str, object, Json]:
    """The tool, the input and the result of what a script did. Several commands make one line."""
    header = _HEADER.match(text)
    output = text[header.end() :] if header else text
    given = [(name, _value(literal)) for name, literal in _ARGUMENT.findall(script)]
    commands = [value for name, value in given if name == "cmd"]
    if not commands:
        failed = bool(header and header[1] == "failed")
        tool = "apply_patch" if "apply_patch" in script else "script"
        patch = script.replace("\\n", "\n") if tool == "apply_patch" else {"script": script}
        return tool, patch, {"output": output, "error": failed}
    arguments = dict(given) | {"cmd": "\n".join(commands)}
    reply = part(decoded(output))
    is_running = (header and header[1] == "running") or (reply and "exit_code" not in reply)
    if is_running:
        return "exec_command", arguments, {"output": reply.get("output", output), "unsure": True}
    result = judged("exec_command", arguments, output)
    return "exec_command", arguments, result if reply or result.get("error") else {"output": output}


def _value(literal: str) -> str:
    try:
        return str(json.loads(literal))
    except ValueError:
        return literal[1:-1]
