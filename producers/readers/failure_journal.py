"""Reads `memory/failures/YYYY-MM-DD.md`, leaving out the records that thrice wrote there."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time
from hashlib import blake2b
from typing import Any

from thrice.producers.events import FAILURE_TYPES

HAND_WRITTEN = "journal:"
"""How the id of a hand-written entry's event begins. Its day follows."""

_HEADING = re.compile(
    r"#{2,4}[ \t]*\[?(?P<clock>(?P<hour>\d{1,2})[:：.](?P<minute>\d\d)(?::\d\d)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?)?\]?(?: (?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?"
    r"[\s*:|\-–—−]*(?:\\?\[(?P<type>[^\]\n]{1,40})\])?[\s*:\-–—]*(?P<title>.*)",
    re.IGNORECASE,
)
_FIELD = re.compile(r"(?:[-*+•] ?)?\s*([*_]{0,2})(\w{2,12}?)(?:\1 ?[:：]|[:：] ?\1)(.*)")
_OTHER_FIELD = re.compile(r"(?:[-*+•] )?\*\*[^*]{1,40}(?::\*\*|\*\*:)")
_MARK = re.compile(r"<!-- thrice:record v\d+ (\S+) (\S+) -->")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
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
}


@dataclass
class Entry:
    line: int
    heading: re.Match[str]
    fields: dict[str, list[str]] = field(default_factory=dict)
    is_own: bool = False

    def text(self, name: str) -> str:
        return " ".join(self.fields.get(name, ())).strip()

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


def own_mark(record: str, heading: str) -> str:
    """The comment under a record that thrice wrote.

    It vouches for one heading, since an agent that imitates the entry above may copy it.
    """
    return f"<!-- thrice:record v1 {record} {_seal(record, heading)} -->"


def entries(lines: Iterable[str]) -> Iterator[Entry]:
    """The hand-written entries of a day's file."""
    for entry in _sections(lines):
        is_record = entry.heading["type"] and entry.heading["clock"]
        if not entry.is_own and (is_record or entry.fields):
            yield entry


def events(lines: Iterable[str], day: date) -> Iterator[tuple[Entry, dict[str, Any]]]:
    """Each hand-written entry and its event, whose id is the same in any folder or clone."""
    seen: Counter[str] = Counter()
    for entry in entries(lines):
        title = " ".join(entry.heading["title"].split())
        name = _hash(f"{entry.clock} {entry.type} {title or entry.text('cause')}", 8)
        seen[name] += 1
        event = {
            "kind": "failure",
            "id": f"{HAND_WRITTEN}{day}:{name}:{seen[name]}",
            "time": datetime.combine(day, entry.clock).timestamp(),
            "type": entry.type,
            "title": title,
            "situation": entry.text("situation"),
            "cause": entry.text("cause") or title or entry.text("lesson"),
            "lesson": entry.text("lesson"),
        }
        yield entry, event


def outside_fences(lines: Iterable[str]) -> Iterator[tuple[int, str, bool]]:
    """Each stripped line with its number, and whether it is prose and not fenced code."""
    fence = ""
    for number, raw in enumerate(lines, 1):
        line = raw.strip().lstrip("\ufeff")
        marks = _FENCE.match(line[:200])
        if marks and not fence:
            fence = marks[0]
        elif marks and line.startswith(fence) and not line.strip(fence[0]):
            fence = ""
        else:
            yield number, line, not fence


def _sections(lines: Iterable[str]) -> Iterator[Entry]:
    entry: Entry | None = None
    value: list[str] = []
    for number, line, is_prose in outside_fences(lines):
        if not is_prose:
            value.append(line)
        elif heading := _HEADING.match(line):
            if not (heading["clock"] or heading["type"]) and line.startswith("###"):
                value = []
                continue
            if entry:
                yield entry
            entry, value = Entry(number, heading), []
        elif entry is None or entry.is_own:
            continue
        elif mark := _MARK.match(line):
            entry.is_own = mark[2] == _seal(mark[1], entry.heading[0])
        elif (named := _FIELD.match(line)) and (name := _NAMES.get(named[2].lower())):
            value = entry.fields.setdefault(name, [])
            value.append(named[3].strip())
        elif _OTHER_FIELD.match(line) or line.startswith(("---", "<!--", "# ")):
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
