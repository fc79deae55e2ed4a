"""Splits SpecStory's Markdown into turns, and an agent's turn into its sections."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

_TURN = re.compile(r"_\*\*(User|Agent|Assistant)\b([^*\n]{0,300})\*\*_")
_FENCE = re.compile(r"(`{3,})([^`]{0,200})")
_CALL_ENDS = ("</tool-use>", "</details></tool-use>")


@dataclass
class Section:
    """The lines between two rules or tags. What lies before the first turn has no speaker."""

    line: int
    speaker: str = ""
    remark: str = ""
    """What the turn's heading adds: a time, a model."""
    lines: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    """The lines outside code blocks."""
    blocks: list[tuple[str, list[str]]] = field(default_factory=list)
    """The language and the lines of each code block."""


def sections(lines: Iterable[str]) -> Iterator[Section]:
    """Code is pasted in as it is, so a block may hold further fences, or lack its last one."""
    section, fence, depth, previous = Section(1), "", 0, ""
    for number, raw in enumerate(lines, 1):
        line = raw.rstrip().removeprefix("\ufeff")
        turn = _TURN.fullmatch(line)
        if fence == "```" and ((turn and previous == "---") or line in _CALL_ENDS):
            fence = ""
        previous = line or previous
        fence_line = _FENCE.fullmatch(line)
        if fence:
            if fence_line and len(fence_line[1]) >= len(fence):
                depth += 1 if fence_line[2] else -1
            if depth:
                section.blocks[-1][1].append(line)
            else:
                fence = ""
        elif turn:
            yield section
            section = Section(number, turn[1], turn[2])
            continue
        elif fence_line:
            fence, depth = fence_line[1], 1
            section.blocks.append((fence_line[2].strip(), []))
        elif section.speaker in ("Agent", "Assistant") and _divides(line):
            yield section
            section = Section(number, section.speaker, section.remark)
            if not line.startswith("<tool-use"):
                continue
            section.prose.append(line)
        else:
            section.prose.append(line)
        section.lines.append(line)
    yield section


def _divides(line: str) -> bool:
    return line in ("---", "_****_", *_CALL_ENDS) or line.startswith("<tool-use")
