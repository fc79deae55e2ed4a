"""Which project each checkout on this machine was given.

A folder's name is a poor name: an unrelated repository may have it too, and a first remote would
replace it. So a name, once in use, is listed in the data folder.
"""

import fcntl
import json
import os
from collections.abc import Callable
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
    _change(lambda entries: _with(entry, entries))


def forget(project: str) -> None:
    _change(lambda entries: [entry for entry in entries if entry.project != project])


def _with(entry: Named, entries: list[Named]) -> list[Named]:
    """The list with this entry, unless an earlier clone of its remote gives that project."""
    others = [other for other in entries if other.path != entry.path]
    first = next((other for other in others if other.remote == entry.remote), None)
    is_implied = entry.remote and first and first.project == entry.project and others == entries
    if is_implied or entry in entries:
        return entries
    return [*(other for other in others if other.remote or os.path.exists(other.path)), entry]


def _change(edit: Callable[[list[Named]], list[Named]]) -> None:
    """Hooks, commands and the keeper all write the list, so a change is made under a lock."""
    if edit(entries := read()) == entries:
        return
    with suppress(OSError):  # with no data folder, names are only worked out anew each time
        os.makedirs(paths.home(), mode=0o700, exist_ok=True)
        with open(_path().with_suffix(".lock"), "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            draft = _path().with_suffix(".new")
            draft.write_text(json.dumps(edit(read())))
            draft.replace(_path())


def _path() -> Path:
    return Path(paths.home(), "checkouts.json")
