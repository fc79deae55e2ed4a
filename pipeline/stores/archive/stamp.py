"""Which stack the archive belongs to, and its position. See `sync.pairing`."""

from typing import NamedTuple

from thrice.pipeline.stores.archive.database import Database


class Stamp(NamedTuple):
    identity: str = ""
    position: int = 0
    time: float = 0


class Stamped:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self) -> Stamp:
        return Stamp(*next(iter(self._database.rows("SELECT * FROM stamp")), ()))

    def write(self, identity: str, position: int, time: float) -> None:
        with self._database.writing() as writes:
            row = (identity, position, time)
            writes.execute(
                "REPLACE INTO stamp (rowid, identity, position, time) VALUES (1, ?, ?, ?)", row
            )
