"""The archive's copy of each pattern. For a cold pattern it is the only one."""

from collections.abc import Iterable, Mapping

from msgspec import json

from thrice.pipeline.model.pattern import Pattern, PatternChange
from thrice.pipeline.stores.archive.database import Database

_PATTERN = json.Decoder(Pattern)
GONE = 2**31
"""The count stored for a removed pattern. It sorts first, so its points are deleted first."""


class Patterns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, project: str, patterns: Mapping[str, Pattern | None]) -> None:
        """Store patterns as Redis has them. None stands for one that was merged or removed."""
        rows = [
            (project, id, p.count, p.type, p.reason, p.last_seen, json.encode(p))
            if p
            else (project, id, GONE, None, None, None, None)
            for id, p in patterns.items()
        ]
        with self._database.writing() as writes:
            writes.executemany(
                """INSERT INTO patterns (project, id, count, type, reason, last_seen, data)
                VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET version = version + 1,
                cold = 0, count = ?3, type = ?4, reason = ?5, last_seen = ?6, data = ?7""",
                rows,
            )

    def get(self, project: str, ids: Iterable[str], cold: bool = False) -> dict[str, Pattern]:
        """Those of the patterns that exist, or with `cold` those that are cold."""
        rows = self._database.rows(
            """SELECT id, data FROM patterns WHERE project = ? AND data NOT NULL AND cold >= ?
            AND id IN (SELECT value FROM json_each(?))""",
            project,
            cold,
            json.encode(list(ids)).decode(),
        )
        return {id: _PATTERN.decode(data) for id, data in rows}

    def page(self, project: str, offset: int, limit: int, min_count: int = 0) -> list[Pattern]:
        """Most frequent first."""
        rows = self._database.rows(
            """SELECT data FROM patterns WHERE project = ? AND count >= ? AND data NOT NULL
            ORDER BY count DESC, id LIMIT ? OFFSET ?""",
            project,
            min_count,
            limit,
            offset,
        )
        return [_PATTERN.decode(data) for (data,) in rows]

    def hot(self, project: str) -> dict[str, Pattern]:
        """The patterns that are not cold, which Redis should therefore have too."""
        query = "SELECT id, data FROM patterns WHERE project = ? AND data NOT NULL AND NOT cold"
        return {id: _PATTERN.decode(data) for id, data in self._database.rows(query, project)}

    def most_frequent(self, project: str, type: str, limit: int) -> list[Pattern]:
        [(found,)] = self._database.rows(
            """SELECT '[' || coalesce(group_concat(CAST(data AS TEXT)), '') || ']' FROM (
            SELECT data FROM patterns WHERE project = ? AND type = ? AND count > 0
            ORDER BY count DESC, id LIMIT ?)""",
            *(project, type, limit),
        )
        return json.decode(found, type=list[Pattern])

    def lasting(self, project: str, limit: int) -> list[Pattern]:
        """Corrections under the threshold that would hold for later tasks, the latest first."""
        rows = self._database.rows(
            """SELECT data FROM patterns INDEXED BY patterns_by_type
            WHERE project = ? AND type = 'CORRECTION' AND reason = 'below_threshold'
            AND instr(data, CAST('"lasting":true' AS BLOB)) ORDER BY last_seen DESC LIMIT ?""",
            project,
            limit,
        )
        return [_PATTERN.decode(data) for (data,) in rows]

    def count(self, project: str, min_count: int = 0) -> int:
        [(count,)] = self._database.rows(
            "SELECT count(*) FROM patterns WHERE project = ? AND count >= ? AND count < ?",
            *(project, min_count, GONE),
        )
        return int(count)

    def ids(self, project: str, min_count: int = 0, prefix: str = "") -> list[str]:
        # As one row, since fetching each row waits for the interpreter lock.
        [(ids,)] = self._database.rows(
            """SELECT json_group_array(id) FROM patterns WHERE project = ?1 AND count >= ?2
            AND data NOT NULL AND id >= ?3 AND id < ?3 || '~'""",
            project,
            min_count,
            prefix,
        )
        return json.decode(ids, type=list[str])

    def set_cold(self, project: str, ids: Iterable[str]) -> None:
        with self._database.writing() as writes:
            writes.executemany(
                "UPDATE patterns SET cold = 1 WHERE project = ? AND id = ?",
                [(project, id) for id in ids],
            )

    def unindexed(self, project: str, limit: int) -> list[PatternChange]:
        """Changes that Qdrant lacks, the most frequent patterns first."""
        rows = self._database.rows(
            """SELECT id, version, data, indexed FROM patterns INDEXED BY patterns_to_index
            WHERE project = ? AND indexed < version ORDER BY count DESC, rowid LIMIT ?""",
            project,
            limit,
        )
        return [
            PatternChange(id, at, data and _PATTERN.decode(data), done)
            for id, at, data, done in rows
        ]

    def set_indexed(self, project: str, changes: Iterable[PatternChange]) -> None:
        rows = [(change.version, project, change.id) for change in changes]
        with self._database.writing(durable=False) as writes:
            writes.executemany("UPDATE patterns SET indexed = ? WHERE project = ? AND id = ?", rows)
            writes.executemany(
                "DELETE FROM patterns WHERE version = ? AND project = ? AND id = ? AND data ISNULL",
                rows,
            )

    def unindex(self) -> None:
        """Have every pattern indexed again, as for a new collection."""
        with self._database.writing() as writes:
            writes.execute("UPDATE patterns SET indexed = 0")
