"""Lists of chat messages, as OpenAI (chat and Responses) and Anthropic lay them out."""

from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

from thrice.producers.events.harness_text import never_ran, user_role
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import (
    Json,
    Reader,
    decoded,
    objects,
    part,
    result_text,
    role_of,
    run_name,
    text_of,
    texts,
)
from thrice.producers.readers.results import flagged, judged


class MessageList(Reader):
    """A conversation a record, or a message a record."""

    name = "message list"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._loose: list[Json] = []

    @staticmethod
    def recognises(record: Json) -> bool:
        messages = objects(record.get("messages")) or [record]
        return any("role" in message and "content" in message for message in messages)

    def feed(self, record: Json) -> Iterator[Json]:
        if "messages" in record:
            name = record.get("id") or self.stem
            yield from self._conversation(name, objects(record["messages"]))
        else:
            self._loose.append(record)

    def finish(self) -> Iterator[Json]:
        return self._conversation(self.stem, self._loose)

    def _conversation(self, name: object, messages: list[Json]) -> Iterator[Json]:
        run = Dialogue(run_name(name, messages), None, user_role())
        yield from Chat(run).events(messages)
        yield from run.end()


class Chat:
    """Pairs calls with results by id and then by order, since ids may repeat or be missing."""

    def __init__(self, run: Dialogue) -> None:
        self._run = run
        self._calls: defaultdict[str, deque[Json]] = defaultdict(deque)

    def events(self, messages: list[Json]) -> Iterator[Json]:
        for index, message in enumerate(messages):
            id, role = f"{self._run.episode}:{index}", role_of(message)
            content = message.get("content")
            if message.get("type") in ("function_call", "custom_tool_call"):
                self._call(message.get("call_id"), message)
            elif message.get("type") in ("function_call_output", "custom_tool_call_output"):
                yield from self._result(id, message.get("call_id"), message.get("output"), None)
            elif role in ("tool", "function"):
                call_id = message.get("tool_call_id") or message.get("id")
                failed = _failed(message)
                yield from self._result(id, call_id, content, failed, message.get("name"))
            elif role == "assistant":
                yield from self._assistant(id, message)
            elif role == "user":
                yield from self._user(id, content)
            elif role not in ("", "system", "developer"):
                yield self._run.event("message", id, role=role)  # to be refused, by its role

    def _assistant(self, id: str, message: Json) -> Iterator[Json]:
        self._calls.clear()  # a call left unanswered must not take a later one's result
        yield from self._run.reply(id, text_of(message.get("content")))
        blocks = [b for b in objects(message.get("content")) if b.get("type") == "tool_use"]
        for call in blocks + objects(message.get("tool_calls")):
            self._call(call.get("id"), part(call, "function") or part(call, "custom") or call)
        if call := part(message, "function_call"):
            self._call(None, call)

    def _user(self, id: str, content: object) -> Iterator[Json]:
        for number, block in enumerate(objects(content)):
            if block.get("type") == "tool_result" and block.get("status") != "running":
                call_id, result = block.get("tool_use_id"), block.get("content")
                yield from self._result(f"{id}.{number}", call_id, result, bool(_failed(block)))
        yield from self._run.prompt(id, texts(content))

    def _call(self, call_id: object, call: Json) -> None:
        self._calls[str(call_id)].append(call)

    def _result(
        self, id: str, call_id: object, content: object, failed: bool | None, name: object = None
    ) -> Iterator[Json]:
        waiting = self._calls[str(call_id)]
        call = waiting.popleft() if waiting else {}
        tool = text_of(call.get("name") or name)
        arguments, text = decoded(call.get("arguments", call.get("input"))), result_text(content)
        if failed is not False and never_ran(text):
            yield from self._run.unrun(id, text)
            return
        result = judged(tool, arguments, text) if failed is None else flagged(tool, text, failed)
        yield self._run.step(f"{id}:{call_id}" if call_id else id, tool, arguments, result)


def _failed(result: Json) -> bool | None:
    """None if the result has no flag."""
    if result.get("status") in ("failed", "error"):
        return True
    flag = result.get("is_error", result.get("error"))
    return flag if isinstance(flag, bool) else None
