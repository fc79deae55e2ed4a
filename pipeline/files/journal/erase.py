"""Taking entries, or a string, out of a failures folder."""

import re
from collections.abc import Callable, Container
from datetime import date
from functools import partial
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.files.journal.collect import day_files
from thrice.producers.readers.failure_journal import own_marker

# An entry of thrice's ends with its last field. What a person wrote below that is theirs.
_OWN_ENTRY = re.compile(
    r"(?P<gap>^\r?\n)?^(?P<heading>## [^\r\n]*+)\r?\n"
    r"(?P<marker><!-- thrice:record v\d++ (?P<id>\S++) \S++ -->)\r?\n"
    r"(?:\r?\n)?(?>(?:- \*\*(?:Type|Situation|Cause|Lesson|Cumulative):\*\*[^\n]*+\n?)*)",
    re.MULTILINE,
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ONLY_TITLE = re.compile(r"\s*+# [\d-]++ Failure Records\s*+")


def remove(folder: Path, records: Container[str]) -> None:
    """Delete thrice's entries for these records, and a file of which only the title is left."""
    for path in day_files(folder):
        disk.edit_text(path, partial(_without, records.__contains__))


def expire(folder: Path, before: date, max_bytes: float) -> int:
    """Delete thrice's entries from days before `before`, then from the oldest until `max_bytes` is
    met.

    Today's are kept. Return how many files lost entries.
    """
    days = sorted((path.stem, path) for path in day_files(folder) if _DAY.fullmatch(path.stem))
    size, emptied = sum(_size(path) for _, path in days), 0
    for day, path in days:
        if day >= str(date.today()) or (day >= str(before) and size <= max_bytes):
            break
        was = _size(path)
        disk.edit_text(path, partial(_without, bool))
        size, emptied = size - was + _size(path), emptied + (_size(path) < was)
    return emptied


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _without(should_delete: Callable[[str], bool], text: str) -> str:
    left = _OWN_ENTRY.sub(lambda entry: "" if should_delete(entry["id"]) else entry[0], text)
    return "" if left != text and _ONLY_TITLE.fullmatch(left) else left


def scrub(folder: Path, change: Callable[[str], str]) -> None:
    """Apply `change` to every file. Markers are recomputed, so that entries stay thrice's own."""

    def resealed(entry: re.Match[str]) -> str:
        if entry["marker"] != own_marker(entry["id"], entry["heading"]):
            return entry[0]
        return entry[0].replace(entry["marker"], own_marker(entry["id"], change(entry["heading"])))

    for path in day_files(folder):
        disk.edit_text(path, lambda text: change(_OWN_ENTRY.sub(resealed, text)))
