"""OpenCode's conversations as `opencode export` saves them, in versions 1 and 2."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from thrice.producers.events.ids import episode_id
from thrice.producers.readers.answers import free_answers
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import (
    Json,
    Reader,
    objects,
    part,
    run_name,
    text_of,
    within,
)
from thrice.producers.readers.results import unsuccessful

_SHELLS = ("bash", "shell")
_YEAR_3000 = 32503680000_000


class OpenCode(Reader):
    """Takes a whole conversation as one record, or its messages in several with the same `info`."""

    name = "OpenCode conversation"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._dialogues: dict[str, Dialogue] = {}

    @staticmethod
    def recognises(record: Json) -> bool:
        return "messages" in record and text_of(part(record, "info").get("id")).startswith("ses_")

    @staticmethod
    def folder(record: Json) -> str | None:
        info = part(record, "info")
        return text_of(info.get("directory") or part(info, "location").get("directory")) or None

    @staticmethod
    def conversation(record: Json) -> str | None:
        return text_of(part(record, "info").get("id")) or None

    @staticmethod
    def parent(record: Json) -> str | None:
        return text_of(part(record, "info").get("parentID")) or None

    @staticmethod
    def began(record: Json) -> str | None:
        return _time(part(record, "info", "time").get("created"))

    def feed(self, record: Json) -> Iterator[Json]:
        session, parent = self.conversation(record) or self.stem, self.parent(record)
        if session not in self._dialogues:
            episode = episode_id(parent, session) if parent else session
            self._dialogues[session] = Dialogue(episode, "opencode", None if parent else "user")
        for message in objects(record.get("messages")):
            yield from _message(self._dialogues[session], message, self.folder(record))

    def finish(self) -> Iterator[Json]:
        for dialogue in self._dialogues.values():
            yield from dialogue.end()


def _message(run: Dialogue, message: Json, folder: str | None) -> Iterator[Json]:
    info = part(message, "info") or message
    role, parts = info.get("role") or info.get("type"), message.get("parts") or info.get("content")
    created = _time(part(info, "time").get("created"))
    run.time = created or run.time
    # A fork copies messages under new ids, but with their times.
    origin = created or [run.episode, info.get("id")]
    if role == "user":
        blocks = [text_of(info.get("text")), *map(_words, objects(parts))]
        yield from run.prompt(run_name("prompt", [origin, blocks]), blocks)
    elif role == "assistant" and not info.get("summary"):
        cwd = text_of(part(info, "path").get("cwd")) or folder
        for item in objects(parts):
            if item.get("type") == "reasoning":
                run.think(text_of(item.get("text")))
            elif item.get("type") == "tool":
                yield from _call(run, origin, item, cwd)
            elif words := _words(item):
                yield from run.reply(run_name("reply", [origin, words]), words)
        error = part(info, "error")
        if "abort" in text_of(error.get("name") or error.get("type")).lower():
            run.interrupt()


def _words(item: Json) -> str:
    is_said = item.get("type") == "text" and not (item.get("synthetic") or item.get("ignored"))
    return text_of(item.get("text")) if is_said else ""


def _call(run: Dialogue, origin: object, item: Json, cwd: str | None) -> Iterator[Json]:
    tool, state = text_of(item.get("tool") or item.get("name")), part(item, "state")
    arguments, metadata = state.get("input"), part(state, "metadata")
    id = run_name("call", [origin, item.get("callID") or item.get("id"), tool, arguments])
    ended = part(state, "time").get("end") or part(item, "time").get("completed")
    run.time = _time(ended) or run.time
    if state.get("error") or state.get("status") == "error":
        text = text_of(part(state, "error").get("message") or state.get("error"))
        text = text.removeprefix("Error: ")
        if not (result := unsuccessful(text)):
            yield from run.unrun(id, text)
            return
    elif state.get("status") not in ("pending", "streaming", "running"):
        text = text_of(state.get("output") or state.get("content"))
        if not (result := _completed(tool, text, metadata)):
            run.interrupt()
            return
    else:
        return  # it had not ended when the conversation was saved
    cwd = within(cwd, text_of(part(arguments).get("workdir")))
    yield run.step(id, tool, arguments, result | {"cwd": cwd})
    if tool == "question" and isinstance(picks := metadata.get("answers"), list):
        answers = {str(n): text_of(each).replace("\n", ", ") for n, each in enumerate(picks)}
        yield from run.aside(f"{id}:answer", free_answers(part(arguments) | {"answers": answers}))


def _completed(tool: str, text: str, metadata: Json) -> Json | None:
    """A command that fails counts as completed too. None if a person stopped it."""
    if tool not in _SHELLS:
        return {"output": text, "error": tool == "invalid"}  # stands in for a malformed call
    output = "" if text == "(no output)" else text
    if (code := metadata.get("exit", metadata.get("exitCode"))) is not None:
        return {"output": output, "exit_code": code}
    if "User aborted the command" in text[-200:]:
        return None
    timed_out = "terminated command after exceeding timeout" in text[-500:]
    return {"output": output, "error": timed_out or None}


def _time(milliseconds: object) -> str | None:
    if isinstance(milliseconds, int | float) and 0 < milliseconds < _YEAR_3000:
        return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    return None
