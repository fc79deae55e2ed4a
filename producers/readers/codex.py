"""Codex rollouts, flat or wrapped. One call or message may be told in several records."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thrice.producers.identity import command_of, episode_id, step_id
from thrice.producers.machine_text import hook_refusal, never_ran, typed_text
from thrice.producers.readers.codex_output import codex_result
from thrice.producers.readers.codex_script import is_script, script_step
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import Json, Reader, decoded, part, run_name, text_of, texts
from thrice.producers.readers.results import refused

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_COMMAND_ENDS = ("exec_command_end", "CommandExecution")
_ESCALATIONS = ("sandbox_permissions", "with_escalated_permissions")
_ECHOES = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}


@dataclass
class _Call:
    id: str
    tool: str
    arguments: object
    reasoning: str | None
    cwd: str | None = None
    options: Json | None = None
    """For a command, the other arguments that bear on its result."""
    output: str = ""
    told: bool = False


class Codex(Reader):
    name = "Codex rollout"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._run = Dialogue(self.stem, "codex")
        self._named = False
        self._calls: dict[str, _Call] = {}
        self._processes: dict[str, _Call] = {}
        self._cwd: str | None = None
        # Newer releases also log each command of a script, and the script then adds nothing.
        self._logs_commands = False
        self._script: Json | None = None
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
            self._cwd = text_of(item.get("cwd")) or self._cwd
        if item.get("type") == "item_completed":
            item = part(item, "item")
        kind, call_id = text_of(item.get("type")), str(item.get("call_id") or item.get("id"))
        if kind in _COMMAND_ENDS:
            self._logs_commands, self._script = True, None
        elif kind == "message" or kind in _ECHOES or kind in _CALLS:
            yield from self._held_script()
        if kind == "message" or kind in _ECHOES:
            yield from self._message(_ECHOES.get(kind) or item.get("role"), item, kind in _ECHOES)
        elif kind == "reasoning":
            self._run.think(text_of(item.get("summary")))
        elif kind == "turn_aborted":
            self._run.interrupt()
        elif kind in _CALLS:
            arguments = decoded(item.get("arguments") or item.get("input") or item.get("action"))
            self._open(call_id, text_of(item.get("name")) or "shell", arguments)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._output(call_id, item.get("output"))
        elif kind in _COMMAND_ENDS:
            call = self._calls.get(call_id) or self._open(call_id, "shell", item)
            if item.get("status") != "declined" and item.get("exit_code") is not None:
                output = item.get("aggregated_output") or item.get("stderr") or item.get("stdout")
                yield from self._tell(call, {"output": output, "exit_code": item["exit_code"]})

    def finish(self) -> Iterator[Json]:
        yield from self._held_script()
        yield from self._run.end()

    def _held_script(self) -> Iterator[Json]:
        script, self._script = self._script, None
        if script:
            yield script

    def _begin(self, meta: Json) -> None:
        self._named = True
        session = episode_id(str(meta.get("id") or self.stem))
        by_agent = "subagent" in part(meta, "source")
        self._run = Dialogue(session, "codex", None if by_agent else "user")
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

    def _open(self, call_id: str, tool: str, arguments: object) -> _Call:
        given = part(arguments)
        if command := command_of(arguments):
            arguments = command
        self._thread = step_id(call_id, tool, arguments)
        call = _Call(self._thread, tool, arguments, self._run.reasoning(), self._cwd)
        if command:
            call.cwd = text_of(given.get("workdir") or given.get("cwd")) or self._cwd
            call.options = {name: given[name] for name in _ESCALATIONS if given.get(name)}
        self._calls[call_id] = call
        return call

    def _output(self, call_id: str, output: object) -> Iterator[Json]:
        call = self._calls.get(call_id) or self._open(call_id, "unknown", "")
        text = text_of(part(output).get("content") or output)
        if hook_refusal(text) is not None:
            yield from self._tell(call, refused(text))
            return
        if never_ran(text):
            yield from self._run.unrun(f"{call.id}:refused", text)
            return
        if is_script(call.tool, call.arguments):
            tool, arguments, fields = script_step(str(call.arguments), text)
            if not (self._logs_commands and tool == "exec_command"):
                fields |= {"reasoning": call.reasoning, "cwd": call.cwd}
                self._script = self._run.step(call.id, tool, arguments, fields)
            return
        result, process = codex_result(call.tool, call.arguments, text)
        # A long command ends in the result of a later poll, and the failure is the command's.
        if started := self._processes.get(str(part(call.arguments).get("session_id"))):
            started.output += result["output"]
            if "exit_code" in result:
                yield from self._tell(started, {**result, "output": started.output})
            result = {"output": result["output"], "error": False}
        elif process:
            self._processes[process], call.output = call, result["output"]
            return
        is_command = isinstance(call.arguments, str) and call.tool != "apply_patch"
        if "exit_code" in result or result.get("error") or not is_command:
            yield from self._tell(call, result)
        elif not call.told:  # an id of its own leaves room for a record that knows the exit code
            unknown = {"output": result["output"], "reasoning": call.reasoning}
            yield self._run.step(f"{call.id}:unknown", call.tool, call.arguments, unknown)

    def _tell(self, call: _Call, result: Json) -> Iterator[Json]:
        if not call.told:
            fields = {**result, "reasoning": call.reasoning, "cwd": call.cwd}
            given = {"cmd": call.arguments, **call.options} if call.options else call.arguments
            yield self._run.step(call.id, call.tool, given, fields)
        call.told, call.arguments, call.reasoning, call.output = True, "", None, ""


def _header(record: Json) -> Json:
    if record.get("type") == "session_meta":
        return part(record, "payload") or record
    return record if _is_flat_header(record) else {}


def _is_flat_header(record: Json) -> bool:
    return {"id", "timestamp", "instructions"} <= record.keys()
