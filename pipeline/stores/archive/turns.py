"""The archive's turns (what people typed), and the last chunk of events that was read for them."""

from collections.abc import Iterable

from msgspec import json

from thrice.pipeline.requests.turns import Turn
from thrice.pipeline.stores.archive.database import Database

CURSOR = "listened"

_TURN = json.Decoder(Turn)


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, project: str, turns: Iterable[Turn], chunk: int) -> None:
        """Store turns, and move the cursor to the chunk that they were read up to."""
        with self._database.writing(durable=False) as writes:
            writes.executemany(
                """INSERT INTO turns VALUES (NULL, ?1, ?2, ?3, ?4)
                ON CONFLICT DO UPDATE SET data = ?4""",
                [(project, turn.episode, turn.event, json.encode(turn)) for turn in turns],
            )
            writes.execute(
                "INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (project, CURSOR, chunk)
            )

    def rewind(self) -> None:
        """Move cursors back to the last chunk, since SQLite reuses the numbers of deleted ones."""
        with self._database.writing() as writes:
            writes.execute(
                """UPDATE marks SET value = min(value, (SELECT coalesce(max(seq), 0) FROM chunks))
                WHERE name = ?""",
                (CURSOR,),
            )

    def last_of(self, project: str, episodes: Iterable[str]) -> dict[str, Turn]:
        found = self._select(
            """seq IN (SELECT (SELECT max(seq) FROM turns WHERE project = ?1 AND episode = value)
            FROM json_each(?2))""",
            project,
            json.encode(list(episodes)).decode(),
        )
        return {turn.episode: turn for turn in found.values()}

    def newest(self, project: str, limit: int) -> list[Turn]:
        found = self._select("project = ? ORDER BY seq DESC LIMIT ?", project, limit)
        return list(found.values())[::-1]

    def after(self, project: str, seq: int, limit: int) -> dict[int, Turn]:
        return self._select("project = ? AND seq > ? ORDER BY seq LIMIT ?", project, seq, limit)

    def count_after(self, project: str, seq: int) -> int:
        query = "SELECT count(*) FROM turns WHERE project = ? AND seq > ?"
        return int(self._database.rows(query, project, seq)[0][0])

    def get(self, project: str, event: str) -> Turn | None:
        return next(iter(self._select("project = ? AND event = ?", project, event).values()), None)

    def _select(self, where: str, *args: object) -> dict[int, Turn]:
        rows = self._database.rows(f"SELECT seq, data FROM turns WHERE {where}", *args)
        return {seq: _TURN.decode(data) for seq, data in rows}
