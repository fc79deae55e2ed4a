"""Finds the conversations that agents on this machine have had in this checkout."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from thrice.producers.environment.project import checkout, worktree
from thrice.producers.readers.files import Source
from thrice.workers.cli.importer.repositories import Repository, under_parents
from thrice.workers.cli.importer.sources import Skipped, examine


class Place(NamedTuple):
    folder: Path
    patterns: tuple[str, ...]
    """Glob patterns for the transcripts in the folder, without a compression suffix."""


def places() -> list[Place]:
    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default)

    codex, lines = folder("CODEX_HOME", ".codex"), ("**/*.jsonl",)
    chats = ("*/chats/**/*.jsonl", "*/chats/**/*.json")
    return [
        Place(folder("CLAUDE_CONFIG_DIR", ".claude") / "projects", lines),
        Place(codex / "sessions", lines),
        Place(codex / "archived_sessions", lines),
        Place(folder("COPILOT_HOME", ".copilot") / "session-state", ("*/events.jsonl", "*.jsonl")),
        Place(Path.home() / ".cursor/projects", ("*/agent-transcripts/**/*.jsonl",)),
        Place(folder("GEMINI_CLI_HOME", "") / ".gemini/tmp", chats),
        Place(folder("XDG_DATA_HOME", ".local/share") / "opencode", ("opencode*.db",)),
        *(Place(top / ".specstory/history", ("*.md",)) for top in _own_folders()),
    ]


def own_history() -> Iterator[Source | Skipped]:
    """Transcripts made in this checkout, its subfolders and its worktrees, and unreadable ones.

    Each is opened to see where it was made, since Claude Code saves `a-b` and `a/b` in one folder.
    """
    sources = []
    for path in dict.fromkeys(path for place in places() for path in _files(place)):
        for found in examine(path, was_named=False):
            if isinstance(found, Source):
                sources.append(found)
            else:  # it may be any checkout's
                yield found._replace(is_fault=False)
    here = Repository.around(".")
    holds = cache(here.holds)
    # Older releases of Gemini CLI record only a hash of the folder in which they ran.
    digests = {hashlib.sha256(os.fsencode(top)).hexdigest() for top in _own_folders()}
    for source in under_parents(sources):
        if holds(source.folder, source.remote) or not digests.isdisjoint(source.path.parts):
            yield source


def _own_folders() -> list[Path]:
    return list(dict.fromkeys((checkout(), worktree(), Path.cwd().resolve())))


def _files(place: Place) -> list[Path]:
    found = (path for pattern in place.patterns for path in place.folder.glob(f"{pattern}*"))
    endings = tuple(
        os.path.splitext(pattern)[1] + packing
        for pattern in place.patterns
        for packing in ("", ".gz", ".zst")
    )
    return sorted(path for path in found if path.name.endswith(endings) and os.path.isfile(path))
