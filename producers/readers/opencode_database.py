"""Reads OpenCode's SQLite database, never writing to it, as the records that an export holds.

The database also keeps credentials. Only the tables of conversations are queried.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from thrice.producers.events import BadEvent
from thrice.producers.events.codec import parse
from thrice.producers.readers.reader import Json, part
from thrice.producers.readers.refusal import Refusal, UnknownFormat
from thrice.producers.readers.values import MAX_RECORD, Value

_SESSION_TABLES = ("session", "session_v2")  # for an id that is in both, the later one holds


def is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def headers(path: Path) -> list[Json]:
    """A record for each conversation, without its messages."""
    with _opened(path) as database:
        found = {
            row["id"]: _header(row)
            for table in _session_tables(database)
            for row in database.execute(f"SELECT * FROM {table}")
        }
    return list(found.values())


def records(path: Path, session: str) -> Iterator[Value | Refusal]:
    """A record for each message of a conversation, numbered in place of lines."""
    with _opened(path) as database:
        for table in reversed(_session_tables(database)):
            if row := database.execute(f"SELECT * FROM {table} WHERE id = ?", [session]).fetchone():
                break
        else:
            raise UnknownFormat("the database has no such conversation")
        header, read = _header(row), _version_2 if table == "session_v2" else _version_1
        for number, (message, faults) in enumerate(read(database, session), 1):
            yield from (Refusal(number, fault) for fault in faults)
            yield Value(number, header | {"messages": [message]})


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    # With no log beside it nobody has it open, and SQLite would leave a new log and index there.
    real = path.resolve()
    options = "mode=ro" if Path(f"{real}-wal").exists() else "mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(f"{real.as_uri()}?{options}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise UnknownFormat(f"the database cannot be read ({error})") from None


def _session_tables(database: sqlite3.Connection) -> list[str]:
    columns = "SELECT 1 FROM pragma_table_info(?) WHERE name = 'directory'"
    tables = [name for name in _SESSION_TABLES if database.execute(columns, [name]).fetchone()]
    if not tables:
        raise UnknownFormat("it is a database, but not OpenCode's")
    return tables


def _header(row: sqlite3.Row) -> Json:
    info = dict(row)
    return {"info": info | {"parentID": info.get("parent_id"), "time": _created(row)}}


def _version_1(database: sqlite3.Connection, session: str) -> Iterator[tuple[Json, list[str]]]:
    messages = database.execute("SELECT * FROM message WHERE session_id = ? ORDER BY id", [session])
    # An id begins with its time, but only with the low bits, which start again every two years.
    for row in sorted(messages, key=lambda row: _created(row)["created"] or 0):
        faults: list[str] = []
        parts = database.execute(
            "SELECT data FROM part WHERE message_id = ? ORDER BY time_created, rowid", [row["id"]]
        )
        info = {"id": row["id"], "time": _created(row)} | _data(row, faults)
        yield {"info": info, "parts": [_data(each, faults) for each in parts]}, faults


def _version_2(database: sqlite3.Connection, session: str) -> Iterator[tuple[Json, list[str]]]:
    query = "SELECT * FROM session_message WHERE session_id = ? ORDER BY seq"
    for row in database.execute(query, [session]):
        faults: list[str] = []
        columns = {"id": row["seq"], "type": row["type"], "time": _created(row)}
        yield columns | _data(row, faults), faults


def _created(row: sqlite3.Row) -> Json:
    created = dict(row).get("time_created")
    return {"created": created if isinstance(created, int) else None}


def _data(row: sqlite3.Row, faults: list[str]) -> Json:
    try:
        return part(parse(row["data"] if isinstance(row["data"], str | bytes) else "", MAX_RECORD))
    except BadEvent as error:
        faults.append(str(error))
        return {}
