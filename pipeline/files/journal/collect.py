"""Finding the entries that agents and people wrote into a failures folder by hand."""

from collections.abc import Iterator
from pathlib import Path

from thrice.producers.readers import failure_journal
from thrice.producers.readers.failure_journal import JournalEntry
from thrice.producers.readers.failure_log import day_of
from thrice.producers.readers.values import as_text


def day_files(folder: Path) -> list[Path]:
    """The folder's Markdown files, archived ones first."""
    found = [*sorted(folder.glob("archive/**/*.md")), *sorted(folder.glob("*.md"))]
    return [path for path in found if path.name.lower() != "readme.md" and path.is_file()]


def entries_of(path: Path) -> Iterator[JournalEntry]:
    """Every entry of a day's file, including those that thrice wrote."""
    day = day_of(path)
    with path.open("rb") as stream:
        yield from failure_journal.entries(as_text(stream, "surrogateescape"), day)
