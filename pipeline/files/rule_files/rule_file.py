"""A rule file on disk: read with its own encoding, and replaced at once under a lock."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from thrice.pipeline.files import disk
from thrice.pipeline.files.rule_files import block as blocks
from thrice.pipeline.files.rule_files import manual_edits
from thrice.pipeline.files.rule_files.block import UnsafeToEdit
from thrice.pipeline.files.rule_files.compose import Wanted, compose
from thrice.pipeline.files.rule_files.duplicates import ExistingStatements
from thrice.pipeline.files.rule_files.manual_edits import ManualEdit
from thrice.pipeline.files.rule_files.outline import split_lines
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Folder
from thrice.producers.hooks.instructions import CODEX_BYTES

MAX_BYTES = 4 * 1024 * 1024

_CURSOR_HEAD = "---\ndescription: Lessons from repeated agent failures\nalwaysApply: true\n---\n"
_NOT_UNICODE = (
    "it is not UTF-8, so rules are written in ASCII, with `&#233;` for an é. Save it as UTF-8"
)
_PROSE_SUFFIXES = (".md", ".mdc", ".markdown", ".mdx", ".rst", ".txt", "rules", "hints")


@dataclass
class Written:
    """The result of writing one file. Apply any `pending_edits`, then write again."""

    changed: bool = False
    placed: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)
    pending_edits: list[ManualEdit] = field(default_factory=list)
    warning: str = ""


@dataclass(frozen=True)
class RuleFile:
    path: Path
    format: str

    def changes(self, rules: list[Rule]) -> list[ManualEdit]:
        """The edits and deletions in the file that have not been applied to the rules yet."""
        block = blocks.find(split_lines(_text(self._read()).content))
        return manual_edits.changes(block, rules) if block else []

    def holds(self, rules: list[Rule]) -> set[str]:
        """The ids of the rules that it has now, those that `rules` lacks included."""
        lines = split_lines(_text(self._read()).content)
        block, known, words = (
            blocks.find(lines),
            manual_edits.by_id(rules),
            ExistingStatements(lines),
        )
        claims = manual_edits.owners(block, known).values() if block else ()
        ids = {known[claim.id].id if claim.id in known else claim.id for claim in claims}
        return ids | {rule.id for rule in rules if rule.in_file and words.include(rule.text)}

    def write(self, wanted: Wanted, *, dry_run: bool = False) -> Written:
        """Bring thrice's lines up to date. Raises `UnsafeToEdit` or `OSError`."""
        real = disk.real(self.path)
        # A link or a settings file that came with a clone must not steer rules into a script.
        if not is_prose(real):
            raise UnsafeToEdit(f"{real} does not look like a rule file; use a name ending in .md")
        while True:
            old = self._read()
            text = _text(_CURSOR_HEAD.encode() if not old and self.path.suffix == ".mdc" else old)
            lines = split_lines(text.content)
            block = blocks.find(lines)
            if block and (pending_edits := manual_edits.changes(block, wanted.rules)):
                return Written(pending_edits=pending_edits)
            composed = compose(lines, self.format, replace(wanted, only_ascii=not text.is_unicode))
            written = Written(composed.lines != lines, composed.placed, composed.left_out)
            if composed.placed:
                up_to_block_end = "".join(composed.lines[: composed.block_end])
                written.warning = self._warning(len(text.encode(up_to_block_end)))
                written.warning = written.warning or ("" if text.is_unicode else _NOT_UNICODE)
            new = text.encode("".join(composed.lines))
            if dry_run or not written.changed or self._replace(old, new):
                return written

    def _replace(self, old: bytes | None, new: bytes) -> bool:
        """Replace the file. False if someone changed it meanwhile."""
        real = disk.real(self.path)
        if old is not None and not real.stat().st_mode & 0o222:
            raise UnsafeToEdit("it is read-only")
        real.parent.mkdir(parents=True, exist_ok=True)
        with disk.locked(real.parent):
            return disk.replace_file(real, new, if_still=old or b"")

    def _read(self) -> bytes | None:
        if self.path.exists() and not self.path.is_file():
            raise UnsafeToEdit("it is not a regular file")
        if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
            raise UnsafeToEdit("it is larger than 4 MiB, which agents do not read")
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


def is_prose(path: Path) -> bool:
    return path.name.lower().endswith(_PROSE_SUFFIXES)


def rule_files(folder: Folder) -> list[RuleFile]:
    """The folder's targets, each file once. Where one is a link to another, the other's format."""
    files = [RuleFile(Path(folder.path, target.path), target.format) for target in folder.targets]
    unique: dict[Path, RuleFile] = {}
    for file in sorted(files, key=lambda file: file.path.is_symlink()):
        unique.setdefault(disk.real(file.path), file)
    return list(unique.values())


def _text(data: bytes | None) -> disk.Text:
    try:
        text = disk.Text(data)
    except UnicodeDecodeError as error:
        raise UnsafeToEdit(f"it is not valid {error.encoding}. Save it as UTF-8") from None
    if "\0" in text.content or (not text.bom and b"\0" in (data or b"")):
        raise UnsafeToEdit("it holds NUL bytes, so it is not text. Save it as UTF-8")
    return text
