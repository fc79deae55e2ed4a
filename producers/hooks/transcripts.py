"""What no hook is told, read from the end of the agent's own log.

Most calls read no log, so the readers are imported only by those that do.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from thrice.producers.events import BadEvent, clean
from thrice.producers.events.ids import prompt_id
from thrice.producers.events.text import without_half_escapes
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.session_state import SessionState
from thrice.producers.readers.reader import Json

TAIL_BYTES = 2 * 2**20


class Unread:
    """Events from the new lines of a Claude Code transcript, which no hook call has reported."""

    def __init__(self, call: HookCall, state: SessionState) -> None:
        self.events: list[Json] = []
        self.interrupted = False
        """Whether the person stopped the agent, and has typed nothing since."""
        if call.agent != "claude-code" or call.payload.get("agent_id"):
            return
        from thrice.producers.readers.claude_code import ClaudeCode

        path = Path(call.text("transcript_path"))
        lines, state["read"] = _tail(path, state["read"])
        # The reader marks the first prompt after an interruption, so it is shown one more.
        session = call.payload.get("session_id")
        next_prompt = {"type": "user", "sessionId": session, "message": {"content": "next"}}
        reader = ClaudeCode(path)
        events = [event for record in _records(lines) for event in reader.feed(record)]
        self.interrupted = any(event.get("interrupted") for event in reader.feed(next_prompt))
        invalid = b"".join(line for line in lines if b"<tool_use_error>" in line)
        for event in events:
            if "/" in event["episode"]:  # older versions keep subagents in the same file
                continue
            if event.get("refusal") or event.get("aside"):
                self.events.append(event | {"role": call.role})
            elif "alias" in event and prompt_id("", event["text"]) in state["prompts"]:
                # A repeat, sent for its id: the only name it has in a resumed conversation.
                alias = prompt_id(call.episode, event["text"])
                self.events.append(event | {"role": call.role, "alias": alias})
            elif _is_invalid_call(event, invalid) or _is_new_reply(event, state):
                self.events.append(event)
        self.events = list(filter(_is_sound, self.events))


def _is_sound(event: Json) -> bool:
    """Whether the event passes `clean`. One that does not would fail every later hook call."""
    try:
        clean(event)
    except BadEvent:
        return False
    return True


def _is_invalid_call(event: Json, invalid: bytes) -> bool:
    """A call whose first half lies before the tail is left to `learn`, which can give it its id."""
    call_id = event["id"].rpartition(":")[0].encode(errors="replace")
    return bool(event.get("error")) and event["tool"] != "unknown" and call_id in invalid


def _is_new_reply(event: Json, state: SessionState) -> bool:
    return event.get("role") == "assistant" and prompt_id("", event["text"]) != state["said"]


def copilot_replies(call: HookCall, state: SessionState) -> list[Json]:
    """What Copilot has said since its last turn, which no payload holds."""
    if call.agent != "copilot" or not (named := call.text("transcript_path")):
        return []
    from thrice.producers.readers.copilot import Copilot

    lines, state["read"] = _tail(path := Path(named), state["read"])
    records = _records(line for line in lines if b'"assistant.message"' in line)
    reader = Copilot(path)
    events = (event for record in records for event in reader.feed(record))
    replies = (event for event in events if event.get("role") == "assistant")
    return [reply for reply in replies if "/" not in reply["episode"] and _is_sound(reply)]


def codex_exit_code(call: HookCall) -> int | None:
    path, call_id = Path(call.text("transcript_path")), call.text("tool_use_id")
    if not call_id:
        return None
    from thrice.producers.readers.codex import Codex

    needle = json.dumps(call_id).encode()
    reader = Codex(path)
    records = _records(line for line in _tail(path, 0)[0] if needle in line)
    codes = [event.get("exit_code") for record in records for event in reader.feed(record)]
    return next((code for code in reversed(codes) if type(code) is int), None)


def _tail(path: Path, start: int) -> tuple[list[bytes], int]:
    """The whole lines past `start`, at most TAIL_BYTES of them, and where they end."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                start = file.seek(max(start if start <= size else 0, size - TAIL_BYTES))
                data = file.read(TAIL_BYTES)
            return data.split(b"\n"), start + data.rfind(b"\n") + 1
    return [], start


def _records(lines: Iterable[bytes]) -> Iterator[Json]:
    for line in lines:
        try:
            record = json.loads(without_half_escapes(line.decode("utf-8-sig", "replace")))
        except (ValueError, RecursionError):  # the tail's first line is cut, and its last may be
            continue
        if isinstance(record, dict):
            yield record
