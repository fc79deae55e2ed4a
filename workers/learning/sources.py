"""The files to learn from: those that were named, or else this folder's own history."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from thrice.pipeline.model.errors import Refused
from thrice.producers.project import checkout
from thrice.producers.readers import UnknownFormat
from thrice.producers.readers.files import Source, describe

_NOT_SEARCHED = {".git", ".venv", "venv", "node_modules", "site-packages", "__pycache__"}


class Skipped(NamedTuple):
    path: Path
    reason: str
    is_fault: bool
    """It was named, or could not be opened. A folder may well hold files of other kinds."""


def named(paths: list[Path]) -> Iterator[Source | Skipped]:
    """Each file once, however many of the paths lead to it."""
    if missing := [str(path) for path in paths if not path.exists()]:
        raise Refused(f"there is no file or folder named {', '.join(missing)}")
    seen = set()
    for given in paths:
        for found in _walk(given) if given.is_dir() else [given]:
            if isinstance(found, Skipped):
                yield found
            elif (real := found.resolve()) not in seen:
                seen.add(real)
                yield _examine(found, found is given)


def history_folders() -> list[Path]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return [claude / "projects", codex / "sessions", codex / "archived_sessions"]


def own_history() -> Iterator[Source]:
    """Transcripts made in this checkout, its subfolders and its worktrees.

    The names of Claude Code's folders do not tell: `a-b` and `a/b` are given the same one.
    """
    here, checkout_of = checkout(), cache(checkout)
    for folder in history_folders():
        for path in _walk(folder):
            if isinstance(path, Path) and path.name.endswith((".jsonl", ".jsonl.gz")):
                with suppress(ValueError, OSError):
                    source = describe(path)
                    if os.path.isabs(source.folder) and checkout_of(source.folder) == here:
                        yield source


def _walk(folder: Path) -> Iterator[Path | Skipped]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(set(folders) - _NOT_SEARCHED)
        yield from filter(os.path.isfile, (Path(parent, name) for name in sorted(names)))
    yield from (Skipped(Path(error.filename), str(error.strerror), True) for error in errors)


def _examine(path: Path, was_named: bool) -> Source | Skipped:
    if not path.is_file():
        return Source(path, "stream")  # a pipe can be read only once
    try:
        return describe(path)
    except UnknownFormat as error:
        return Skipped(path, str(error), was_named)
    except OSError as error:
        return Skipped(path, str(error.strerror), True)
