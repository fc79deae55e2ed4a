"""Where examples come from: the archive for the keeper, and Qdrant and Redis for a service."""

from typing import NamedTuple

import numpy as np
from msgspec import json

from thrice.pipeline.examples.retrieval import StateKey, affordable
from thrice.pipeline.examples.trajectory import Trajectory
from thrice.pipeline.stores.archive.embeddings import Array, Embeddings
from thrice.pipeline.stores.curator import curation_of, database_for
from thrice.pipeline.stores.redis import shared_examples
from thrice.pipeline.stores.redis.shared_examples import Summary
from thrice.pipeline.stores.vectors import Hit
from thrice.workers.context import Keeper, Searcher
from thrice.workers.jobs import embed_steps


class Example(NamedTuple):
    id: str
    score: float
    episode: str
    quality: float | None
    trajectory: Trajectory


class Archived:
    def __init__(self, keeper: Keeper, project: str) -> None:
        self._keeper, self._archive, self._project = keeper, keeper.archive, project
        self.summary = shared_examples.summary_of(curation_of(keeper.archive, project))
        self.has_any = keeper.archive.examples.exist(project)

    def database_for(self, episode: str) -> int:
        return database_for(self._archive, self._project, episode, self.summary.databases)

    def examples(self, hits: list[Hit]) -> list[Example]:
        archive, project = self._archive, self._project
        entries = archive.examples.get(project, [hit.key for hit in hits])
        return [
            Example(
                id, score, s.episode, s.credit.quality, archive.attempts.trajectory(project, id)
            )
            for id, score, _ in hits
            if (s := entries.get(id))
        ]

    def note(self, episode: str, database: int | None, examples: list[str]) -> None:
        if examples:
            self._archive.retrievals.add(self._project, episode, database, examples)

    def want(self, key: StateKey) -> None:
        embed_steps.want(self._keeper, self._project, key)

    def step_vectors(
        self, episode: str, texts: list[str], state: str, budget: int
    ) -> dict[str, Array]:
        """Steps that the `steps` stage has not reached are embedded here."""
        embeddings = Embeddings(self._archive.database, self._keeper.embedder, self._project)
        kept = embeddings.kept(episode, texts)
        missing = [text for text in texts if text not in kept]
        return kept | embeddings.make(episode, affordable(missing, state, budget))


class Shared:
    def __init__(self, context: Searcher, project: str) -> None:
        self._embedder, self._store = context.embedder, context.project(project)
        found = shared_examples.summary(self._store)
        self.summary, self.has_any = found or Summary(1, 0, 0.5), found is not None

    def database_for(self, episode: str) -> int:
        return shared_examples.database_for(self._store, episode, self.summary.databases)

    def examples(self, hits: list[Hit]) -> list[Example]:
        return [
            Example(id, score, fields["episode"], next(iter(fields["quality"]), None), made)
            for id, score, fields in hits
            for made in [json.decode(fields["trajectory"], type=Trajectory)]
        ]

    def note(self, episode: str, database: int | None, examples: list[str]) -> None:
        shared_examples.note(self._store, episode, database, examples, "index")

    def want(self, key: StateKey) -> None:
        """Nothing is embedded ahead here; the model remembers its latest texts."""

    def step_vectors(
        self, episode: str, texts: list[str], state: str, budget: int
    ) -> dict[str, Array]:
        chosen = affordable(texts, state, budget)
        return {text: np.array(self._embedder.embed(text), np.float32) for text in chosen}
