"""Past successes at goals like this one."""

from typing import Annotated, TypedDict

import numpy as np
from msgspec import Meta

from thrice.pipeline.embedder import Vector
from thrice.pipeline.examples import retrieval
from thrice.pipeline.examples.exemplars import rated
from thrice.pipeline.examples.trajectory import MAX_GOAL, MAX_STATE, Step
from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.events import MAX_NAME, cut
from thrice.workers.context import Keeper, Searcher
from thrice.workers.jobs.index_examples import served_examples
from thrice.workers.operations.example_sources import Archived, Shared

DEFAULT_K = 6
MAX_K = 100
EMBEDDED_PER_LOOKUP = 24_000
"""Characters of steps, which take about half a second. The next lookup goes on with the rest."""


class ExampleView(TypedDict):
    episode: str
    goal: str
    plan: str | None
    score: float
    inferred: bool
    quality: float
    steps: list[Step]
    start: int
    """The index of the first of `steps` in the whole trajectory."""
    cut: bool


def examples(
    context: Searcher,
    project: str,
    goal: str,
    plan: str = "",
    observation: str = "",
    reasoning: str = "",
    k: Annotated[int, Meta(ge=0, le=MAX_K)] = DEFAULT_K,
    episode: Annotated[str, Meta(max_length=MAX_NAME)] = "",
) -> list[ExampleView]:
    """Best first. Given an observation or a reasoning, each has the steps around its closest."""
    if not goal.strip():
        raise InvalidRequest("examples: goal is empty")
    if observation and reasoning:
        raise InvalidRequest("examples: give an observation or a reasoning, not both")
    source = Archived(context, project) if isinstance(context, Keeper) else Shared(context, project)
    databases, leader, success_rate = source.summary
    drawn = source.database_for(episode) if episode and databases > 1 else None
    # A lone database serves every point, and a filter would add a third to the search's time.
    where = {"databases": [str(leader if drawn is None else drawn)]} if databases > 1 else {}
    if not k or not source.has_any:
        return []
    goal, plan = cut(goal, MAX_GOAL), cut(plan.strip(), MAX_GOAL)
    state = cut(observation or reasoning, MAX_STATE)
    ahead = {text: context.embedder.soon(text) for text in (plan, state) if text}

    def embed(text: str) -> Vector:
        return ahead[text].result() if text in ahead else context.embedder.embed(text)

    using, vector = retrieval.query_vector(goal, plan, embed)
    hits = context.vectors.search(served_examples(context), project, using, vector, k, where)
    found = source.examples(hits)
    if episode and (found or drawn is not None):
        source.note(episode, drawn, [each.id for each in found])

    key: retrieval.StateKey = "observation" if observation else "reasoning"
    if state and hits:
        source.want(key)
    budget = EMBEDDED_PER_LOOKUP // max(len(hits), 1)

    def window(episode: str, steps: list[Step]) -> range:
        states = retrieval.states(steps, key) if state else {}
        if not states:
            return range(len(steps))
        vectors = source.step_vectors(episode, list(states), state, budget)
        asked = np.array(embed(state), np.float32)
        closest = max(vectors, key=lambda text: (float(vectors[text] @ asked), -states[text]))
        return retrieval.window(states[closest], len(steps))

    return [
        {
            "episode": each.episode,
            "goal": made.goal,
            "plan": made.plan or None,
            "score": each.score,
            "inferred": made.inferred,
            "quality": rated(each.quality, success_rate),
            "steps": [made.steps[at] for at in shown],
            "start": shown.start,
            "cut": made.cut,
        }
        for each in found
        for made in [each.trajectory]
        for shown in [window(each.episode, made.steps)]
    ]
