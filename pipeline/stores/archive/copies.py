"""The archive's copies of Redis's values, each under a name and a field."""

from collections.abc import Mapping

from thrice.pipeline.stores.archive.database import Database

STACK = ""
"""The project name for values that belong to the whole stack, such as tokens."""


class Copies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, project: str, name: str) -> dict[str, bytes]:
        query = "SELECT field, value FROM copies WHERE project = ? AND name = ?"
        return dict(self._database.rows(query, project, name))

    def update(self, project: str, name: str, fields: Mapping[str, bytes | None]) -> None:
        """Set some fields. None removes one."""
        with self._database.writing() as writes:
            writes.executemany(
                "INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?)",
                [(project, name, field, value) for field, value in fields.items() if value],
            )
            writes.executemany(
                "DELETE FROM copies WHERE project = ? AND name = ? AND field = ?",
                [(project, name, field) for field, value in fields.items() if not value],
            )

    def replace(self, project: str, name: str, fields: Mapping[str, bytes]) -> None:
        with self._database.writing() as writes:
            writes.execute("DELETE FROM copies WHERE project = ? AND name = ?", (project, name))
            self.update(project, name, fields)
