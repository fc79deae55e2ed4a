"""The archive: every record, pattern and episode, in an SQLite file on the keeper's disk."""

from pathlib import Path
from typing import Any

from thrice.pipeline.stores.archive.attempts import Attempts, Retrievals
from thrice.pipeline.stores.archive.browse import Browse
from thrice.pipeline.stores.archive.collections import Collections
from thrice.pipeline.stores.archive.copies import Copies
from thrice.pipeline.stores.archive.database import Database
from thrice.pipeline.stores.archive.episodes import Episodes
from thrice.pipeline.stores.archive.examples import Examples
from thrice.pipeline.stores.archive.expiry import Expiry
from thrice.pipeline.stores.archive.history import History
from thrice.pipeline.stores.archive.overflow import Overflow
from thrice.pipeline.stores.archive.patterns import Patterns
from thrice.pipeline.stores.archive.records import Records
from thrice.pipeline.stores.archive.staging import Staging
from thrice.pipeline.stores.archive.stamp import Stamped
from thrice.pipeline.stores.archive.turns import Turns


class Archive:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.collections = Collections(self.database)
        self.stamp = Stamped(self.database)
        self.expiry = Expiry(self.database)
        self.copies = Copies(self.database)
        self.overflow = Overflow(self.database)
        self.records = Records(self.database)
        self.patterns = Patterns(self.database)
        self.episodes = Episodes(self.database)
        self.attempts = Attempts(self.database)
        self.retrievals = Retrievals(self.database)
        self.examples = Examples(self.database)
        self.history = History(self.database)
        self.staging = Staging(self.database)
        self.turns = Turns(self.database)
        self.browse = Browse(self.database)

    def projects(self) -> list[str]:
        """The projects that have copies, patterns or episodes here."""
        query = """SELECT DISTINCT project FROM copies WHERE project != ''
            UNION SELECT DISTINCT project FROM patterns WHERE data NOT NULL
            UNION SELECT DISTINCT project FROM episodes ORDER BY 1"""
        return [name for (name,) in self.database.rows(query)]

    def meta(self, project: str, name: str) -> Any:
        """A small value kept by name, such as a stage's cursor, or None. Its table is `marks`."""
        rows = self.database.rows(
            "SELECT value FROM marks WHERE project = ? AND name = ?", project, name
        )
        return rows[0][0] if rows else None

    def set_meta(self, project: str, name: str, value: int | float | str | bytes) -> None:
        with self.database.writing(durable=False) as writes:
            writes.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (project, name, value))

    def drop_meta(self, project: str, name: str) -> None:
        with self.database.writing(durable=False) as writes:
            writes.execute("DELETE FROM marks WHERE project = ? AND name = ?", (project, name))

    def meta_by_project(self, name: str) -> dict[str, Any]:
        """The value of that name for each project that has one."""
        return dict(self.database.rows("SELECT project, value FROM marks WHERE name = ?", name))


WHOLE = "*"
"""The project name for metadata about the whole archive. No real project can have it."""
