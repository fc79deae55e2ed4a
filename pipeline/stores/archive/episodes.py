"""The archive's episodes, event by event. Events with no episode are kept under the name ''."""

import time
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from msgspec import Struct, json

from thrice.pipeline.model.chunk import Chunk, holds, unpack
from thrice.pipeline.stores.archive.database import Database
from thrice.producers.events import Event

_SEARCHED = 2000
_ADD_CHUNK = "INSERT OR IGNORE INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)"
_ADD_EPISODE = """
    INSERT INTO episodes (project, episode, agent, goal, started, ended, events, success, outcomes,
    finished, undated, heard)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) ON CONFLICT DO UPDATE SET
    agent = iif(agent = '', ?3, agent), goal = iif(goal = '', ?4, goal),
    started = min(started, ?5), ended = max(ended, ?6), events = events + ?7,
    success = coalesce(success, ?8), outcomes = outcomes + ?9,
    finished = ?10, undated = undated AND ?11, heard = ?12, expired = 0"""


class Bookmark(Struct):
    """Where an episode's last trajectory begins."""

    chunk: int = 0
    event: str = ""
    earlier: int = 0
    """How many trajectories come before it."""
    inferred: bool = False


class Episodes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, project: str, chunks: Iterable[Chunk]) -> None:
        with self._database.writing() as writes:
            for c in chunks:
                digest = blake2b(c.data, digest_size=8).digest()
                row = (project, c.episode, digest, c.data, time.time())
                if writes.execute(_ADD_CHUNK, row).rowcount and c.episode:
                    facts = (c.agent, c.goal, c.started, c.ended, c.events, c.success, c.closes)
                    state = (c.finished, c.undated, time.time())
                    writes.execute(_ADD_EPISODE, (project, c.episode, *facts, *state))

    def events(self, project: str, episode: str) -> Iterator[Event]:
        """An episode's events in order, each once, even if it was imported twice."""
        return (event for _, event in self.placed_events(project, episode))

    def placed_events(
        self, project: str, episode: str, start: int = 0
    ) -> Iterator[tuple[int, Event]]:
        """As `events`, from the chunk numbered `start` on, each with its chunk's number."""
        seen = set()
        query = "SELECT seq FROM chunks WHERE project = ?1 AND episode = ?2 ORDER BY +seq"
        if start:
            query = """SELECT seq FROM chunks INDEXED BY chunks_in_order
                WHERE project = ?1 AND episode = ?2 AND seq >= ?3 ORDER BY seq"""
        for (seq,) in self._database.rows(query, project, episode, *[start] * bool(start)):
            for (data,) in self._database.rows("SELECT data FROM chunks WHERE seq = ?", seq):
                for event in unpack(data):
                    if event["id"] not in seen:
                        seen.add(event["id"])
                        yield seq, event

    def bookmark(self, project: str, episode: str) -> Bookmark:
        query = "SELECT bookmark FROM episodes WHERE project = ? AND episode = ?"
        found = [data for (data,) in self._database.rows(query, project, episode) if data]
        return json.decode(found[0], type=Bookmark) if found else Bookmark()

    def set_bookmark(self, project: str, episode: str, bookmark: Bookmark) -> None:
        with self._database.writing(durable=False) as writes:
            update = "UPDATE episodes SET bookmark = ? WHERE project = ? AND episode = ?"
            writes.execute(update, (json.encode(bookmark), project, episode))

    def after(self, project: str, seq: int, limit: int) -> dict[int, list[Event]]:
        """The events of the chunks that arrived after chunk `seq`, by chunk number."""
        return {at: unpack(data) for at, _, data in self.packed_after(project, seq, limit)}

    def packed_after(self, project: str, seq: int, limit: int) -> list[tuple[int, str, bytes]]:
        """The chunks after chunk `seq`: each one's number, episode and packed events."""
        query = """SELECT seq, episode, data FROM chunks WHERE project = ? AND seq > ?
            ORDER BY seq LIMIT ?"""
        return self._database.rows(query, project, seq, limit)

    def find(self, project: str, event: str, episode: str | None) -> Event | None:
        """An event by id. Without its episode, only the project's latest chunks are searched."""
        where = "AND episode = ?3" if episode else "AND ?3 ISNULL"
        query = f"SELECT seq FROM chunks WHERE project = ?1 {where} ORDER BY seq DESC LIMIT ?2"
        for (seq,) in self._database.rows(query, project, _SEARCHED, episode or None):
            for (data,) in self._database.rows("SELECT data FROM chunks WHERE seq = ?", seq):
                if holds(data, event):
                    found = (each for each in unpack(data) if each["id"] == event)
                    if match := next(found, None):
                        return match
        return None

    def reopen(self, project: str, episodes: Iterable[str] | None = None) -> None:
        """Have episodes with no stated outcome read for examples again.

        None stands for all that have ended or in which a person typed something.
        """
        update = "UPDATE episodes SET outcomes = outcomes + 1 WHERE project = ?1 AND success ISNULL"
        with self._database.writing(durable=False) as writes:
            if episodes is None:
                writes.execute("UPDATE episodes SET bookmark = NULL WHERE project = ?", (project,))
                spoken = "episode IN (SELECT episode FROM turns WHERE project = ?1)"
                writes.execute(
                    f"{update} AND NOT expired AND (indexed > 0 OR {spoken})", (project,)
                )
            else:
                writes.executemany(f"{update} AND episode = ?2", [(project, e) for e in episodes])

    def count(self, project: str) -> int:
        [(count,)] = self._database.rows("SELECT count(*) FROM episodes WHERE project = ?", project)
        return int(count)

    def unindexed(self, project: str, limit: int) -> dict[str, int]:
        """Episodes with an outcome that is still to be read, each with its number of outcomes."""
        rows = self._database.rows(
            """SELECT episode, outcomes FROM episodes INDEXED BY episodes_to_index
            WHERE project = ? AND indexed < outcomes ORDER BY seq LIMIT ?""",
            project,
            limit,
        )
        return dict(rows)

    def set_indexed(self, project: str, episodes: dict[str, int]) -> None:
        with self._database.writing(durable=False) as writes:
            writes.executemany(
                "UPDATE episodes SET indexed = ? WHERE project = ? AND episode = ?",
                [(outcomes, project, episode) for episode, outcomes in episodes.items()],
            )

    def is_decided(self, project: str, episode: str) -> bool:
        """Whether any of its outcomes is true or false."""
        query = "SELECT 1 FROM episodes WHERE project = ? AND episode = ? AND success IS NOT NULL"
        return bool(self._database.rows(query, project, episode))
