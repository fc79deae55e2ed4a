"""The archive: every record, pattern and episode, on the keeper's disk."""

from pathlib import Path
from typing import Any

from thrice.pipeline.stores.archive.attempts import Attempts, Retrievals
from thrice.pipeline.stores.archive.browse import Browse
from thrice.pipeline.stores.archive.collections import Collections
from thrice.pipeline.stores.archive.database import Database
from thrice.pipeline.stores.archive.episodes import Episodes
from thrice.pipeline.stores.archive.examples import Examples
from thrice.pipeline.stores.archive.history import History
from thrice.pipeline.stores.archive.patterns import Patterns
from thrice.pipeline.stores.archive.records import Records
from thrice.pipeline.stores.archive.staging import Staging
from thrice.pipeline.stores.archive.turns import Turns


class Archive:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.collections = Collections(self.database)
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

    def mark(self, project: str, name: str) -> Any:
        rows = self.database.rows(
            "SELECT value FROM marks WHERE project = ? AND name = ?", project, name
        )
        return rows[0][0] if rows else None

    def set_mark(self, project: str, name: str, value: int | float | str | bytes) -> None:
        with self.database.writing(durable=False) as writes:
            writes.execute("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", (project, name, value))
