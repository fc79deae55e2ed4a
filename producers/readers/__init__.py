"""Reads the files that agents and their tools leave behind, as events.

Hooks use single readers with only the standard library, so the rest is imported on first use.
"""

from collections.abc import Iterator
from pathlib import Path

from thrice.producers.events import Event
from thrice.producers.readers.refusal import Refusal, UnknownFormat

__all__ = ["Refusal", "UnknownFormat", "read"]


def read(path: str | Path) -> Iterator[Event | Refusal]:
    """The checked events of a file, with the same ids at each reading.

    Raises `UnknownFormat` before the first event, if at all.
    """
    from thrice.producers.readers.files import read_file

    return read_file(Path(path))
