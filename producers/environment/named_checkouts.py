"""Which project each checkout on this machine was given.

A folder's name is a poor name: an unrelated repository may have it too, and a first remote would
replace it. So a name, once in use, is listed in the data folder.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from thrice.producers.environment import paths


class Named(NamedTuple):
    path: str
    project: str
    remote: str = ""
    """The name that the checkout's remote would give, once it has one."""


def read() -> list[Named]:
    try:
        return [Named(*row) for row in json.loads(_path().read_bytes())]
    except (OSError, ValueError, TypeError):
        return []  # the keeper lists attached folders again when it starts


def keep(entry: Named) -> None:
    """Of the clones of one remote, the first speaks for all that have its project."""
    entries = read()
    others = [other for other in entries if other.path != entry.path]
    first = next((other for other in others if other.remote == entry.remote), None)
    is_implied = entry.remote and first and first.project == entry.project and others == entries
    if not (is_implied or entry in entries):
        _write([*(other for other in others if other.remote or os.path.exists(other.path)), entry])


def forget(project: str) -> None:
    entries = read()
    if (left := [entry for entry in entries if entry.project != project]) != entries:
        _write(left)


def _write(entries: list[Named]) -> None:
    with suppress(OSError):  # with no data folder, names are only worked out anew each time
        os.makedirs(paths.home(), mode=0o700, exist_ok=True)
        draft = _path().with_suffix(f".{os.urandom(6).hex()}")
        draft.write_text(json.dumps(entries))
        draft.replace(_path())


def _path() -> Path:
    return Path(paths.home(), "checkouts.json")
