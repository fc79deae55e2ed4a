"""A rule file on disk: read with its own encoding, and replaced at once under a lock."""

from dataclasses import dataclass, field
from pathlib import Path

from thrice.pipeline import disk
from thrice.pipeline.rules import block as blocks
from thrice.pipeline.rules import hand_changes
from thrice.pipeline.rules.block import Untouchable
from thrice.pipeline.rules.compose import Wanted, compose
from thrice.pipeline.rules.hand_changes import Change
from thrice.pipeline.rules.outline import split_lines
from thrice.pipeline.rules.rule import Rule
from thrice.pipeline.settings import Folder

MAX_BYTES = 4 * 1024 * 1024
CODEX_BYTES = 32 * 1024

_CURSOR_HEAD = "---\ndescription: Lessons from repeated agent failures\nalwaysApply: true\n---\n"
_PROSE_SUFFIXES = (".md", ".mdc", ".markdown", ".mdx", ".rst", ".txt", "rules", "hints")


@dataclass
class Written:
    """What became of one file. If `unheard` has changes, take them and write again."""

    changed: bool = False
    placed: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)
    unheard: list[Change] = field(default_factory=list)
    warning: str = ""


@dataclass(frozen=True)
class RuleFile:
    path: Path
    format: str

    def changes(self, rules: list[Rule]) -> list[Change]:
        """The deletions and edits by hand that the rules have yet to take."""
        block = blocks.find(_Text(self._read()).lines)
        return hand_changes.changes(block, rules) if block else []

    def write(self, wanted: Wanted, *, dry_run: bool = False) -> Written:
        """Bring thrice's lines up to date. Raises `Untouchable` or `OSError`."""
        real = disk.real(self.path)
        # A link or a settings file that came with a clone must not steer rules into a script.
        if not real.name.lower().endswith(_PROSE_SUFFIXES):
            raise Untouchable(f"{real} does not look like a rule file; use a name ending in .md")
        while True:
            old = self._read()
            text = _Text(_CURSOR_HEAD.encode() if not old and self.path.suffix == ".mdc" else old)
            block = blocks.find(text.lines)
            if block and (unheard := hand_changes.changes(block, wanted.rules)):
                return Written(unheard=unheard)
            composed = compose(text.lines, self.format, wanted)
            written = Written(composed.lines != text.lines, composed.placed, composed.left_out)
            if composed.placed:
                written.warning = self._warning(
                    len(text.encode(composed.lines[: composed.block_end]))
                )
            if dry_run or not written.changed or self._replace(old, text.encode(composed.lines)):
                return written

    def _replace(self, old: bytes | None, new: bytes) -> bool:
        """False if someone changed the file meanwhile."""
        real = disk.real(self.path)
        real.parent.mkdir(parents=True, exist_ok=True)
        with disk.locked(real.parent):
            return disk.replace_file(real, new, if_still=old or b"")

    def _read(self) -> bytes | None:
        if self.path.exists() and not self.path.is_file():
            raise Untouchable("it is not a regular file")
        if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
            raise Untouchable("it is larger than 4 MiB, which agents do not read")
        return disk.read_bytes(self.path)

    def _warning(self, block_end: int) -> str:
        names = (self.path.name, disk.real(self.path).name)
        if block_end <= CODEX_BYTES or not any(name.startswith("AGENTS.") for name in names):
            return ""
        return (
            f"Codex reads only the first 32 KiB ({CODEX_BYTES:,} bytes) and will not read the "
            f"newest rules, which end at byte {block_end:,}. Shorten the file, or move thrice's "
            "block, markers and all, nearer the top"
        )


def rule_files(folder: Folder) -> list[RuleFile]:
    """The folder's targets, each file once. Where one is a link to another, the other's format."""
    files = [RuleFile(Path(folder.path, target.path), target.format) for target in folder.targets]
    unique: dict[Path, RuleFile] = {}
    for file in sorted(files, key=lambda file: file.path.is_symlink()):
        unique.setdefault(disk.real(file.path), file)
    return list(unique.values())


class _Text:
    """A file's lines, which encode back to the very same bytes."""

    def __init__(self, data: bytes | None) -> None:
        self._encoding = disk.encoding_of(data or b"")
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "surrogatepass"
        try:
            text = (data or b"").decode(self._encoding, self._errors)
        except UnicodeDecodeError:
            raise Untouchable(f"it is not valid {self._encoding}. Save it as UTF-8") from None
        if "\0" in text:
            raise Untouchable("it holds NUL bytes, so it is not text. Save it as UTF-8")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.lines = split_lines(text.removeprefix(self._mark))

    def encode(self, lines: list[str]) -> bytes:
        return (self._mark + "".join(lines)).encode(self._encoding, self._errors)
