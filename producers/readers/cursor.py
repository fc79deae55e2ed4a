"""Cursor's agent transcripts: a message a line. They hold the calls, but not their results."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path

from thrice.producers.events.ids import episode_id
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import (
    Json,
    Reader,
    decoded,
    objects,
    part,
    run_name,
    text_of,
    within,
)

_HIDDEN_THOUGHT = "[REDACTED]"
_EXPANDED = ("<cursor_commands>", "<manually_attached_skills>")
_BUILD_BUTTON = "Implement the plan as specified, it is attached"
_TIME = re.compile(r"<timestamp>\w+, ([^<(]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")


class Cursor(Reader):
    name = "Cursor transcript"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        above = path.absolute().parent
        if above.name == "subagents":
            self._run = Dialogue(episode_id(above.parent.name, self.stem), "cursor", None)
        else:
            self._run = Dialogue(self.stem, "cursor")
        # Lines have no id, so each is known by all that led up to it.
        self._position = self._run.episode
        self._cwd = self.folder_of(path)

    @staticmethod
    def recognises(record: Json) -> bool:
        is_message = record.get("role") in ("user", "assistant") and "type" not in record
        return is_message and "content" in part(record, "message")

    @staticmethod
    def folder_of(path: Path) -> str | None:
        """For a folder that is not on this machine, or not the only one so named, just the name."""
        above = path.absolute().parents
        name = next((up.parent.name for up in above if up.name == "agent-transcripts"), "")
        found = _folders_named(_dashed(name), "/")
        return found[0] if len(found) == 1 else name or None

    @staticmethod
    def conversation_of(path: Path) -> str | None:
        return path.name.partition(".")[0]

    @staticmethod
    def began(record: Json) -> str | None:
        return _time(text_of(part(record, "message").get("content")))

    def feed(self, record: Json) -> Iterator[Json]:
        run, content = self._run, part(record, "message").get("content")
        if record.get("type") == "turn_ended":
            if "abort" in f"{record.get('status')} {record.get('error')}".lower():
                run.interrupt()
            return
        id = self._position = run_name("cursor", [self._position, record])
        text = text_of(content)
        if record.get("role") == "user":
            run.time = _time(text) or run.time
            yield from run.prompt(id, [_typed(text)])
        elif record.get("role") == "assistant":
            yield from run.reply(id, text.removesuffix(_HIDDEN_THOUGHT).rstrip())
            for number, call in enumerate(objects(content)):
                if call.get("type") == "tool_use":
                    yield self._step(f"{id}:{number}", call)

    def finish(self) -> Iterator[Json]:
        return self._run.end()

    def _step(self, id: str, call: Json) -> Json:
        arguments = decoded(call.get("input"))
        cwd = within(self._cwd, text_of(part(arguments).get("working_directory")))
        return self._run.step(
            id, text_of(call.get("name")), arguments, {"unsure": True, "cwd": cwd}
        )


def _typed(text: str) -> str:
    context, tag, rest = text.partition("<user_query>")
    query = rest.rsplit("</user_query>", 1)[0].strip() if tag else text
    is_command = query.startswith("/") and any(each in context for each in _EXPANDED)
    return "" if is_command or _BUILD_BUTTON in query else query


def _time(text: str) -> str | None:
    if told := _TIME.search(text):
        with suppress(ValueError):
            offset = timedelta(hours=int(told[3] or 0), minutes=int(told[4] or 0))
            zone = timezone(-offset if told[2] == "-" else offset)
            return (
                datetime.strptime(told[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=zone).isoformat()
            )
    return None


def _dashed(name: str) -> str:
    return "-".join(re.findall(r"[A-Za-z0-9]+", name))


@lru_cache(maxsize=4096)
def _folders_named(name: str, parent: str) -> tuple[str, ...]:
    """Cursor names a project by its path, with a dash for each run of other characters."""
    found: list[str] = []
    with suppress(OSError):
        for child in os.listdir(parent):
            start, path = _dashed(child), os.path.join(parent, child)
            if start and f"{name}-".startswith(f"{start}-") and os.path.isdir(path):
                rest = name[len(start) + 1 :]
                found += _folders_named(rest, path) if rest else [path]
    return tuple(found)
