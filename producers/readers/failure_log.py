"""Reads the Markdown in which agents log their own failures, whichever template they follow."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path

from thrice.producers.events import Event
from thrice.producers.readers import failure_journal, learnings_log
from thrice.producers.readers.lines import checked
from thrice.producers.readers.refusal import Refusal
from thrice.producers.readers.values import as_text

_DAY = re.compile(r"(20\d\d)[-_.]?(\d\d?)[-_.]?(\d\d?)(?!\d)")
_ENTRY = re.compile(
    r"^[ \t]{0,3}#{2,4} ?(?:\[(?:ERR|LRN)-|\d\d?[:.]\d\d[^\[\n]{0,20}\[[A-Z_ ]{1,40}\])"
    r"|^#{2,4} ?\d\d?:\d\d.{0,500}\s{1,9}[-*] ?\*\*(?:Type|Situation|Cause|상황|원인)",
    re.MULTILINE | re.IGNORECASE,
)
_LINES_TO_RECOGNISE = 200


def is_failure_log(path: Path) -> bool:
    """Whether a file is such a log. One with no entries yet is known by its name."""
    if path.name.removesuffix(".gz").upper() in ("ERRORS.MD", "LEARNINGS.MD"):
        return True
    if (
        path.suffix == ".md"
        and "failures" in path.absolute().parts[-3:-1]
        and _DAY.match(path.name)
    ):
        return True
    with path.open("rb") as stream:
        start = as_text(stream).read(2**14)
    return not start.lstrip().startswith(("{", "[")) and bool(_ENTRY.search(start))


def read_failure_log(path: Path) -> Iterator[Event | Refusal]:
    """A `failure` event for each entry, except for the records that thrice itself wrote."""
    with path.open("rb") as stream:
        for line, draft in learnings_log.events(as_text(stream, "surrogateescape")):
            yield checked(draft, line)
    day = day_of(path)
    with path.open("rb") as stream:
        for entry in failure_journal.entries(as_text(stream, "surrogateescape"), day):
            if not entry.record:
                yield checked(entry.event(), entry.line)


def day_of(path: Path) -> date | None:
    """The day in a journal file's name, else in its title line."""
    with path.open("rb") as stream:
        lines = islice(as_text(stream), _LINES_TO_RECOGNISE)
        title = next((line for line in lines if line.startswith("# ")), "")
    for found in (_DAY.search(path.name), _DAY.search(title[:200])):
        try:
            if found:
                return date(*map(int, found.groups()))
        except ValueError:
            continue
    return None
