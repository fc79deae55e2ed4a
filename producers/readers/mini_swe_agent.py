"""mini-swe-agent runs: chat messages in which the "user" is mostly the shell."""

import re
from collections.abc import Iterator

from thrice.producers.events.ids import command_of
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import (
    Json,
    Reader,
    decoded,
    objects,
    part,
    role_of,
    run_name,
    text_of,
)

_FENCE = re.compile(r"^```(?:bash|mswea_bash_command)[ \t]*\r?\n", re.M)
_GAVE_UP = ("LimitsExceeded", "TimeExceeded", "RepeatedFormatError")


class MiniSweAgent(Reader):
    name = "mini-swe-agent run"

    @staticmethod
    def recognises(record: Json) -> bool:
        if str(record.get("trajectory_format")).startswith("mini-swe-agent"):
            return True
        shown = (text_of(message.get("content")) for message in objects(record.get("messages")))
        return any(text.startswith("<returncode>") for text in shown)

    def feed(self, record: Json) -> Iterator[Json]:
        messages = objects(record.get("messages"))
        # The file is saved again after each step, so a run is best known by how it began.
        began = next(filter(None, map(_time, messages)), None)
        name = record.get("instance_id") or self.stem
        run = Dialogue(
            run_name(name, [began, messages[:3]] if began else messages), "mini-swe-agent"
        )
        run.time = began
        commands: list[str] = []
        goal = ""
        for index, message in enumerate(messages):
            id, role, text = f"{run.episode}:{index}", role_of(message), _text(message)
            run.time = _time(message) or run.time
            if role == "assistant":
                thought, commands = _actions(message, text)
                run.think(thought)
            elif role == "user" and not goal and not commands:
                if goal := _goal(text, record):
                    yield run.event("task", id, goal=goal, task=record.get("instance_id"))
            elif commands and role != "exit":
                command = commands.pop(0)
                if result := _result(message, text):
                    yield run.step(id, "bash", command, result)
        yield from run.end(False if part(record, "info").get("exit_status") in _GAVE_UP else None)


def _text(message: Json) -> str:
    return text_of(message.get("content") or message.get("output"))


def _time(message: Json) -> object:
    extra = part(message, "extra")
    return extra.get("timestamp") or part(extra, "response").get("created")


def _goal(prompt: str, record: Json) -> str:
    """The task without the standing instructions that the template puts around it."""
    template = text_of(part(record, "info", "config", "agent").get("instance_template"))
    before, *after = re.split(r"\{\{ ?task ?\}\}", template, maxsplit=1)
    if after and prompt.startswith(before):
        closing = after[0].partition("{")[0].strip()[:200]
        prompt = prompt[len(before) :]
        return (prompt.rpartition(closing)[0] or prompt if closing else prompt).strip()
    return (_between(prompt, "pr_description") or prompt).strip()


def _actions(message: Json, text: str) -> tuple[str, list[str]]:
    """What the model thought, and the commands it asked for."""
    thought, *blocks = _FENCE.split(text)
    calls = objects(part(message, "extra").get("actions")) or [
        decoded(part(call, "function").get("arguments"))
        for call in objects(message.get("tool_calls"))
    ]
    commands = [command_of(call) or "" for call in calls]
    fenced = [block.partition("\n```")[0].strip() for block in blocks[-1:]]
    return thought.strip().removeprefix("THOUGHT:").strip(), commands or fenced


def _result(message: Json, text: str) -> Json | None:
    """None when nothing ran, as for a complaint about the format or the final patch."""
    extra, shown = part(message, "extra"), part(decoded(text))
    problem = text_of(extra.get("exception_info") or shown.get("exception_info"))
    if problem == "action was not executed":
        return None
    output = extra.get("raw_output", shown.get("output"))
    if output is None:
        ends = (_between(text, tag) for tag in ("output_head", "output_tail"))
        output = _between(text, "output") or "\n[... cut ...]\n".join(filter(None, ends))
    code = extra.get("returncode", shown.get("returncode"))
    if code is None and (tag := re.search(r"^<returncode>(-?[0-9]{1,10})<", text[:999], re.M)):
        code = int(tag[1])
    if code is not None:
        return {"output": output, "exit_code": code, "error": problem or None}
    if "</command> timed out" in text:
        return {"output": output, "error": "The command timed out and has been killed."}
    return None


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip("\r\n")
