"""Seed examples: written by hand, or exported from another project."""

import json
from collections.abc import Iterator
from hashlib import blake2b
from typing import BinaryIO

import msgspec
from msgspec import Struct

from thrice.producers.events import BARE_TOOL, MAX_EVENT_BYTES, BadEvent, Event, clean
from thrice.producers.readers.refusal import Refusal
from thrice.producers.readers.values import read_values


class _Step(Struct):
    action: str
    observation: str | None = None
    reasoning: str | None = None


class _Seed(Struct):
    goal: str
    plan: str | None = None
    steps: list[_Step] = []


def read_seeds(stream: BinaryIO) -> Iterator[list[Event] | Refusal]:
    """The events of each seed. They are named by its content, so a second load adds nothing."""
    for value in read_values(stream, MAX_EVENT_BYTES):
        if isinstance(value, Refusal):
            yield value
            continue
        listed = isinstance(value.data, list)
        for number, data in enumerate(value.data if listed else [value.data], 1):
            try:
                yield _events(msgspec.convert(data, _Seed))
            except (msgspec.ValidationError, BadEvent) as error:
                where = f"seed {number}: " if listed else ""
                yield Refusal(value.line, f"{where}{error}".replace("`$.", "`"))


def _events(seed: _Seed) -> list[Event]:
    first, *seen = [step.observation for step in seed.steps] or [None]
    task = {"kind": "task", "goal": seed.goal, "plan": seed.plan, "observation": first}
    drafts: list[dict[str, object]] = [task | {"seed": True}]
    for step, output in zip(seed.steps, [*seen, None], strict=False):
        # A seed may show an error being dealt with, and no agent has made that mistake.
        call = {"kind": "step", "tool": BARE_TOOL, "input": step.action, "error": False}
        drafts.append(call | {"reasoning": step.reasoning, "output": output})
    drafts.append({"kind": "outcome", "success": True})
    content = json.dumps(msgspec.to_builtins(seed)).encode()
    name = f"seed-{blake2b(content, digest_size=8).hexdigest()}"
    return [clean(d | {"episode": name, "id": f"{name}:{at}"}) for at, d in enumerate(drafts)]
