"""Recognises a file by what it holds, and streams it through its reader."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from thrice.producers.events import Event
from thrice.producers.readers import opencode_database, specstory
from thrice.producers.readers.compression import DAMAGED
from thrice.producers.readers.failure_log import is_failure_log, read_failure_log
from thrice.producers.readers.formats import READERS
from thrice.producers.readers.lines import checked
from thrice.producers.readers.opencode import OpenCode
from thrice.producers.readers.reader import Json, Reader, part
from thrice.producers.readers.refusal import Refusal, UnknownFormat
from thrice.producers.readers.values import MAX_RECORD, Value, as_text, read_values

_RECORDS_TO_RECOGNISE = 100
_MARKDOWN_START = 2**12

_Records = Iterator[Value | Refusal]


class Source(NamedTuple):
    path: Path
    """A file, or `DATABASE/ID` for one conversation in a database."""
    format: str
    is_foreign: bool = False
    folder: str = ""
    """Where the agent worked, for a transcript."""
    remote: str = ""
    began: str = ""
    conversation: str = ""
    parent: str = ""
    """For a subagent, the conversation that started it."""


def read_file(path: Path) -> Iterator[Event | Refusal]:
    if opencode_database.is_database(path.parent):
        yield from _read(OpenCode(path), opencode_database.records(path.parent, path.name))
    elif opencode_database.is_database(path):
        for source in describe_all(path):
            yield from read_file(source.path)
    elif _is_markdown(path):
        try:
            yield from _read_markdown(path)
        except DAMAGED as error:
            yield Refusal(1, f"the compressed data is damaged: {error}")
    else:
        with path.open("rb") as stream:
            yield from read_stream(stream, path)


def read_stream(stream: BinaryIO, path: Path) -> Iterator[Event | Refusal]:
    reader, records = _recognise(stream)
    yield from _read(reader(path), records)


def describe_all(path: Path) -> list[Source]:
    """A database has a source for each conversation. Raises `UnknownFormat` or `OSError`."""
    if not opencode_database.is_database(path):
        return [describe(path)]
    headers = opencode_database.headers(path)
    return [_source(path / str(OpenCode.conversation(h)), OpenCode, [h]) for h in headers]


def describe(path: Path) -> Source:
    """What the start of a file tells. Raises `UnknownFormat` or `OSError`."""
    if _is_markdown(path):
        next(read_file(path), None)
        with suppress(*DAMAGED):
            if told := _specstory_header(path):
                folder = specstory.folder_of(path)
                return Source(path, specstory.NAME, True, folder, "", told.began, told.session)
        return Source(path, "failure log")
    with path.open("rb") as stream:
        reader, records = _recognise(stream)
        start = islice(records, _RECORDS_TO_RECOGNISE)
        return _source(path, reader, (part(r.data) for r in start if isinstance(r, Value)))


def _source(path: Path, reader: type[Reader], records: Iterable[Json]) -> Source:
    facts = (reader.folder, reader.remote, reader.began, reader.conversation, reader.parent)
    known = [reader.folder_of(path) or "", "", "", reader.conversation_of(path) or "", ""]
    for record in records:
        known = [value or fact(record) or "" for value, fact in zip(known, facts, strict=True)]
        if known[0]:
            break
    return Source(path, reader.name, reader.is_foreign, *known)


def _read(reader: Reader, records: _Records) -> Iterator[Event | Refusal]:
    line = 0
    for record in records:
        line = record.line
        if isinstance(record, Refusal):
            yield record
        elif isinstance(record.data, dict):
            yield from _checked(reader.feed(record.data), line)
        else:
            yield Refusal(line, "not a JSON object")
    yield from _checked(reader.finish(), line)


def _read_markdown(path: Path) -> Iterator[Event | Refusal]:
    if told := _specstory_header(path):
        with path.open("rb") as stream:
            drafts = specstory.events(as_text(stream), told, specstory.folder_of(path))
            yield from (checked(draft, line) for line, draft in drafts)
    elif is_failure_log(path):
        yield from read_failure_log(path)
    else:
        raise UnknownFormat("it is Markdown, but neither a conversation nor a log of failures")


def _specstory_header(path: Path) -> specstory.Header | None:
    with path.open("rb") as stream:
        return specstory.header(as_text(stream).read(_MARKDOWN_START))


def _checked(drafts: Iterator[Json], line: int) -> Iterator[Event | Refusal]:
    try:
        yield from (checked(draft, line) for draft in drafts)
    except RecursionError:
        yield Refusal(line, "not usable JSON: nested too deeply")


def _is_markdown(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").removesuffix(".zst").endswith((".md", ".markdown"))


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
    return isinstance(item, dict) and "role" in item and not {"kind", "message"} & item.keys()
