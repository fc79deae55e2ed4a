"""An example as a conversation to fine-tune a model on."""

from collections.abc import Mapping
from typing import Any

from thrice.pipeline.examples.screen import WITHHELD
from thrice.producers.events import GAP

SYSTEM = (
    "You are an agent that reaches a goal one action at a time. "
    "Each turn, think about what you have observed, then choose an action."
)


def unfit(example: Mapping[str, Any]) -> str | None:
    """Why a model should not be taught this example, or None."""
    steps = example["steps"]
    if not steps:
        return "no steps"
    if example["length"] > len(steps):
        return "steps missing from the middle"
    if any(WITHHELD in step["reasoning"] + step["action"] for step in steps):
        return "a withheld thought or action"
    if any(GAP in step["action"] for step in steps):
        return "an action too long to keep whole"
    return None


def conversation(example: Mapping[str, Any]) -> dict[str, list[dict[str, str]]]:
    """The example as chat messages, up to its last action. The tuned agent makes no plan."""
    messages = [{"role": "system", "content": SYSTEM}]
    for at, step in enumerate(example["steps"]):
        seen = f"Observation: {step['observation']}".rstrip()
        if at == 0:
            seen = f"Goal: {example['goal']}" + (f"\n{seen}" if step["observation"] else "")
        thought = f"Thought: {step['reasoning']}\n" if step["reasoning"] else ""
        messages.append({"role": "user", "content": seen})
        messages.append({"role": "assistant", "content": f"{thought}Action: {step['action']}"})
    return {"messages": messages}
