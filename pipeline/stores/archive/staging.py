"""Replacing a project's records and patterns in two steps, so that Redis can commit in between."""

from collections.abc import Container, Iterable

from msgspec import json

from thrice.pipeline.grouping.counting import CountedRecord
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.stores.archive.database import Database
from thrice.pipeline.stores.archive.patterns import GONE
from thrice.pipeline.stores.archive.records import row_of

# A record that is made again keeps its place in the order, so the journal does not repeat it.
_REPLACE = (
    "DELETE FROM marks WHERE project = ?1 AND name = 'mirrored'",
    """DELETE FROM records WHERE project = ?1
    AND id NOT IN (SELECT id FROM staged_records WHERE project = ?1)""",
    """INSERT INTO records SELECT NULL, * FROM staged_records WHERE project = ?1 ORDER BY rowid
    ON CONFLICT DO UPDATE SET fingerprint = excluded.fingerprint, run = excluded.run,
    occurrence = excluded.occurrence, new_run = excluded.new_run, data = excluded.data""",
    f"""UPDATE patterns SET version = version + 1, cold = 0, count = {GONE}, type = NULL,
    reason = NULL, last_seen = NULL, data = NULL WHERE project = ?1""",
    """INSERT INTO patterns (project, id, cold, count, type, reason, last_seen, data)
    SELECT * FROM staged_patterns WHERE project = ?1
    ON CONFLICT DO UPDATE SET cold = excluded.cold, count = excluded.count, type = excluded.type,
    reason = excluded.reason, last_seen = excluded.last_seen, data = excluded.data""",
)


class Staging:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(
        self,
        project: str,
        records: Iterable[CountedRecord],
        patterns: Iterable[Pattern],
        hot: Container[str],
    ) -> None:
        """Store a project's new records and patterns beside the present ones."""
        rows = (
            (project, p.id, p.id not in hot, p.count, p.type, p.reason, p.last_seen, json.encode(p))
            for p in patterns
        )
        with self._database.writing() as writes:
            self.discard(project)
            writes.executemany(
                "INSERT OR IGNORE INTO staged_records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                map(row_of, records),
            )
            writes.executemany("INSERT INTO staged_patterns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            writes.execute("INSERT INTO marks VALUES (?, 'staged', 1)", (project,))

    def has(self, project: str) -> bool:
        query = "SELECT 1 FROM marks WHERE project = ? AND name = 'staged'"
        return bool(self._database.rows(query, project))

    def replace(self, project: str) -> None:
        """Replace the project's records and patterns by the staged ones, in one transaction."""
        with self._database.writing() as writes:
            for statement in _REPLACE:
                writes.execute(statement, (project,))
            self.discard(project)

    def discard(self, project: str) -> None:
        with self._database.writing() as writes:
            writes.execute("DELETE FROM staged_records WHERE project = ?", (project,))
            writes.execute("DELETE FROM staged_patterns WHERE project = ?", (project,))
            writes.execute("DELETE FROM marks WHERE project = ? AND name = 'staged'", (project,))
