"""The four shapes of a rule in a file, written and read back."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from thrice.pipeline.files.rule_files.formatters import in_ascii
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.rule import Rule

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NOTE = re.compile(r" ?(?:\\?\[[A-Z\\_]+\] \d+x repeat|added by hand)")
_BULLET = re.compile(r"(?:[-*+]|\d{1,3}[.)])(?:\s+|$)")
_TYPE = re.compile(r"\*\*[A-Z\\_]+(?:\*\*:|:\*\*) ?")
_REPEATS = re.compile(r" ?\(\d+x repeat, cause: ")
_SECTION_FIELD = re.compile(r"[-*+] +\*\*(Rule|Count|Promoted)(?::\*\*|\*\*:)")


@dataclass(eq=False)
class Item:
    """A run of lines in thrice's block: one rule, or anything else that stands there."""

    lines: list[str]
    text: str
    """What it says as a rule; empty for blank lines, headings and comments."""

    @property
    def hash(self) -> str:
        return text_hash(self.text if self.text else "".join(self.lines))


@lru_cache(maxsize=2048)
def text_hash(text: str) -> str:
    """A short hash that ignores spaces and backslashes, which Markdown formatters change."""
    bare = "".join(text.replace("\\", "").split())
    return digest(bare.encode(errors="replace").decode())[:6]


def render(rule: Rule, format: str, newline: str, only_ascii: bool = False) -> Item:
    day = date.fromtimestamp(rule.promoted)
    text = " ".join(rule.text.split())
    repeats = f"{rule.count}x repeat"
    if format == "agents-md":
        note = f"[{rule.type}] {repeats} — {rule.title}" if rule.count else "added by hand"
        cells = (str(day), text, note)
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"]
    elif format == "plain":
        fields = {"Rule": text, "Count": f"{rule.count}x", "Promoted": day}
        lines = [f"### [{rule.type}] {rule.title}"]
        lines += [f"- **{name}:** {value}" for name, value in fields.items()]
    elif format == "claude-md" and rule.count:
        lines = [f"- **{rule.type}**: {text} ({repeats}, cause: {rule.cause})"]
    else:
        lines = [f"- {text}"]
    lines = [(in_ascii(line) if only_ascii else line) + newline for line in lines]
    return Item(lines, _text(lines, format))


def items(lines: list[str], format: str) -> list[Item]:
    """Split all of a block's lines into items."""
    groups: list[list[str]] = []
    for line in lines:
        if format == "plain" and _SECTION_FIELD.match(line) and _awaits_fields(groups):
            blank = groups.pop()
            groups[-1] += blank
        if groups and _continues(groups[-1], line, format):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [Item(group, _text(group, format)) for group in groups]


def is_bullet(line: str) -> bool:
    return bool(_BULLET.match(line))


def _awaits_fields(groups: list[list[str]]) -> bool:
    """Whether a blank line, as formatters add, parts a section's heading from its bullets."""
    return len(groups) > 1 and not groups[-1][0].strip() and groups[-2][-1].startswith("### ")


def _continues(group: list[str], line: str, format: str) -> bool:
    if format == "agents-md" or not line.strip() or not group[0].strip():
        return False
    if format == "plain" and _SECTION_FIELD.match(line):
        return group[0].startswith("### ") or bool(_SECTION_FIELD.match(group[0]))
    return line[0] in " \t" and not _BULLET.match(line.lstrip())


def _text(lines: list[str], format: str) -> str:
    text = " ".join("".join(lines).split())
    if format == "plain" and len(parts := _SECTION_FIELD.split(text)) > 1:
        return dict(zip(parts[1::2], parts[2::2], strict=True)).get("Rule", "").strip()
    if text.startswith(("#", "<!--")) or not text.strip("|-: "):
        return ""
    if format == "agents-md" and text.startswith("|"):
        cells = _CELL_BORDER.split(text.strip("|"))
        note = next((i for i, cell in enumerate(cells) if i > 1 and _NOTE.match(cell)), -1)
        middle = cells[1:note] or [max(cells, key=len)]
        return "|".join(middle).strip().replace("\\|", "|")
    for prefix in (_BULLET, _TYPE) if format == "claude-md" else (_BULLET,):
        if found := prefix.match(text):
            text = text[found.end() :]
    return _REPEATS.split(text)[0] if format == "claude-md" else text
