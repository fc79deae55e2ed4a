"""Copilot CLI's event logs: an event a line, with a call's start and its end on different lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thrice.producers.events.ids import episode_id
from thrice.producers.readers.copilot_output import POLLS, SHELLS, copilot_result
from thrice.producers.readers.dialogue import Dialogue, StepAliases
from thrice.producers.readers.reader import Json, Reader, decoded, part, run_name, text_of
from thrice.producers.readers.results import refused

_OPENINGS = ("session.start", "session.resume")
_KINDS = (*_OPENINGS, "user.message", "assistant.message", "tool.execution_start")
_MACHINE_SOURCES = ("skill", "agent-", "system")
_FREE_ANSWER = "User responded: "


@dataclass
class _Call:
    tool: str
    arguments: object
    context: Json
    output: str = ""


class Copilot(Reader):
    name = "Copilot CLI log"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._session = path.absolute().parent.name if self.stem == "events" else self.stem
        self._dialogues: dict[str, Dialogue] = {}
        self._calls: dict[str, _Call] = {}
        self._running: dict[str, tuple[Dialogue, _Call]] = {}
        self._aliases = StepAliases()
        self._cwd: str | None = None

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("type") in _KINDS and isinstance(record.get("data"), dict)

    @staticmethod
    def folder(record: Json) -> str | None:
        return text_of(_context(record).get("cwd")) or None

    @staticmethod
    def remote(record: Json) -> str | None:
        context = _context(record)
        host = text_of(context.get("repositoryHost")) or "github.com"
        return f"{host}:{name}" if (name := text_of(context.get("repository"))) else None

    @staticmethod
    def conversation(record: Json) -> str | None:
        opens = record.get("type") == "session.start"
        return (opens and text_of(part(record, "data").get("sessionId"))) or None

    def feed(self, record: Json) -> Iterator[Json]:
        kind, data = record.get("type"), part(record, "data")
        self._session = self.conversation(record) or self._session
        self._cwd = self.folder(record) or self._cwd
        run = self._dialogue(text_of(record.get("agentId") or data.get("parentToolCallId")))
        run.time = record.get("timestamp") or run.time
        id = text_of(record.get("id")) or run_name(run.episode, record)
        if kind == "user.message" and _is_typed(data):
            yield from run.prompt(id, [text_of(data.get("content"))])
        elif kind == "assistant.message":
            run.think(text_of(data.get("reasoningText")))
            yield from run.reply(id, text_of(data.get("content")))
        elif kind == "abort":
            run.interrupt()
        elif kind == "tool.execution_start":
            context = {"reasoning": run.reasoning(), "cwd": self._cwd}
            call = _Call(text_of(data.get("toolName")), decoded(data.get("arguments")), context)
            self._calls[str(data.get("toolCallId"))] = call
        elif kind == "tool.execution_complete":
            yield from self._completed(run, id, data)
        elif kind == "system.notification":
            yield from self._notified(id, part(data, "kind"))

    def finish(self) -> Iterator[Json]:
        for dialogue in self._dialogues.values():
            yield from dialogue.end()

    def _dialogue(self, subagent: str) -> Dialogue:
        if (episode := episode_id(self._session, subagent)) not in self._dialogues:
            self._dialogues[episode] = Dialogue(episode, "copilot", None if subagent else "user")
        return self._dialogues[episode]

    def _completed(self, run: Dialogue, id: str, data: Json) -> Iterator[Json]:
        call = self._calls.pop(str(data.get("toolCallId")), None) or _Call("unknown", "", {})
        error, failed = part(data, "error"), data.get("success") is False
        text = text_of(part(data, "result").get("content")) or text_of(error.get("message"))
        result, shell = copilot_result(call.tool, text, failed)
        if result is None or error.get("code") == "rejected":
            yield from run.unrun(id, text)
            return
        if error.get("code") == "denied":
            result = refused(text)
        elif (
            call.tool in SHELLS
            and type(code := part(data, "shellExecution").get("exitCode")) is int
        ):
            result, shell = {"output": result["output"], "exit_code": code}, None
        if shell:
            self._running[shell], call.output = (run, call), result["output"]
        elif call.tool in POLLS and not failed:
            yield from self._polled(id, str(part(call.arguments).get("shellId")), text)
        # A subagent's hooks are told its own id as the session's.
        alias = self._aliases.next(run.episode.rpartition("/")[2], call.arguments, result)
        yield run.step(id, call.tool, call.arguments, result | call.context | {"alias": alias})
        if call.tool == "ask_user" and text.startswith(_FREE_ANSWER):
            yield from run.aside(f"{id}:answer", text.removeprefix(_FREE_ANSWER))

    def _polled(self, id: str, shell: str, text: str) -> Iterator[Json]:
        """A long command ends in the result of a later poll, and the failure is the command's."""
        if shell in self._running and (result := copilot_result(SHELLS[0], text)[0]):
            call = self._running[shell][1]
            call.output = "\n".join(filter(None, (call.output, result["output"])))
            if "exit_code" in result:
                yield self._ended(id, shell, result["exit_code"])

    def _notified(self, id: str, notice: Json) -> Iterator[Json]:
        """A failure waits for the poll that has its output. A success is often never polled."""
        if (shell := str(notice.get("shellId"))) in self._running and notice.get("exitCode") == 0:
            yield self._ended(id, shell, 0)

    def _ended(self, id: str, shell: str, code: int) -> Json:
        run, call = self._running.pop(shell)
        result = {"output": call.output, "exit_code": code} | call.context
        return run.step(f"{id}:ended", call.tool, call.arguments, result)


def _context(record: Json) -> Json:
    if record.get("type") == "session.context_changed":
        return part(record, "data")
    return part(record, "data", "context") if record.get("type") in _OPENINGS else {}


def _is_typed(message: Json) -> bool:
    by_machine = text_of(message.get("source")).startswith(_MACHINE_SOURCES)
    return not (by_machine or message.get("isAutopilotContinuation"))
