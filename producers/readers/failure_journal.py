"""Reads `memory/failures/YYYY-MM-DD.md`, and tells hand-written entries from thrice's own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time
from hashlib import blake2b
from typing import Any

from thrice.producers.events import FAILURE_TYPES
from thrice.producers.readers import markdown

HAND_WRITTEN = "journal:"
"""How the id of a hand-written entry's event begins."""

_HEADING = re.compile(
    r"#{2,4}[ \t]*(?:\d{4}-\d\d-\d\d[ T])?(?:\[?(?P<clock>(?P<hour>\d{1,2})[:：.](?P<minute>\d\d)"
    r"(?::\d\d)?(?: ?(?P<half>[ap])\.?m\b\.?)?)\]?"
    r"(?-i: (?:UTC|GMT|[A-Z]{1,2}[SD]T)\b(?= [-–—\[]))?)?"
    r"[\s*:|\-–—−]*(?:\\?\[(?P<type>[^\]\n]{1,40})\][*:]*(?: [-–—] )?)?\s*(?P<title>.*)",
    re.IGNORECASE,
)
_MARKER = re.compile(r"<!-- thrice:record v\d+ (\S+) (\S+) -->")
_BREAKS = ("---", "<!--", "# ", "<<<<<<<", "=======", ">>>>>>>")
_NAMES = {
    name: meaning
    for meaning, names in {
        "type": "type 유형 타입",
        "situation": "situation 상황",
        "cause": "cause 원인",
        "lesson": "lesson 교훈",
        "cumulative": "cumulative count 누적",
    }.items()
    for name in names.split()
} | {"root cause": "cause", "lesson learned": "lesson"}


@dataclass
class JournalEntry:
    line: int
    heading: re.Match[str]
    day: date | None
    fields: dict[str, list[str]] = field(default_factory=dict)
    record: str = ""
    """The id of the record, if thrice wrote the entry."""
    id: str = ""
    """Its event's id: the same in any folder or clone, and after its fields are reworded."""

    def text(self, name: str) -> str:
        return " ".join(self.fields.get(name, ())).strip()

    @property
    def title(self) -> str:
        return " ".join(self.heading["title"].split())

    @property
    def cause(self) -> str:
        """An entry with no cause stands for itself, not for all others that have none."""
        return self.text("cause") or self.title or self.text("lesson")

    @property
    def type(self) -> str:
        named = self.heading["type"] or self.text("type")
        named = re.sub(r"[ -]", "_", named.replace("\\", "").strip("`*[] ").upper())
        return named if named in FAILURE_TYPES else "ERROR"

    @property
    def clock(self) -> time:
        hour, minute = int(self.heading["hour"] or 0), int(self.heading["minute"] or 0)
        if half := self.heading["half"]:
            hour = hour % 12 + 12 * (half.lower() == "p")
        return time(min(hour, 23), min(minute, 59))

    def event(self) -> dict[str, Any]:
        return {
            "kind": "failure",
            "id": self.id,
            "time": self.day and datetime.combine(self.day, self.clock).timestamp(),
            "type": self.type,
            "title": self.title,
            "situation": self.text("situation"),
            "cause": self.cause,
            "lesson": self.text("lesson"),
        }


def own_marker(record: str, heading: str) -> str:
    """The comment under a record that thrice wrote.

    It vouches for one heading, since an agent that imitates the entry above may copy it.
    """
    return f"<!-- thrice:record v1 {record} {_seal(record, heading)} -->"


def entries(lines: Iterable[str], day: date | None) -> Iterator[JournalEntry]:
    """Every entry of a day's file."""
    seen: Counter[str] = Counter()
    for entry in _sections(lines, day):
        if entry.record:
            yield entry
        elif _is_failure(entry):
            name = _hash(f"{entry.clock} {entry.type} {entry.title or entry.cause}", 8)
            seen[name] += 1
            entry.id = f"{HAND_WRITTEN}{day}:{name}:{seen[name]}"
            yield entry


def _is_failure(entry: JournalEntry) -> bool:
    kind = (entry.heading["type"] or "").upper()
    if kind.startswith(("ERR-", "LRN-", "FEAT-")):
        return False
    return bool(entry.fields or (kind and entry.heading["clock"]) or kind in FAILURE_TYPES)


def _sections(lines: Iterable[str], day: date | None) -> Iterator[JournalEntry]:
    entry: JournalEntry | None = None
    value: list[str] = []
    for number, line, is_prose in markdown.scan(lines):
        if not is_prose:
            value.append(line)
        elif heading := _HEADING.match(line):
            if heading["clock"] or heading["type"] or not line.startswith("###"):
                if entry:
                    yield entry
                entry = JournalEntry(number, heading, day)
            value = []
        elif entry is None:
            continue
        elif marker := _MARKER.match(line):
            entry.record = marker[1] if marker[2] == _seal(marker[1], entry.heading[0]) else ""
        elif (named := markdown.field(line)) and named[0] in _NAMES:
            value = entry.fields.setdefault(_NAMES[named[0]], [])
            value.append(named[1])
        elif (named and "**" in line[:5]) or line.startswith(_BREAKS):
            value = []
        elif line:
            value.append(line)
        elif any(value):
            value = []
    if entry:
        yield entry


def _seal(record: str, heading: str) -> str:
    # Only letters and digits count, so a Markdown formatter breaks no seal.
    return _hash(record + re.sub(r"[\W_]+", "", heading), 2)


def _hash(text: str, size: int) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()
