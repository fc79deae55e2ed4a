"""Retrieval: goal and plan choose trajectories, then the state chooses some steps of each."""

from collections.abc import Callable, Sequence
from typing import Literal

from rapidfuzz import fuzz

from thrice.pipeline.examples.trajectory import Step

WINDOW = 5

Vector = list[float]
Embed = Callable[[str], Vector]
StateKey = Literal["observation", "reasoning"]


def stored_vectors(goal: str, plan: str, embed: Embed) -> dict[str, Vector]:
    """An example's vectors, scaled so that a dot product with `query_vector` is a mean cosine."""
    of_goal = embed(goal)
    both = [x / 2 for x in of_goal + embed(plan)] if plan else of_goal + [0.0] * len(of_goal)
    return {"goal": of_goal, "goal_and_plan": both}


def query_vector(goal: str, plan: str, embed: Embed) -> tuple[str, Vector]:
    """The name of the stored vector to search, and what to search it for."""
    return ("goal_and_plan", embed(goal) + embed(plan)) if plan else ("goal", embed(goal))


def states(steps: Sequence[Step], key: StateKey) -> dict[str, int]:
    """The texts to compare with the agent's state, each with the first step that has it.

    Empty if the trajectory is so short that every window is the same. An agent that records no
    reasoning is matched by its actions.
    """
    if len(steps) <= WINDOW // 2 + 1:
        return {}
    texts = [getattr(step, key) for step in steps]
    if not any(texts):
        texts = [step.action for step in steps]
    return {text: at for at, text in reversed(list(enumerate(texts))) if text}


def window(centre: int, length: int) -> range:
    """The steps around `centre`. At either end of the trajectory the window is shorter."""
    return range(max(0, centre - WINDOW // 2), min(length, centre + (WINDOW + 1) // 2))


def affordable(texts: Sequence[str], state: str, budget: int) -> list[str]:
    """The texts most like `state` in spelling, up to about `budget` characters."""
    chosen = []
    for text in sorted(texts, key=lambda text: -fuzz.ratio(text, state)):
        chosen.append(text)
        if (budget := budget - len(text)) <= 0:
            break
    return chosen
