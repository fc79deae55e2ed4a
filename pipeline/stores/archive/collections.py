"""Which Qdrant collections were filled from this archive: where, and up to which position."""

from thrice.pipeline.stores.archive.database import Database


class Collections:
    """Stored in the table `marks` under the empty project name, which no project can have."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def origins(self) -> dict[str, str]:
        """For each collection, `ADDRESS_HASH:POSITION`, or '' if it must be made again."""
        return dict(self._database.rows("SELECT name, value FROM marks WHERE project = ''"))

    def note(self, name: str, origin: str) -> None:
        with self._database.writing() as writes:
            writes.execute("INSERT OR REPLACE INTO marks VALUES ('', ?, ?)", (name, origin))
