"""What an agent has read by itself at start-up, and so need not be told."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from thrice.producers.readers.reader import part

CODEX_BYTES = 32 * 1024
_MOST_BYTES = 4 * 2**20
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_COPILOT_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    ".github/copilot-instructions.md",
)
_STRING_OR_COMMENT = rb'(?s)("(?>(?:[^"\\]|\\.)*)"?)|//[^\r\n]*+|/\*.*?(?:\*/|\Z)'
_FIRST_TO_READ_AGENTS_MD = (2, 1, 277)


class Instructions:
    """The instruction files of one checkout. A worktree has its own, which may be older.

    `release` is the variable AI_AGENT, in which Claude Code gives its version.
    """

    def __init__(self, agent: str, folder: Path, release: str = "") -> None:
        data = b"".join(map(_read, files_read(agent, folder, old=_is_old(release))))
        if agent == "codex":  # it joins the files, and drops the end without a word
            data = data[:CODEX_BYTES]
        self._words = _squeezed(data.decode(errors="ignore"))

    def __contains__(self, text: str) -> bool:
        return _squeezed(text) in self._words


def files_read(agent: str, folder: Path, *, old: bool = False) -> list[Path]:
    """The files that an agent started in this folder looks for, from the repository's root down.

    `old` is for a Claude Code that may never read AGENTS.md by itself.
    """
    folders = _from_root(folder)
    match agent:
        case "claude-code":
            return list(_claude_code(folders, old))
        case "codex":
            pairs = ((each / "AGENTS.override.md", each / "AGENTS.md") for each in folders)
            return [override if _read(override) else plain for override, plain in pairs]
        case "copilot":
            return [each / name for each in folders for name in _COPILOT_FILES]
        case "gemini":
            names = gemini_file_names(folders[0])
            return list(_with_imports([each / name for each in folders for name in names]))
    return list(_cursor(folders))


def claude_files(folder: Path) -> list[Path]:
    """Those in the folder or in any above it. One of them is enough to hide AGENTS.md."""
    paths = (above / name for above in (folder, *folder.parents) for name in _CLAUDE_FILES)
    personal = Path(os.path.expanduser("~/.claude/CLAUDE.md"))
    return [path for path in paths if os.path.isfile(path) and path != personal]


def gemini_file_names(root: Path) -> list[str]:
    """GEMINI.md, unless the repository's settings for Gemini CLI name others."""
    with suppress(ValueError, RecursionError):
        settings = re.sub(_STRING_OR_COMMENT, rb"\1", _read(root / ".gemini/settings.json"))
        names = part(json.loads(settings), "context").get("fileName")
        names = names if isinstance(names, list) else [names]
        if chosen := [name for name in names if name and isinstance(name, str)]:
            return chosen
    return ["GEMINI.md"]


def _is_old(release: str) -> bool:
    """An unknown version counts as old: a rule said twice does less harm than one never said."""
    version = re.match(r"claude-code[_/](\d{1,9})[.-](\d{1,9})[.-](\d{1,9})", release)
    return not version or tuple(map(int, version.groups())) < _FIRST_TO_READ_AGENTS_MD


def _from_root(folder: Path) -> list[Path]:
    upwards = [folder, *folder.parents]
    depth = next((n for n, above in enumerate(upwards) if (above / ".git").exists()), 0)
    return upwards[depth::-1]


def _claude_code(folders: list[Path], old: bool) -> Iterator[Path]:
    yield from _with_imports(own := claude_files(folders[-1]))
    for folder in folders:
        yield from folder.glob(".claude/rules/*.md")
    if not own and not old:
        yield from (folder / "AGENTS.md" for folder in folders)


def _with_imports(paths: list[Path]) -> Iterator[Path]:
    """Each file, and the Markdown files that it names with `@`."""
    for path in paths:
        words = (word.rstrip(b".,") for word in _read(path).split() if word[:1] == b"@")
        names = {os.fsdecode(word[1:]) for word in words if word.endswith(b".md")}
        yield path
        yield from (path.parent / name for name in sorted(names)[:20])


def _cursor(folders: list[Path]) -> Iterator[Path]:
    for folder in folders:
        yield from (folder / "AGENTS.md", folder / ".cursorrules")
        yield from folder.glob(".cursor/rules/*.mdc")


def _read(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_MOST_BYTES).removeprefix(b"\xef\xbb\xbf")
    return b""


def _squeezed(text: str) -> str:
    """Letters and digits only: each file format escapes and wraps a rule in its own way."""
    return "".join(filter(str.isalnum, text))
