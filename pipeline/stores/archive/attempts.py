"""The archive's trajectories that have an outcome, and the lookups that still wait for one."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import json, msgpack

from thrice.pipeline.examples.prediction import task_text
from thrice.pipeline.examples.trajectory import Trajectory
from thrice.pipeline.stores.archive.database import Database
from thrice.producers.events import zstd

_TRAJECTORY = msgpack.Decoder(Trajectory)


class FinishedEpisode(NamedTuple):
    episode: str
    situation: str
    success: bool


class Retrieval(NamedTuple):
    seq: int
    time: float
    population: int | None
    """The database that answered, if several were competing."""
    examples: list[str]


class Attempts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, project: str, id: str, episode: str, made: Trajectory) -> None:
        data = zstd.compress(msgpack.encode(made)) if made.success else None
        uncounted = made.seed or made.inferred
        facts = (made.agent, uncounted, made.success, task_text(made.goal, made.observation), data)
        with self._database.writing(durable=False) as writes:
            writes.execute(
                "INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (project, id, episode, *facts, made.inferred),
            )

    def has(self, project: str, id: str) -> bool:
        query = "SELECT 1 FROM attempts WHERE project = ? AND id = ?"
        return bool(self._database.rows(query, project, id))

    def inferred(self, project: str, episode: str | None = None) -> list[str]:
        """The ids of the inferred successes, of one episode or of all."""
        query = (
            "SELECT id FROM attempts INDEXED BY attempts_inferred WHERE project = ? AND inferred"
        )
        if episode is None:
            return [id for (id,) in self._database.rows(query, project)]
        return [id for (id,) in self._database.rows(f"{query} AND episode = ?", project, episode)]

    def remove(self, project: str, ids: list[str]) -> None:
        """Delete attempts and their examples."""
        with self._database.writing(durable=False) as writes:
            for table in ("examples", "attempts"):
                rows = [(project, id) for id in ids]
                writes.executemany(f"DELETE FROM {table} WHERE project = ? AND id = ?", rows)

    def trajectory(self, project: str, id: str) -> Trajectory:
        """The trajectory of a successful attempt. Empty if it was deleted a moment ago."""
        query = "SELECT data FROM attempts WHERE project = ? AND id = ?"
        rows = self._database.rows(query, project, id)
        return _TRAJECTORY.decode(zstd.decompress(rows[0][0])) if rows else Trajectory()

    def newest(self, project: str, agent: str, limit: int) -> list[FinishedEpisode]:
        """The latest attempts, oldest first, without seeds. An empty `agent` stands for all."""
        rows = self._database.rows(
            """SELECT episode, situation, success FROM attempts
            WHERE project = ?1 AND seed = 0 AND ?2 IN ('', agent) AND situation != ''
            ORDER BY seq DESC LIMIT ?3""",
            project,
            agent,
            limit,
        )
        return [
            FinishedEpisode(episode, text, bool(success)) for episode, text, success in rows[::-1]
        ]


class Retrievals:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, project: str, episode: str, population: int | None, examples: list[str], at: float = 0
    ) -> None:
        with self._database.writing(durable=False) as writes:
            writes.execute(
                "INSERT INTO retrievals VALUES (NULL, ?, ?, ?, ?, ?)",
                (project, episode, at or time.time(), population, json.encode(examples)),
            )

    def of(self, project: str, episode: str) -> list[Retrieval]:
        rows = self._database.rows(
            """SELECT seq, time, population, examples FROM retrievals
            WHERE project = ? AND episode = ? ORDER BY seq""",
            project,
            episode,
        )
        return [Retrieval(seq, when, drawn, json.decode(ids)) for seq, when, drawn, ids in rows]

    def remove(self, retrievals: Iterable[Retrieval]) -> None:
        with self._database.writing(durable=False) as writes:
            writes.executemany("DELETE FROM retrievals WHERE seq = ?", [r[:1] for r in retrievals])

    def disband(self, project: str) -> None:
        """Unlink the project's lookups from their databases, when those are replaced."""
        with self._database.writing(durable=False) as writes:
            writes.execute("UPDATE retrievals SET population = NULL WHERE project = ?", (project,))
