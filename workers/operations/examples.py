"""Past successes at goals like this one."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from thrice.pipeline.examples import retrieval
from thrice.pipeline.examples.exemplars import rated
from thrice.pipeline.examples.trajectory import MAX_GOAL, MAX_STATE, Step
from thrice.pipeline.model.errors import Refused
from thrice.pipeline.stores.archive.embeddings import Embeddings
from thrice.pipeline.stores.curator import curation_of, database_for
from thrice.pipeline.stores.vectors import Vector
from thrice.producers.events import MAX_NAME, cut
from thrice.workers.context import Keeper
from thrice.workers.jobs.index import served_examples
from thrice.workers.jobs.steps import want

DEFAULT_K = 6
MAX_K = 100
EMBEDDED_PER_LOOKUP = 24_000
"""Characters of steps, which take about half a second. The next lookup goes on with the rest."""


def examples(
    keeper: Keeper,
    project: str,
    goal: str,
    plan: str = "",
    observation: str = "",
    reasoning: str = "",
    k: Annotated[int, Meta(ge=0, le=MAX_K)] = DEFAULT_K,
    episode: Annotated[str, Meta(max_length=MAX_NAME)] = "",
) -> list[dict[str, Any]]:
    """Best first. Given an observation or a reasoning, each has the steps around its closest."""
    if not goal.strip():
        raise Refused("examples: goal is empty")
    if observation and reasoning:
        raise Refused("examples: give an observation or a reasoning, not both")
    archive = keeper.archive
    curation = curation_of(archive, project)
    contest, drawn = curation.contest, None
    if episode and contest.is_on:
        drawn = database_for(archive, project, episode, len(contest.databases))
    # A lone database serves every point, and a filter would add a third to the search's time.
    where = (
        {"databases": [str(contest.leader if drawn is None else drawn)]} if contest.is_on else {}
    )
    if not k or not archive.examples.exist(project):
        return []
    goal, plan = cut(goal, MAX_GOAL), cut(plan.strip(), MAX_GOAL)
    state = cut(observation or reasoning, MAX_STATE)
    ahead = {text: keeper.embedder.soon(text) for text in (plan, state) if text}

    def embed(text: str) -> Vector:
        return ahead[text].result() if text in ahead else keeper.embedder.embed(text)

    using, vector = retrieval.query_vector(goal, plan, embed)
    hits = keeper.vectors.search(served_examples(keeper), project, using, vector, k, where)
    standings = archive.examples.get(project, [hit.key for hit in hits])
    if episode and standings:
        archive.retrievals.add(project, episode, drawn, list(standings))

    key: retrieval.StateKey = "observation" if observation else "reasoning"
    windows = _Windows(keeper, project, key, state, embed, EMBEDDED_PER_LOOKUP // max(len(hits), 1))
    if state and hits:
        want(keeper, project, key)
    found = []
    for hit in hits:
        if standing := standings.get(hit.key):
            made = archive.attempts.trajectory(project, hit.key)
            shown = windows.of(standing.episode, made.steps)
            found.append(
                {"episode": standing.episode, "goal": made.goal, "plan": made.plan or None}
                | {"score": hit.score, "inferred": made.inferred}
                | {"quality": rated(standing.credit.quality, curation.success_rate)}
                | {"steps": [made.steps[at] for at in shown], "start": shown.start, "cut": made.cut}
            )
    return found


class _Windows:
    """Steps that the `steps` stage has not reached are embedded here."""

    def __init__(
        self,
        keeper: Keeper,
        project: str,
        key: retrieval.StateKey,
        state: str,
        embed: retrieval.Embed,
        budget: int,
    ) -> None:
        self._embeddings = Embeddings(keeper.archive.database, keeper.embedder, project)
        self._embed = embed
        self._key, self._state, self._budget = key, state, budget

    def of(self, episode: str, steps: list[Step]) -> range:
        states = retrieval.states(steps, self._key) if self._state else {}
        if not states:
            return range(len(steps))
        vectors = self._embeddings.kept(episode, states)
        missing = [text for text in states if text not in vectors]
        wanted = retrieval.affordable(missing, self._state, self._budget)
        vectors |= self._embeddings.make(episode, wanted)
        state = np.array(self._embed(self._state), np.float32)
        closest = max(vectors, key=lambda text: (float(vectors[text] @ state), -states[text]))
        return retrieval.window(states[closest], len(steps))
