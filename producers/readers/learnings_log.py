"""Reads `.learnings/ERRORS.md` and `LEARNINGS.md`, as the self-improving-agent skill keeps them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from thrice.producers.readers import markdown

MAX_RECURRENCES = 1000

_HEADING = re.compile(r"##\s*\\?\[((ERR|LRN|FEAT)-[^\]]{1,60})\](.*)", re.IGNORECASE)
_FIELDS = ("logged", "source", "recurrence-count", "last-seen")


@dataclass
class _Entry:
    line: int
    id: str
    kind: str
    title: str
    sections: dict[str, list[str]] = field(default_factory=dict)
    fields: dict[str, str] = field(default_factory=dict)

    def text(self, *names: str) -> str:
        """The first of the sections that says anything."""
        texts = ("\n".join(self.sections.get(name, ())).strip() for name in names)
        return next(filter(None, texts), "")


def events(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """A line number and an event for each recurrence, so a second reading adds only the rise."""
    seen: Counter[str] = Counter()
    for entry in _entries(lines):
        if entry.kind == "FEAT":
            continue
        # Agents reuse ids, and put new entries above old ones.
        name = f"{entry.id} {entry.title} {entry.fields.get('logged')}"
        seen[name] += 1
        digest = blake2b(f"{name} {seen[name]}".encode(errors="replace"), digest_size=8).hexdigest()
        is_correction = entry.title.lower() == "correction" or (
            entry.kind == "LRN" and entry.fields.get("source") == "user_feedback"
        )
        summary = entry.text("summary", "error", "details") or entry.title
        event = {
            "kind": "failure",
            "type": "CORRECTION" if is_correction else "ERROR",
            "title": entry.title if entry.kind == "ERR" else summary.partition("\n")[0],
            "situation": entry.text("context", "details"),
            "cause": summary,
            "lesson": entry.text("suggested fix", "suggested action"),
        }
        count = re.match(r"\d{1,9}", entry.fields.get("recurrence-count", ""))
        first = _moment(entry.fields.get("logged", ""), entry.id[4:12])
        last = _moment(entry.fields.get("last-seen", "")) or first
        for number in range(min(max(int(count[0]) if count else 1, 1), MAX_RECURRENCES)):
            time = max(last or 0, first or 0) or None if number else first
            yield entry.line, {**event, "id": f"learning:{digest}:{number + 1}", "time": time}


def _entries(lines: Iterable[str]) -> Iterator[_Entry]:
    entry: _Entry | None = None
    section: list[str] = []
    for number, line, is_prose in markdown.scan(lines):
        if not is_prose:
            section.append(line)
        elif line.startswith("##") and not line.startswith("###"):
            if entry:
                yield entry
            heading = _HEADING.match(line)
            entry = heading and _Entry(number, heading[1], heading[2].upper(), heading[3].strip())
            section = []
        elif entry is None:
            continue
        elif line.startswith("###"):
            section = entry.sections.setdefault(line.strip("#*: ").lower(), [])
        elif (named := markdown.field(line)) and named[0] in _FIELDS:
            entry.fields[named[0]] = named[1]
        elif line == "---":
            section = []
        elif line:
            section.append(line)
    if entry:
        yield entry


def _moment(*texts: str) -> float | None:
    for text in texts:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            continue
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
