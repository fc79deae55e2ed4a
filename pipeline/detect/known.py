"""The table of errors that thrice knows, and matching lines against it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec

from thrice.pipeline.records.record import Nature


class Known(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of known.toml, which explains the fields."""

    name: str
    cues: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    nature: Nature = "mistake"
    by: Literal["line", "subject", "name", "call"] = "line"
    setup: bool = False
    says: str = ""
    advice: str = ""

    def subject_in(self, line: str) -> str | None:
        """What the line is about: empty if it names nothing, None if it is not this error."""
        lowered = line.lower()
        if not any(map(lowered.__contains__, self.cues)):
            return None
        for pattern in self.patterns:
            if match := re.search(pattern, line):
                return match[1] if match.re.groups else ""
        return None if self.patterns else ""


@cache
def known_errors() -> dict[str, Known]:
    table = files(__package__).joinpath("known.toml").read_bytes()
    entries = msgspec.toml.decode(table, type=dict[str, list[Known]])["error"]
    return {entry.name: entry for entry in entries}


def recognise(lines: list[str]) -> Iterator[tuple[Known, str, str]]:
    """Each known error among the lines, in the table's order, with its line and subject."""
    by_cue = _by_cue()
    cues = filter("\n".join(lines).lower().__contains__, by_cue)
    for _, name in sorted({entry for cue in cues for entry in by_cue[cue]}):
        known = known_errors()[name]
        for line in lines:
            if (subject := known.subject_in(line)) is not None:
                yield known, line, subject
                break


@cache
def _by_cue() -> dict[str, list[tuple[int, str]]]:
    """The rank and name of the entries that each cue may point to."""
    entries: dict[str, list[tuple[int, str]]] = {}
    for rank, known in enumerate(known_errors().values()):
        for cue in known.cues:
            entries.setdefault(cue, []).append((rank, known.name))
    return entries
