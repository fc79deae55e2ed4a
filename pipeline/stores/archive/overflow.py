"""Events that wait in the archive until Redis has room for them again."""

from collections.abc import Iterable
from typing import NamedTuple

from thrice.pipeline.stores.archive.database import Database


class Spilled(NamedTuple):
    project: str
    episode: str
    stream: str
    arrived: int
    sequence: int
    data: bytes


class Overflow:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, events: Iterable[Spilled]) -> None:
        with self._database.writing() as writes:
            writes.executemany("INSERT OR IGNORE INTO overflow VALUES (?, ?, ?, ?, ?, ?)", events)

    def projects(self) -> list[str]:
        return [name for (name,) in self._database.rows("SELECT DISTINCT project FROM overflow")]

    def oldest(self, project: str, limit: int, max_bytes: int) -> dict[int, Spilled]:
        """The project's oldest events by row id, up to about `max_bytes` but at least one."""
        query = """SELECT rowid, * FROM overflow WHERE project = ?
            ORDER BY arrived, sequence LIMIT ?"""
        found = {}
        rows = self._database.connection.execute(query, (project, limit))
        while max_bytes > 0 and (row := rows.fetchone()):
            found[row[0]] = Spilled(*row[1:])
            max_bytes -= len(row[-1])
        rows.close()
        return found

    def remove(self, rows: Iterable[int]) -> None:
        with self._database.writing() as writes:
            writes.executemany("DELETE FROM overflow WHERE rowid = ?", [(row,) for row in rows])
