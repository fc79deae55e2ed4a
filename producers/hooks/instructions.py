"""What an agent has read by itself at start-up, and so need not be told."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CODEX_BYTES = 32 * 1024
_MOST_BYTES = 4 * 2**20


class Instructions:
    """The instruction files of one checkout. A worktree has its own, which may be older."""

    def __init__(self, agent: str, folder: Path) -> None:
        folders = _from_root(folder)
        if agent == "codex":
            # Codex joins the files from the root down, and drops the end without a word.
            texts = (_read(f / "AGENTS.override.md") or _read(f / "AGENTS.md") for f in folders)
            data = b"".join(texts)[:CODEX_BYTES]
        else:
            files = _claude_code if agent == "claude-code" else _cursor
            data = b"".join(map(_read, files(folders)))
        self._words = _squeezed(data.decode(errors="ignore"))

    def __contains__(self, text: str) -> bool:
        return _squeezed(text) in self._words


def _from_root(folder: Path) -> list[Path]:
    upwards = [folder, *folder.parents]
    depth = next((n for n, above in enumerate(upwards) if (above / ".git").exists()), 0)
    return upwards[depth::-1]


def _claude_code(folders: list[Path]) -> Iterator[Path]:
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    own = [folder / name for folder in folders for name in names if (folder / name).is_file()]
    yield from own
    for folder in folders:
        yield from folder.glob(".claude/rules/*.md")
    if not own or any(b"AGENTS.md" in _imports(path) for path in own):
        yield from (folder / "AGENTS.md" for folder in folders)


def _imports(path: Path) -> list[bytes]:
    return [word.lstrip(b"@./").rstrip(b".,") for word in _read(path).split() if word[:1] == b"@"]


def _cursor(folders: list[Path]) -> Iterator[Path]:
    for folder in folders:
        yield from (folder / "AGENTS.md", folder / ".cursorrules")
        yield from folder.glob(".cursor/rules/*.mdc")


def _read(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_MOST_BYTES)
    return b""


def _squeezed(text: str) -> str:
    """Letters and digits only: each file format escapes and wraps a rule in its own way."""
    return "".join(filter(str.isalnum, text))
