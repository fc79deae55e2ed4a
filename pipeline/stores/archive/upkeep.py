"""Copying, checking, erasing from and compacting the archive as a whole.

Tables are found by their columns, so a new table needs no change here.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.archive.database import Database

_PAGE = 500


@contextmanager
def frozen(database: Database) -> Iterator[Callable[[Path], None]]:
    """Yield a function that copies the archive as it is now, whatever is written meanwhile."""
    with closing(sqlite3.connect(database.path, isolation_level=None)) as source:
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM sqlite_master").fetchall()

        def copy(path: Path) -> None:
            with closing(sqlite3.connect(path)) as target:
                source.backup(target)

        yield copy


def check(path: Path) -> None:
    """Refuse a copy that is damaged, or of a later format."""
    try:
        with closing(Database(path).connection) as copy:
            [verdict] = copy.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = error
    if verdict != "ok":
        raise InvalidRequest(f"its archive is damaged: {verdict}")


def replace(database: Database, path: Path) -> None:
    """Replace the archive by a copy, in one step. Journals are then written from the start."""
    with closing(sqlite3.connect(path)) as source:
        with source:
            source.execute("DELETE FROM marks WHERE name LIKE 'journal:%'")
        source.backup(database.connection)


def values(database: Database, table: str, column: str, **columns: str) -> list[Any]:
    """One column of the rows that `delete` would take from a table."""
    where = " AND ".join(f"{name} = ?" for name in columns)
    rows = database.rows(f"SELECT {column} FROM {table} WHERE {where}", *columns.values())
    return [value for (value,) in rows]


def delete(database: Database, **columns: str) -> int:
    """Delete, from each table that has all these columns, the rows with these values."""
    where = " AND ".join(f"{name} = :{name}" for name in columns)
    with database.writing() as writes:
        return sum(
            writes.execute(f"DELETE FROM {table} WHERE {where}", columns).rowcount
            for table, names in _tables(database).items()
            if columns.keys() <= set(names)
        )


def rewrite(database: Database, change: Callable[[Any], Any]) -> int:
    """Pass every text and blob through `change`, and return how many rows that altered."""
    altered = 0
    for table, names in _tables(database).items():
        select = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_PAGE}"
        columns = ", ".join(f'"{name}" = ?' for name in names)
        update = f"UPDATE OR REPLACE {table} SET {columns} WHERE rowid = ?"
        last = -1
        while rows := database.rows(select, last):
            last, changed = rows[-1][0], []
            for rowid, *old in rows:
                new = [change(cell) if isinstance(cell, str | bytes) else cell for cell in old]
                if new != old:
                    changed.append((*new, rowid))
            if changed:
                with database.writing() as writes:
                    writes.executemany(update, changed)
            altered += len(changed)
    return altered


def own_names(database: Database) -> list[str]:
    """The names under which thrice keeps its own values, without any folder's path in them."""
    rows = database.rows("SELECT name FROM marks UNION SELECT name FROM copies")
    return [name.partition("/")[0] for (name,) in rows]


def size(database: Database) -> int:
    """The bytes in use. The file keeps its free pages for later writes."""
    [(pages, free, page)] = database.rows(
        "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int((pages - free) * page)


def compact(database: Database, vacuum: bool) -> None:
    """Erase deleted data from the write-ahead log, and with `vacuum` from free pages too."""
    if vacuum:
        database.rows("VACUUM")
    [(blocked, _, _)] = database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    if blocked:
        raise Unavailable("another program has the archive open, so its log was not emptied")


def _tables(database: Database) -> dict[str, list[str]]:
    tables: dict[str, list[str]] = {}
    for table, column in database.rows(
        """SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c
        WHERE m.type = 'table' AND m.name NOT LIKE 'sqlite%' ORDER BY m.name, c.cid"""
    ):
        tables.setdefault(table, []).append(column)
    return tables
