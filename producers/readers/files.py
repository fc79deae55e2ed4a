"""Recognises a file by what it holds, and streams it through its reader."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from thrice.producers.events import Event
from thrice.producers.readers.failure_log import is_failure_log, read_failure_log
from thrice.producers.readers.formats import READERS
from thrice.producers.readers.lines import checked
from thrice.producers.readers.reader import Json, Reader, part, text_of
from thrice.producers.readers.refusal import Refusal, UnknownFormat
from thrice.producers.readers.values import DAMAGED_GZIP, Value, read_values

MAX_RECORD = 256 * 2**20
_RECORDS_TO_RECOGNISE = 100

_Records = Iterator[Value | Refusal]


class Source(NamedTuple):
    path: Path
    format: str
    is_foreign: bool = False
    folder: str = ""
    """Where the agent worked, for a transcript."""
    remote: str = ""
    began: str = ""


def read_file(path: Path) -> Iterator[Event | Refusal]:
    if not _is_markdown(path):
        with path.open("rb") as stream:
            yield from read_stream(stream, path)
        return
    try:
        if not is_failure_log(path):
            raise UnknownFormat("it is Markdown, but no log of failures")
        yield from read_failure_log(path)
    except DAMAGED_GZIP as error:
        yield Refusal(1, f"the compressed data is damaged: {error}")


def read_stream(stream: BinaryIO, path: Path) -> Iterator[Event | Refusal]:
    reader_type, records = _recognise(stream)
    reader, line = reader_type(path), 0
    for record in records:
        line = record.line
        if isinstance(record, Refusal):
            yield record
        elif isinstance(record.data, dict):
            yield from _checked(reader.feed(record.data), line)
        else:
            yield Refusal(line, "not a JSON object")
    yield from _checked(reader.finish(), line)


def describe(path: Path) -> Source:
    """What the start of a file tells. Raises `UnknownFormat` or `OSError`."""
    if _is_markdown(path):
        next(read_file(path), None)
        return Source(path, "failure log")
    with path.open("rb") as stream:
        reader, records = _recognise(stream)
        folder = remote = began = ""
        for record in islice(records, _RECORDS_TO_RECOGNISE):
            data = part(record.data) if isinstance(record, Value) else {}
            began = began or text_of(data.get("timestamp"))
            remote = remote or reader.remote(data) or ""
            if folder := reader.folder(data) or "":
                break
    return Source(path, reader.name, reader.is_foreign, folder, remote, began)


def _checked(drafts: Iterator[Json], line: int) -> Iterator[Event | Refusal]:
    try:
        yield from (checked(draft, line) for draft in drafts)
    except RecursionError:
        yield Refusal(line, "not usable JSON: nested too deeply")


def _is_markdown(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".md", ".markdown"))


def _recognise(stream: BinaryIO) -> tuple[type[Reader], _Records]:
    records = _records(stream)
    seen: list[Value | Refusal] = []
    for record in islice(records, _RECORDS_TO_RECOGNISE):
        seen.append(record)
        if isinstance(record, Value) and isinstance(record.data, dict):
            for reader in READERS:
                if reader.recognises(record.data):
                    return reader, chain(seen, records)
    if not seen:
        raise UnknownFormat("it is empty")
    cause = f" (line {seen[0].line}: {seen[0].reason})" if isinstance(seen[0], Refusal) else ""
    raise UnknownFormat(f"it is in no format that thrice reads{cause}")


def _records(stream: BinaryIO) -> _Records:
    """An array is a list of records, unless its items are the messages of one conversation."""
    for value in read_values(stream, MAX_RECORD):
        if isinstance(value, Refusal) or not isinstance(value.data, list):
            yield value
        elif value.data and _is_chat_message(value.data[0]):
            yield Value(value.line, {"messages": value.data})
        else:
            yield from (Value(value.line, item) for item in value.data)


def _is_chat_message(item: object) -> bool:
    return isinstance(item, dict) and "role" in item and "kind" not in item
