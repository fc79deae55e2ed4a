"""The SQLite file under the archive, shared by the keeper's threads."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.archive import migrations

FORMAT = 4


def has_words(words: str, *texts: str | None) -> bool:
    """Whether the texts hold all the words, in any case. SQLite's `LIKE` folds only ASCII."""
    text = " ".join(filter(None, texts)).casefold()
    return all(word in text for word in words.casefold().split())


class Database:
    """Opens or creates the file, and runs the migrations that it lacks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        self._writing = threading.RLock()
        try:
            [(found,)] = self.rows("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            raise InvalidRequest(f"{path} cannot be opened: {error}") from None
        if found > FORMAT:
            raise InvalidRequest(
                f"{path} has format {found}, and this release reads up to {FORMAT}; upgrade thrice"
            )
        self.rows("PRAGMA journal_mode = WAL")
        scripts = {file.name.partition("-")[0]: file for file in files(migrations).iterdir()}
        for format in range(found + 1, FORMAT + 1):
            steps = scripts[str(format)].read_text(encoding="utf-8")
            self.connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {format}; COMMIT;")

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's connection."""
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            connection.create_function("has_words", -1, has_words, deterministic=True)
            connection.execute("PRAGMA secure_delete = ON")  # so that `forget` needs no VACUUM
            self._local.connection = connection
        return connection

    def rows(self, query: str, *args: object) -> list[Any]:
        return self.connection.execute(query, args).fetchall()

    @contextmanager
    def writing(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """A transaction. A durable one is on disk when it ends, so Redis may then drop its copy."""
        connection = self.connection
        with self._writing:
            if connection.in_transaction:
                yield connection
                return
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield connection
