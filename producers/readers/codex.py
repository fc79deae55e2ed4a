"""Codex rollouts, flat or wrapped. One call or message may be told in several records."""

from collections.abc import Iterator
from pathlib import Path

from thrice.producers.events.harness_text import typed_text
from thrice.producers.events.ids import episode_id
from thrice.producers.readers.codex_calls import Calls
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import Json, Reader, decoded, part, run_name, text_of, texts

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_COMMAND_ENDS = ("exec_command_end", "CommandExecution")
_MCP_ENDS = ("mcp_tool_call_end", "McpToolCall")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_ECHOES = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}


class Codex(Reader):
    name = "Codex rollout"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._run = Dialogue(self.stem, "codex")
        self._named = False
        self._calls = Calls(self._run)
        self._last_said: tuple[object, str, bool] | None = None
        # Messages have no id. They are known by what came before, which a fork replays too.
        self._thread = self.stem

    @staticmethod
    def recognises(record: Json) -> bool:
        wrapped = record.get("type") in _WRAPPERS and "payload" in record
        return wrapped or "record_type" in record or _is_flat_header(record)

    @staticmethod
    def folder(record: Json) -> str | None:
        told = text_of(record.get("content")).partition("<environment_context>")[2]
        folder = told.partition("<cwd>")[2].partition("</cwd>")[0]
        return text_of(part(record, "payload").get("cwd")) or folder or None

    @staticmethod
    def remote(record: Json) -> str | None:
        return text_of(part(part(record, "payload") or record, "git").get("repository_url")) or None

    @staticmethod
    def conversation(record: Json) -> str | None:
        return text_of(_header(record).get("id")) or None

    @staticmethod
    def parent(record: Json) -> str | None:
        header = _header(record)
        spawn = part(header, "source", "subagent", "thread_spawn")
        return text_of(header.get("parent_thread_id") or spawn.get("parent_thread_id")) or None

    def feed(self, record: Json) -> Iterator[Json]:
        item = part(record, "payload") or record
        if not self._named and _header(record):
            self._begin(item)
        self._run.time = record.get("timestamp") or self._run.time
        if record.get("type") in ("session_meta", "turn_context"):
            self._calls.cwd = text_of(item.get("cwd")) or self._calls.cwd
        if item.get("type") == "item_completed":
            item = part(item, "item")
        kind, call_id = text_of(item.get("type")), str(item.get("call_id") or item.get("id"))
        if kind == "message" or kind in _ECHOES or kind in _CALLS:
            yield from self._calls.released()
        if kind == "message" or kind in _ECHOES:
            yield from self._message(_ECHOES.get(kind) or item.get("role"), item, kind in _ECHOES)
        elif kind == "reasoning":
            self._run.think(text_of(item.get("summary")))
        elif kind == "turn_aborted":
            self._run.interrupt()
        elif kind in _CALLS:
            arguments = decoded(item.get("arguments") or item.get("input") or item.get("action"))
            tool = text_of(item.get("name")) or "shell"
            self._open(call_id, tool, arguments, text_of(item.get("namespace")))
        elif kind in (*_OUTPUTS, *_COMMAND_ENDS, *_MCP_ENDS):
            yield from self._result(kind, call_id, item)

    def finish(self) -> Iterator[Json]:
        yield from self._calls.released()
        yield from self._run.end()

    def _begin(self, meta: Json) -> None:
        self._named = True
        session = episode_id(str(meta.get("id") or self.stem))
        by_agent = "subagent" in part(meta, "source")
        self._run = Dialogue(session, "codex", None if by_agent else "user")
        self._calls = Calls(self._run)
        self._thread = str(meta.get("forked_from_id") or session)

    def _message(self, role: object, item: Json, is_echo: bool) -> Iterator[Json]:
        blocks = texts(item.get("content") or item.get("message"))
        text = "\n".join(filter(None, map(typed_text, blocks)) if role == "user" else blocks)
        if self._last_said == (role, text, not is_echo):
            self._last_said = None
            return
        if text and role in ("user", "assistant"):
            self._last_said = role, text, is_echo
            self._thread = run_name("message", [self._thread, text])
        if role == "user":
            yield from self._run.prompt(self._thread, blocks)
        elif role == "assistant":
            yield from self._run.reply(self._thread, text)

    def _open(self, call_id: str, tool: str, arguments: object, namespace: str = "") -> None:
        self._thread = self._calls.open(call_id, tool, arguments, namespace)

    def _result(self, kind: str, call_id: str, item: Json) -> Iterator[Json]:
        """A call that a script made, or that began before the file does, is known by its end."""
        is_new = call_id not in self._calls
        if kind in _COMMAND_ENDS:
            if is_new:
                self._open(call_id, "shell", item)
            return self._calls.command_ended(call_id, item)
        if kind in _MCP_ENDS:
            if is_new:
                call = part(item, "invocation") or item
                tool = f"mcp__{text_of(call.get('server'))}__{text_of(call.get('tool'))}"
                self._calls.open(call_id, tool, call.get("arguments"))
            return self._calls.mcp_call_ended(call_id, item)
        if is_new:
            self._open(call_id, "unknown", "")
        return self._calls.answered(call_id, item.get("output"))


def _header(record: Json) -> Json:
    if record.get("type") == "session_meta":
        return part(record, "payload") or record
    return record if _is_flat_header(record) else {}


def _is_flat_header(record: Json) -> bool:
    return {"id", "timestamp", "instructions"} <= record.keys()
