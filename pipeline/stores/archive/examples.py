"""The archive's examples: the rating of each, which databases hold it, and which serve it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec import json

from thrice.pipeline.examples.exemplars import EVERY_DATABASE, Credit, Entrant
from thrice.pipeline.stores.archive.database import Database

_CREDIT = json.Decoder(Credit)
_AMONG = "IN (SELECT value FROM json_each(?))"


class ExampleEntry(NamedTuple):
    """An example without its trajectory. `serves` and `indexed` have one bit for each database."""

    seq: int
    id: str
    episode: str
    task: str
    length: int
    serves: int
    indexed: int
    credit: Credit


class Census(NamedTuple):
    """How many examples one database holds, serves, and has a rating for."""

    examples: int
    served: int
    rated: int


class Examples:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, project: str, id: str, episode: str, task: str, length: int, members: int
    ) -> None:
        self._write(
            """INSERT INTO examples (project, id, episode, task, length, members)
            VALUES (?, ?, ?, ?, ?, ?)""",
            [(project, id, episode, task, length, members)],
        )

    def get(self, project: str, ids: Iterable[str]) -> dict[str, ExampleEntry]:
        found = self._entries(f"WHERE project = ? AND id {_AMONG}", project, _listed(ids))
        return {entry.id: entry for entry in found}

    def page(self, project: str, after: int, limit: int) -> list[ExampleEntry]:
        clauses = "NOT INDEXED WHERE project = ? AND seq > ? ORDER BY seq LIMIT ?"
        return self._entries(clauses, project, after, limit)

    def exist(self, project: str) -> bool:
        return bool(
            self._database.rows("SELECT 1 FROM examples WHERE project = ? LIMIT 1", project)
        )

    def census(self, project: str, database: int) -> Census:
        [row] = self._database.rows(
            """SELECT count(*), count(nullif(serves >> ?2 & 1, 0)), count(quality) FROM examples
            WHERE project = ?1 AND members >> ?2 & 1""",
            project,
            database,
        )
        return Census(*row)

    def set_credits(self, project: str, credits: Mapping[str, Credit], reindex: bool) -> None:
        """Store ratings. With `reindex`, the examples' points in Qdrant become due."""
        self._write(
            """UPDATE examples SET credit = ?, quality = ?, indexed = iif(?, -1, indexed)
            WHERE project = ? AND id = ?""",
            [(json.encode(c), c.quality, reindex, project, id) for id, c in credits.items()],
        )

    def rivals(self, project: str, tasks: Iterable[str] | None) -> list[list[Entrant]]:
        """The examples of each of the tasks, or of every task, oldest first."""
        query = "SELECT seq, task, id, quality, length, members FROM examples WHERE project = ?"
        if tasks is None:
            rows = self._database.rows(query, project)
        else:
            rows = self._database.rows(f"{query} AND task {_AMONG}", project, _listed(tasks))
        found = defaultdict(list)
        for _, task, *rival in sorted(rows):
            found[task].append(Entrant(*rival))
        return list(found.values())

    def contested(self, project: str, low: float, high: float) -> set[str]:
        """The tasks that have several examples, one of them with a quality in this range."""
        rows = self._database.rows(
            """SELECT task FROM examples AS one WHERE project = ?1 AND quality BETWEEN ?2 AND ?3
            AND EXISTS (SELECT 1 FROM examples
                WHERE project = ?1 AND task = one.task AND seq != one.seq)""",
            project,
            low,
            high,
        )
        return {task for (task,) in rows}

    def set_serves(self, project: str, seats: Mapping[str, int]) -> None:
        self._write(
            "UPDATE examples SET serves = ?1 WHERE project = ?2 AND id = ?3 AND serves != ?1",
            [(serves, project, id) for id, serves in seats.items()],
        )

    def copy_database(self, project: str, source: int, target: int) -> None:
        self._write(
            """UPDATE examples SET members = members & ~(1 << ?3) | ((members >> ?2 & 1) << ?3)
            WHERE project = ?1 AND members >> ?2 & 1 != members >> ?3 & 1""",
            [(project, source, target)],
        )

    def pool(self, project: str, culled_too: bool) -> None:
        """Give every database all that any holds, or all that any ever held."""
        self._write(
            "UPDATE examples SET members = ? WHERE project = ? AND (members != 0 OR ?)",
            [(EVERY_DATABASE, project, culled_too)],
        )

    def unindexed(self, project: str, limit: int) -> list[ExampleEntry]:
        """The examples whose points in Qdrant are missing or out of date."""
        clauses = """INDEXED BY examples_to_index
            WHERE project = ? AND serves != indexed ORDER BY seq LIMIT ?"""
        return self._entries(clauses, project, limit)

    def set_indexed(self, entries: Iterable[ExampleEntry]) -> None:
        rows = [(entry.serves, entry.seq) for entry in entries]
        self._write("UPDATE examples SET indexed = ? WHERE seq = ?", rows)

    def unindex(self) -> None:
        """Have every example indexed and its steps embedded again, as for a new collection."""
        with self._database.writing() as writes:
            writes.execute("UPDATE examples SET indexed = 0")
            writes.execute("UPDATE marks SET value = 0 WHERE name GLOB 'embedded:*'")

    def embedded(self, project: str, key: str) -> int | None:
        """The `seq` of the last example whose steps this key embeds. None if none is wanted."""
        query = "SELECT value FROM marks WHERE project = ? AND name = ?"
        rows = self._database.rows(query, project, f"embedded:{key}")
        return rows[0][0] if rows else None

    def set_embedded(self, project: str, key: str, seq: int) -> None:
        row = (project, f"embedded:{key}", seq)
        self._write("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", [row])

    def _entries(self, clauses: str, *args: object) -> list[ExampleEntry]:
        query = f"SELECT {', '.join(ExampleEntry._fields)} FROM examples {clauses}"
        rows = self._database.rows(query, *args)
        return [ExampleEntry._make((*fields, _CREDIT.decode(credit))) for *fields, credit in rows]

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._database.writing(durable=False) as writes:
            writes.executemany(statement, rows)


def _listed(names: Iterable[str]) -> str:
    return json.encode(list(names)).decode()
