"""Appends records to the journal: `YYYY-MM-DD.md`, exactly one entry for each record."""

import os
import re
from collections import defaultdict
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.files.journal.day_file import DayFile
from thrice.pipeline.model.record import Record
from thrice.producers.readers.failure_journal import HAND_WRITTEN, own_marker

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def append(folder: Path, entries: list[tuple[Record, int]]) -> None:
    """Add records, each with its occurrence number, to the failures folder, unless it has them.

    The folder is created if need be, so the caller checks that its checkout still exists.
    """
    days: dict[date, dict[str, tuple[Record, int]]] = defaultdict(dict)
    for record, number in entries:
        days[datetime.fromtimestamp(record.time).date()][record.id] = record, number
    if not days:
        return
    disk.make_record_folder(folder)
    with disk.locked(folder):
        for day, records in days.items():
            file = day_file(folder / f"{day}.md")
            archived = day_file(folder / "archive" / f"{day}.md")
            known = archived.among(list(records))
            if any(record.event.startswith(HAND_WRITTEN) for record, _ in records.values()):
                by_hand = file.hand_written(day) | archived.hand_written(day)
                known |= {id for id, (record, _) in records.items() if record.event in by_hand}
            fresh = {id: entry_text(*entry) for id, entry in records.items() if id not in known}
            file.append(fresh, title=f"# {day} Failure Records\n")


def day_file(path: Path) -> DayFile:
    return _day_file(os.path.abspath(path))


@lru_cache(maxsize=512)
def _day_file(path: str) -> DayFile:
    return DayFile(Path(path))


def one_line(text: str) -> str:
    """Text that can start no heading, field, comment or tag of its own."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = _CONTROLS.sub("", line)
    return line.replace("<!--", "&lt;!--")


def entry_text(record: Record, number: int) -> str:
    moment = datetime.fromtimestamp(record.time)
    heading = f"## {moment:%H:%M} - [{record.type}] {one_line(record.title)}".rstrip()
    fields = {
        "Type": record.type,
        "Situation": one_line(record.situation),
        "Cause": one_line(record.cause),
        "Lesson": one_line(record.lesson),
        "Cumulative": f"{_ordinal(number)} occurrence",
    }
    # An empty field is left out: other parsers would take the next line for its value.
    bullets = "".join(f"- **{name}:** {value}\n" for name, value in fields.items() if value)
    return f"\n{heading}\n{own_marker(record.id, heading)}\n\n{bullets}"


def _ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th') }"
