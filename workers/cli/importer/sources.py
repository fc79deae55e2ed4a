"""The files to learn from, and those that are passed over."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.readers import UnknownFormat, specstory
from thrice.producers.readers.cursor import Cursor
from thrice.producers.readers.files import Source, describe_all

_NOT_SEARCHED = {".git", ".venv", "venv", "node_modules", "site-packages", "__pycache__"}


class Skipped(NamedTuple):
    path: Path
    reason: str
    is_fault: bool
    """Whether it makes the exit code 1: the file was named, or could not be opened."""


def named(paths: list[Path]) -> Iterator[Source | Skipped]:
    """Examine the files at or under the paths, each once."""
    if missing := [str(path) for path in paths if not path.exists()]:
        raise InvalidRequest(f"there is no file or folder named {', '.join(missing)}")
    seen = set()
    for given in paths:
        for found in _walk(given) if given.is_dir() else [given]:
            if isinstance(found, Skipped):
                yield found
            elif (real := found.resolve()) not in seen:
                seen.add(real)
                yield from examine(found, found is given)


def without_copies(sources: list[Source]) -> Iterator[Source | Skipped]:
    """Skip a file if another has the same conversation in a format that records more."""
    fullest: dict[str, int] = {}
    for source in sources:
        fullest[source.conversation] = max(_detail(source), fullest.get(source.conversation, 0))
    for source in sources:
        if source.conversation and _detail(source) < fullest[source.conversation]:
            yield Skipped(source.path, "another file tells more of the same conversation", False)
        else:
            yield source


def examine(path: Path, was_named: bool) -> Iterator[Source | Skipped]:
    if not path.is_file():
        yield Source(path, "stream")  # a pipe can be read only once
        return
    try:
        yield from (sources := describe_all(path))
        if not sources:
            yield Skipped(path, "it is empty", False)
    except UnknownFormat as error:
        yield Skipped(path, str(error), was_named)
    except OSError as error:
        yield Skipped(path, str(error.strerror), True)


def _detail(source: Source) -> int:
    """Rank a format by how much it records: Cursor has no results, SpecStory no exit codes."""
    return {Cursor.name: 0, specstory.NAME: 1}.get(source.format, 2)


def _walk(folder: Path) -> Iterator[Path | Skipped]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(set(folders) - _NOT_SEARCHED)
        yield from filter(os.path.isfile, (Path(parent, name) for name in sorted(names)))
    yield from (Skipped(Path(error.filename), str(error.strerror), True) for error in errors)
