"""The two ways in which reading goes wrong: for one line, or for a whole file."""

from typing import NamedTuple


class Refusal(NamedTuple):
    """A line that was not taken. The rest of its file is."""

    line: int
    reason: str


class UnknownFormat(ValueError):
    """A file that holds nothing thrice can read. The message says why."""
