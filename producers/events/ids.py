"""Ids on which a hook, a transcript and a resumed transcript agree, so that nothing counts twice.

Hooks import this module, so it needs only the standard library.
"""

import json
import zlib

_SHELL_FLAGS = ("-c", "-lc", "-Command")


def episode_id(session: str, subagent: str | None = None) -> str:
    """A subagent starts with a context of its own, which makes it a run of its own."""
    return f"{session}/{subagent}" if subagent else session


def task_id(episode: str) -> str:
    """The id of the `task` event that a conversation's first prompt makes."""
    return f"{episode}:task"


def prompt_id(episode: str, text: str, nth: int = 1) -> str:
    """The id of the `nth` prompt with these words, as a hook can know it.

    A transcript's message goes by its line's uuid, which no hook is told, and has this as `alias`.
    """
    return f"{episode}:prompt:{_checksum(text.strip())}:{nth}"


def step_id(call_id: str, tool: str, arguments: object) -> str:
    """The call's id and a checksum of the call, since some agents use one id for several calls.

    A command is known by its text alone: a hook and a log may name its tool differently.
    """
    call = command_of(arguments)
    if call is None:
        if isinstance(arguments, dict):  # a hook is also shown the defaults that were left out
            arguments = {str(name): value for name, value in arguments.items() if value}
        call = json.dumps([tool, arguments], sort_keys=True, default=str)
    return f"{call_id}:{_checksum(call.strip())}"


def nth_step_id(episode: str, arguments: object, nth: int = 1) -> str:
    """The id of the `nth` call that ran with these arguments, for hooks that are told no call id.

    Those are Copilot CLI's and Gemini CLI's. The same step in a transcript has this as `alias`.
    """
    return f"{step_id(f'{episode}:step', '', arguments)}:{nth}"


def command_of(arguments: object) -> str | None:
    """The command line in a tool's arguments, without the `bash -lc` around it."""
    if isinstance(arguments, dict):
        arguments = arguments.get("command") or arguments.get("cmd")
    if isinstance(arguments, list) and arguments and all(isinstance(w, str) for w in arguments):
        wrapped = len(arguments) == 3 and arguments[1] in _SHELL_FLAGS
        return " ".join(arguments[2:] if wrapped else arguments)
    return arguments if isinstance(arguments, str) else None


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
