"""Vectors of an episode's texts, made when first needed and then kept."""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from thrice.pipeline.embedder import Embedder
from thrice.pipeline.model.ids import digest
from thrice.pipeline.stores.archive.database import Database

Array = NDArray[np.float32]


class Embeddings:
    def __init__(self, database: Database, embedder: Embedder, project: str) -> None:
        self._database, self._embedder, self._project = database, embedder, project

    def of(self, episode: str, texts: Collection[str]) -> dict[str, Array]:
        """The vector of each text, computing those that are not stored yet."""
        kept = self.kept(episode, texts)
        return kept | self.make(episode, [text for text in texts if text not in kept])

    def kept(self, episode: str, texts: Iterable[str]) -> dict[str, Array]:
        """The vectors that have been made already."""
        query = "SELECT vector FROM embeddings WHERE project = ? AND episode = ? AND digest = ?"
        return {
            text: np.frombuffer(vector, np.float32)
            for text in texts
            for (vector,) in self._database.rows(query, self._project, episode, self._digest(text))
        }

    def make(self, episode: str, texts: Iterable[str]) -> dict[str, Array]:
        """Compute and store the texts' vectors."""
        made = {text: np.array(self._embedder.embed(text), np.float32) for text in texts}
        if made:
            rows = [(self._project, episode, self._digest(t), v.tobytes()) for t, v in made.items()]
            with self._database.writing(durable=False) as writes:
                writes.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?, ?, ?)", rows)
        return made

    def _digest(self, text: str) -> str:
        return digest(self._embedder.identity, text)
