"""The table of errors that thrice knows, and matching lines against it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from ahocorasick_rs import AhoCorasick

from thrice.pipeline.model.findings import FixKind
from thrice.pipeline.model.record import Category


class KnownError(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of catalog.toml, which explains the fields."""

    name: str
    cues: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    patterns_beside: dict[str, str] = {}
    category: Category = "mistake"
    by: Literal["line", "subject", "name", "call"] = "line"
    setup: bool = False
    certain: bool = False
    says: str = ""
    advice: str = ""
    yields_to: tuple[FixKind, ...] | None = None

    def subject_in(self, line: str, output: str = "") -> str | None:
        """The subject of the error in the line: empty if it has none, None if this is not the
        error.
        """
        beside = (pattern for cue, pattern in self.patterns_beside.items() if cue in output)
        for pattern in _compiled((*self.patterns, *beside)):
            if match := pattern.search(line):
                return match[1] if match.re.groups else ""
        return None if self.patterns else ""


@cache
def known_errors() -> dict[str, KnownError]:
    table = files(__package__).joinpath("catalog.toml").read_bytes()
    entries = msgspec.toml.decode(table, type=dict[str, list[KnownError]])["error"]
    return {entry.name: entry for entry in entries}


def recognise(lines: list[str], output: str = "") -> Iterator[tuple[KnownError, str, str]]:
    """Each known error among the lines, in the table's order, with its line and subject."""
    search, entries = _cues()
    cued = {
        (entries[cue], place)
        for place, line in enumerate(lines)
        for cue, _, _ in search.find_matches_as_indexes(line.lower(), overlapping=True)
    }
    table = list(known_errors().values())
    for rank, place in sorted(cued):
        if (subject := table[rank].subject_in(lines[place], output)) is not None:
            yield table[rank], lines[place], subject


@cache
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in patterns]


@cache
def _cues() -> tuple[AhoCorasick, list[int]]:
    """One search for all cues, and the rank of the entry that each belongs to."""
    cues = [(cue, rank) for rank, known in enumerate(known_errors().values()) for cue in known.cues]
    return AhoCorasick([cue for cue, _ in cues]), [rank for _, rank in cues]
