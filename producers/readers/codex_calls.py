"""Makes one step of each call in a Codex rollout, however many records tell of it."""

from collections.abc import Iterator
from dataclasses import dataclass

from thrice.producers.events.harness_text import hook_refusal, never_ran
from thrice.producers.events.ids import command_of, step_id
from thrice.producers.readers.codex_output import cell, codex_result, mcp_result
from thrice.producers.readers.codex_script import is_script, script_call
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import Json, part, text_of
from thrice.producers.readers.results import refused

_ESCALATIONS = ("sandbox_permissions", "with_escalated_permissions")


@dataclass
class _Call:
    id: str
    tool: str
    arguments: object
    reasoning: str | None
    cwd: str | None = None
    options: Json | None = None
    """For a command, the other arguments that bear on its result."""
    alias: str | None = None
    by_script: bool = False
    output: str = ""
    told: bool = False


class Calls:
    def __init__(self, run: Dialogue) -> None:
        self._run = run
        self.cwd: str | None = None
        self._calls: dict[str, _Call] = {}
        self._running: dict[str, _Call] = {}
        # Newer releases also log each command of a script, and the script then adds nothing.
        self._logs_commands = False
        self._held: list[Json] = []

    def __contains__(self, call_id: str) -> bool:
        return call_id in self._calls

    def open(self, call_id: str, tool: str, arguments: object, namespace: str = "") -> str:
        """Returns the id that the step will have."""
        given, command = part(arguments), command_of(arguments)
        id = step_id(call_id, tool, command or arguments)
        call = _Call(id, tool, command or arguments, self._run.reasoning(), self.cwd)
        if is_script(tool, arguments):
            call.by_script = True
            call.tool, call.arguments = script_call(str(arguments))
            given = part(call.arguments)
            command = command_of(given)
        elif namespace.startswith("mcp__"):  # a hook is told the full name
            call.tool = f"{namespace.rstrip('_')}__{tool.lstrip('_')}"
            call.alias = None if command else step_id(call_id, call.tool, arguments)
        if command:
            call.arguments = command
            call.cwd = text_of(given.get("workdir") or given.get("cwd")) or self.cwd
            call.options = {name: given[name] for name in _ESCALATIONS if given.get(name)}
        self._calls[call_id] = call
        return id

    def released(self) -> list[Json]:
        """A script's step is held until it is clear that no record of its commands follows."""
        held, self._held = self._held, []
        return held

    def command_ended(self, call_id: str, item: Json) -> Iterator[Json]:
        self._logs_commands, self._held = True, []
        if item.get("status") != "declined" and item.get("exit_code") is not None:
            output = item.get("aggregated_output") or item.get("stderr") or item.get("stdout")
            result = {"output": output, "exit_code": item["exit_code"]}
            yield from self._tell(self._calls[call_id], result)

    def mcp_call_ended(self, call_id: str, item: Json) -> Iterator[Json]:
        """Only this record has the server's verdict. It precedes the output."""
        call = self._calls[call_id]
        if result := mcp_result(item):
            yield from self._tell(call, result)
        else:
            call.told = True
            self._run.interrupt()

    def answered(self, call_id: str, output: object) -> Iterator[Json]:
        call, text = self._calls[call_id], text_of(part(output).get("content") or output)
        if hook_refusal(text) is not None:
            yield from self._tell(call, refused(text))
            return
        if never_ran(text):
            yield from self._run.unrun(f"{call.id}:refused", text)
            return
        result, process = codex_result(call.tool, call.arguments, text)
        # A long command ends in the result of a later poll, and the failure is the command's.
        given = part(call.arguments)
        polled = cell(given["cell_id"]) if "cell_id" in given else str(given.get("session_id"))
        if started := self._running.get(polled):
            started.output += result["output"]
            if process:
                self._running[process] = started
            elif "exit_code" in result or (started.by_script and "cell_id" in given):
                yield from self._tell(started, {**result, "output": started.output})
            result = {"output": result["output"], "error": False}
        elif process:
            self._running[process], call.output = call, result["output"]
            return
        is_command = isinstance(call.arguments, str) and call.tool != "apply_patch"
        if "exit_code" in result or result.get("error") or call.by_script or not is_command:
            yield from self._tell(call, result)
        elif not call.told:  # an id of its own leaves room for a record that knows the exit code
            unknown = {"output": result["output"], "reasoning": call.reasoning}
            yield self._run.step(f"{call.id}:unknown", call.tool, call.arguments, unknown)

    def _tell(self, call: _Call, result: Json) -> Iterator[Json]:
        is_scripted_command = call.by_script and call.tool == "exec_command"
        if not (call.told or (is_scripted_command and self._logs_commands)):
            fields = {**result, "reasoning": call.reasoning, "cwd": call.cwd, "alias": call.alias}
            given = call.arguments
            if call.options or is_scripted_command:
                given = {"cmd": given, **(call.options or {})}
            step = self._run.step(call.id, call.tool, given, fields)
            if is_scripted_command:
                self._held.append(step)
            else:
                yield step
        call.told, call.arguments, call.reasoning, call.output = True, "", None, ""
