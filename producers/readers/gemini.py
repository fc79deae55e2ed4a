"""Gemini CLI's chats: one document, or a header and then a line for each change of a message."""

from collections.abc import Iterator
from pathlib import Path

from thrice.producers.environment.git_files import read_text
from thrice.producers.events.ids import episode_id
from thrice.producers.readers.answers import free_answers
from thrice.producers.readers.dialogue import Dialogue, StepAliases
from thrice.producers.readers.gemini_output import gemini_result
from thrice.producers.readers.reader import (
    Json,
    Reader,
    decoded,
    objects,
    part,
    run_name,
    text_of,
    texts,
    within,
)

_REFERENCED = "--- Content from referenced files ---"
# The program's own words, sent in the user's name.
_NOTICES = ("System: ", "I ran the following shell command:", "This is the Gemini CLI.")


class Gemini(Reader):
    name = "Gemini CLI chat"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._header: Json = {}
        self._messages: dict[str, Json] = {}
        self._aliases = StepAliases()
        self._cwd = self.folder_of(path)

    @staticmethod
    def recognises(record: Json) -> bool:
        is_reply = record.get("type") == "gemini" and "content" in record
        return is_reply or {"sessionId", "projectHash"} <= record.keys()

    @staticmethod
    def folder_of(path: Path) -> str | None:
        project = next((up.parent for up in path.absolute().parents if up.name == "chats"), None)
        return (project and read_text(project / ".project_root").strip()) or None

    @staticmethod
    def conversation(record: Json) -> str | None:
        return text_of(record.get("sessionId")) or None

    def feed(self, record: Json) -> Iterator[Json]:
        """A later line may change any message, so events wait for the end.

        What a rewind or a compression drops from the model's history still happened, and is kept.
        """
        if "type" in record:
            self._messages[_key(record)] = record
        else:
            change = part(record, "$set") or record
            self._header = change | self._header
            for message in objects(change.get("messages")):
                self._messages.setdefault(_key(message), message)
        return iter(())

    def finish(self) -> Iterator[Json]:
        session = self.conversation(self._header) or self.stem
        run = Dialogue(episode_id(session), "gemini")
        if self._header.get("kind") == "subagent":
            run = Dialogue(episode_id(session, self.stem), "gemini", None)
        run.time = self._header.get("startTime")
        for id, message in self._messages.items():
            run.time = message.get("timestamp") or run.time
            if message.get("type") == "user":
                yield from run.prompt(id, [_typed(message)])
            elif message.get("type") == "gemini":
                yield from self._reply(run, id, message)
            elif text_of(message.get("content")).startswith("Request cancelled"):
                run.interrupt()
        yield from run.end()

    def _reply(self, run: Dialogue, id: str, message: Json) -> Iterator[Json]:
        for thought in objects(message.get("thoughts")):
            run.think(text_of(thought.get("description")))
        content = message.get("content")
        spoken = [block for block in objects(content) if not block.get("thought")]
        yield from run.reply(id, text_of(spoken if objects(content) else content))
        for number, call in enumerate(objects(message.get("toolCalls"))):
            run.time = call.get("timestamp") or run.time
            yield from self._call(run, f"{id}:{number}", call)

    def _call(self, run: Dialogue, id: str, call: Json) -> Iterator[Json]:
        tool, arguments, status = text_of(call.get("name")), call.get("args"), call.get("status")
        if not call.get("result") and status not in ("success", "error", "cancelled"):
            return  # it had not ended when the chat was saved
        responses = (
            part(each, "functionResponse", "response") for each in objects(call.get("result"))
        )
        response = next(filter(None, responses), {})
        text = text_of(response.get("output") or response.get("error") or call.get("resultDisplay"))
        result = gemini_result(tool, text, status == "error" or bool(response.get("error")))
        if result is None or status == "cancelled":
            run.interrupt()
            return
        given = part(arguments)
        cwd = within(self._cwd, text_of(given.get("dir_path") or given.get("directory")))
        alias = self._aliases.next(run.episode, arguments, result)
        yield run.step(id, tool, arguments, result | {"cwd": cwd, "alias": alias})
        if tool == "ask_user":
            yield from run.aside(f"{id}:answer", free_answers(given | part(decoded(text))))


def _key(message: Json) -> str:
    return text_of(message.get("id")) or run_name("message", message)


def _typed(message: Json) -> str:
    """`displayContent` is the prompt before its files were read in or its command was expanded."""
    shown = text_of(message.get("displayContent"))
    text = (shown or "\n".join(texts(message.get("content")))).partition(_REFERENCED)[0]
    return "" if shown.startswith("/") or text.startswith(_NOTICES) else text
