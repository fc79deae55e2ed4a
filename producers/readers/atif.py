"""Harbor's Agent Trajectory Interchange Format: each step holds its calls and their results."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from thrice.producers.events.codec import parse
from thrice.producers.events.harness_text import never_ran, user_role
from thrice.producers.events.ids import step_id
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import (
    Json,
    Reader,
    objects,
    part,
    role_of,
    run_name,
    text_of,
    texts,
)
from thrice.producers.readers.results import flagged, judged


class Atif(Reader):
    name = "ATIF run"

    @staticmethod
    def recognises(record: Json) -> bool:
        return str(record.get("schema_version")).startswith("ATIF")

    def feed(self, record: Json) -> Iterator[Json]:
        yield from self._trajectory(record, user_role(), _verdict(self.path.resolve().parent))

    def _trajectory(self, record: Json, role: str | None, success: bool | None) -> Iterator[Json]:
        steps = objects(record.get("steps"))
        agent = text_of(part(record, "agent").get("name")) or None
        run = Dialogue(run_name(record.get("session_id") or self.stem, steps), agent, role)
        for index, step in enumerate(steps):
            if step.get("is_copied_context"):
                continue
            id, message = f"{run.episode}:{index}", step.get("message")
            run.time = step.get("timestamp") or run.time
            aside = part(step, "extra").get("is_sidechain")
            if role_of(step, "source") == "user" and not aside:
                yield from run.prompt(id, texts(message))
            elif role_of(step, "source") == "assistant":
                if not aside and not step.get("tool_calls"):
                    yield from run.reply(id, text_of(message))
                run.think(text_of(step.get("reasoning_content") or message))
                yield from _calls(run, id, step)
        yield from run.end(success)
        for subagent in objects(record.get("subagent_trajectories")):
            yield from self._trajectory(subagent, None, None)


def _calls(run: Dialogue, id: str, step: Json) -> Iterator[Json]:
    results = objects(part(step, "observation").get("results"))
    by_call = {str(result.get("source_call_id")): result for result in results}
    unnamed = (result for result in results if not result.get("source_call_id"))
    for number, call in enumerate(objects(step.get("tool_calls"))):
        call_id = str(call.get("tool_call_id"))
        tool, arguments = text_of(call.get("function_name")), call.get("arguments")
        result = by_call.get(call_id) or next(unnamed, None)
        own_id = step_id(f"{id}.{number}:{call_id}", tool, arguments)
        if result is None:
            yield run.step(own_id, tool, arguments, {})
            continue
        extra = part(step, "extra") | part(result, "extra")
        # A converter decorates the content, and may keep the original with its flag.
        original = part(extra, "tool_result_metadata", "raw_tool_result")
        text = text_of((original or result).get("content"))
        failed = extra.get("tool_result_is_error", False if original else None)
        if failed is not False and never_ran(text):
            yield from run.unrun(own_id, text)
        elif failed is None:
            yield run.step(own_id, tool, arguments, judged(tool, arguments, text))
        else:
            yield run.step(own_id, tool, arguments, flagged(tool, text, bool(failed)))


def _verdict(folder: Path) -> bool | None:
    """The reward is in a file of the trial, beside the trajectory or above its `agent` folder."""
    trial = folder.parent if folder.name == "agent" else folder
    for name in ("result.json", "reward.txt", "verifier/reward.txt"):
        with suppress(OSError, ValueError):
            found = parse((trial / name).read_bytes())
            rewards = list(part(found, "verifier_result", "rewards").values()) or [found]
            if all(isinstance(reward, int | float) for reward in rewards):
                return all(reward >= 1 for reward in rewards)
    return None
