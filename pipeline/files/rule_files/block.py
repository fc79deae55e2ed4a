"""thrice's block in a rule file: two markers, the first of which lists what was last written.

    <!-- thrice:begin v1 claude-md 3fa2c1d0e4:9b1c77 77c0aa41b2:-:2 -->
    <!-- thrice:end -->

Each claim is `id:hash` or `id:hash:revision`. A claim with no line to match was deleted or edited
by hand, whereas an older branch lacks both claim and line. A line with no claim is the owner's.
The hash `-` keeps a deletion on record for teammates; a claim with no id notes an owner's line.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from thrice.pipeline.files.rule_files import formatters, outline
from thrice.pipeline.files.rule_files.formats import Item, is_bullet, items
from thrice.pipeline.model.settings import FORMATS

DELETED = "-"
OWNERS_TABLE = "rows"
"""The layout of a block around the owner's own table, to which thrice only adds rows."""

_END = "<!-- thrice:end -->"
_MARKER = re.compile(r"<!-- ?thrice:(begin|end)\b")
_BEGIN = re.compile(r"<!-- ?thrice:begin v(\d{1,9}) (\S++)(.*)-->")
_CLAIM = re.compile(r"(\w*):([0-9a-f]{6}|-)(?::(\d{1,9}))?")
_NO_PARAGRAPH = re.compile(r"\s*+$|#{1,6} |<!--")
_FRAMES = {
    "agents-md": ["## Self-improvement rules", "", "| Date | Rule | Reason |", "|---|---|---|"],
    "claude-md": ["## Self-Improvement", ""],
}
_REPAIR = "Restore it, or delete both markers and the lines between them"


class UnsafeToEdit(Exception):
    """A file that thrice leaves alone. The message says why and what to do."""


class Claim(NamedTuple):
    id: str
    hash: str
    revision: int = 0

    def __str__(self) -> str:
        return f"{self.id}:{self.hash}" + (f":{self.revision}" if self.revision else "")


@dataclass
class Block:
    """A file split around thrice's block. `before`, `after` and unclaimed items never change."""

    before: list[str]
    after: list[str]
    layout: str
    newline: str
    items: list[Item] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    is_protected: bool = True
    """Whether Prettier was told to leave it alone. The first release did not tell it."""

    @property
    def format(self) -> str:
        return "agents-md" if self.layout == OWNERS_TABLE else self.layout

    @property
    def is_bare(self) -> bool:
        """Whether nothing but thrice's heading and table head stands between the markers."""
        frame = [] if self.layout == OWNERS_TABLE else _FRAMES.get(self.layout, [])
        return all(line.strip() in ("", *frame) for item in self.items for line in item.lines)

    def lines(self) -> list[str]:
        inside = [line for item in self.items for line in item.lines]
        if not self.claims and self.is_bare:
            has_gap = self.before and not self.before[-1].strip("\r\n") and self._ends_paragraph
            return (self.before[:-1] if has_gap else self.before) + self.after
        if not self.claims and self.layout == OWNERS_TABLE:
            return self.before + inside + self.after
        begin = " ".join(["<!-- thrice:begin v1", self.layout, *map(str, self.claims), "-->"])
        needs_gap = self.before and self.before[-1].strip("\r\n") and self._ends_paragraph
        gap = [outline.end_of(self.before[-1])] if needs_gap and self.layout != OWNERS_TABLE else []
        inside = formatters.protected(inside, self.newline)
        return [*self.before, *gap, begin + self.newline, *inside, _END + self.newline, *self.after]

    @property
    def _ends_paragraph(self) -> bool:
        """Whether a blank line or the file's end follows. If so, the block gets one above it."""
        return not self.after or not self.after[0].strip()


def find(lines: list[str]) -> Block | None:
    """The file's block, if it has one."""
    markers: dict[str, list[int]] = {"begin": [], "end": []}
    for index, line in outline.prose(lines).items():
        if line.startswith(("<<<<<<< ", ">>>>>>> ")) or line in ("<<<<<<<", ">>>>>>>"):
            raise UnsafeToEdit(f"line {index + 1} is a merge-conflict mark. Resolve the conflict")
        if marker := _MARKER.match(line.lstrip()):
            markers[marker[1]].append(index)
    if not any(markers.values()):
        return None
    for name, places in markers.items():
        if not places:
            raise UnsafeToEdit(f"the marker <!-- thrice:{name} --> is missing. {_REPAIR}")
        if len(places) > 1:
            numbers = " and ".join(str(index + 1) for index in places[:2])
            raise UnsafeToEdit(f"the marker thrice:{name} is doubled (lines {numbers}). Keep one")
    (begin,), (end,) = markers.values()
    if end < begin or lines[end].strip() != _END:
        raise UnsafeToEdit(f"the end marker on line {end + 1} was moved or changed. {_REPAIR}")
    layout, claims = _read_marker(lines[begin].strip(), begin + 1)
    block = Block(lines[:begin], lines[end + 1 :], layout, _newline(lines), claims=claims)
    inside = lines[begin + 1 : end]
    block.items = items(formatters.unprotected(inside), block.format)
    block.is_protected = formatters.is_protected(inside)
    was_formatted = not block.is_protected and inside and not inside[0].strip()
    if was_formatted and block.format != "agents-md":
        _rejoin_last_bullet(block)
    return block


def _rejoin_last_bullet(block: Block) -> None:
    """Rejoin a last bullet that Prettier wrapped without indenting its later lines."""
    rest: list[str] = []
    for index, item in reversed(list(enumerate(block.items))):
        if _NO_PARAGRAPH.match(item.lines[0]):
            return
        if is_bullet(item.lines[0]):
            is_intact = any(claim.hash == item.hash for claim in block.claims)
            if rest and not (is_intact and rest[0][0].isupper()):
                indented = ["  " + line for line in rest]
                block.items[index:] = items(item.lines + indented, block.format)
            return
        rest = item.lines + rest


def create(lines: list[str], format: str) -> Block:
    """An empty block in the place that the format prescribes."""
    newline = _newline(lines)
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines = [*lines[:-1], lines[-1] + newline]
    if format == "agents-md" and (table := outline.rule_table(lines)):
        start, end = table
        rows = items(lines[start:end], format)
        return Block(lines[:start], lines[end:], OWNERS_TABLE, newline, rows)
    if format == "claude-md" and (place := outline.rule_section_end(lines)):
        return Block(lines[:place], lines[place:], format, newline)
    fence = outline.unclosed_fence(lines)
    before, after = (lines, []) if fence is None else (lines[:fence], lines[fence:])
    frame = [line + newline for line in _FRAMES.get(format, [])]
    return Block(before, after, format, newline, items(frame, format))


def _read_marker(line: str, number: int) -> tuple[str, list[Claim]]:
    marker = _BEGIN.fullmatch(line)
    if marker and marker[1] != "1":
        raise UnsafeToEdit(f"its block has format version {marker[1]}. Upgrade thrice")
    found = [_CLAIM.fullmatch(word) for word in marker[3].split()] if marker else []
    if not marker or marker[2] not in (*FORMATS, OWNERS_TABLE) or not all(found):
        raise UnsafeToEdit(f"the marker on line {number} was changed. {_REPAIR}")
    return marker[2], [Claim(each[1], each[2], int(each[3] or 0)) for each in found if each]


def _newline(lines: list[str]) -> str:
    ends = list(map(outline.end_of, lines))
    return max(("\n", "\r\n", "\r"), key=ends.count)
