"""The instructions that a team wrote itself, in whichever files its agents read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.rules.audit import MAX_LINE, Contradiction, StaleLine, stale_lines
from thrice.producers.events.text import is_decoded

MAX_BYTES = 4 * 2**20

_USUAL = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"),
    *(".claude/CLAUDE.md", ".claude/rules/**/*.md", ".cursorrules", ".cursor/rules/**/*.mdc"),
    ".github/copilot-instructions.md",
)


def instruction_files(folder: Path, targets: Iterable[str]) -> list[Path]:
    """The folder's instruction files. One that has several names is listed once."""
    named = [
        *(folder / name for name in targets),
        *(p for n in _USUAL for p in sorted(folder.glob(n))),
    ]
    found: dict[Path, Path] = {}
    for path in sorted(named, key=Path.is_symlink):
        if path.is_file():
            found.setdefault(path.resolve(), path)
    return list(found.values())


def stale_in(root: Path, files: list[Path], known: list[Contradiction]) -> list[StaleLine]:
    """The files' stale lines, most contradicted first. A path that now exists is not stale."""
    known = [each for each in known if each.kind != "path" or not os.path.exists(root / each.wrong)]
    found: list[StaleLine] = []
    for path in files:
        name = str(path.relative_to(root)) if path.is_relative_to(root) else str(path)
        found += stale_lines(name, own_lines(path), known)
    return sorted(found, key=lambda line: -line.count)


def reword_line(path: Path, old: str, words: str) -> None:
    """Replace the first line that reads `old`, keeping its indent and line ending."""
    if len(words.strip().splitlines()) != 1 or len(words) > MAX_LINE or "thrice:" in words:
        raise InvalidRequest(
            f"give one line of at most {MAX_LINE} characters, with no marker of thrice's"
        )
    new = old[: -len(old.lstrip())] + words.strip()

    def change(text: str) -> str:
        if not (is_decoded(text) or (old + new).isascii()):
            raise InvalidRequest(
                f"not written, because {path} is not UTF-8; save it as UTF-8 first"
            )
        line = re.search(rf"(?<![^\r\n]){re.escape(old)}(?![^\r\n])", text)
        if not line:
            raise InvalidRequest(f"{path} no longer has that line")
        return text[: line.start()] + new + text[line.end() :]

    try:
        if not path.stat().st_mode & 0o222:
            raise InvalidRequest(f"not written, because {path} is read-only")
        disk.edit_text(path, change)
    except OSError as error:
        raise InvalidRequest(
            f"not written, because {path} cannot be written: {error.strerror}"
        ) from None


def own_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The file's lines outside thrice's block, numbered from 1."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidRequest(f"{path} has over {MAX_BYTES // 2**20} MiB, which no agent reads")
        text = disk.decode(path.read_bytes())
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be read: {error.strerror}") from None
    inside = False
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        inside = (inside or "thrice:begin" in line) and "thrice:end" not in line
        if not inside:
            yield number, line
