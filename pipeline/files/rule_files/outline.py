"""Where in a Markdown file thrice's block belongs."""

import re
from collections.abc import Iterator

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t](.*)")
_TABLE_TITLE = re.compile(r"self[- ‑–]?improvement rules|자가 ?개선 ?규칙", re.IGNORECASE)
_SECTION_TITLE = re.compile(r"\W*(?:rules\W*$|self[- ‑–]?improvement|자가 ?개선)", re.IGNORECASE)

Prose = dict[int, str]
"""The lines outside fenced code, by index, without their ends."""


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    return _LINE.findall(text)


def end_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def prose(lines: list[str]) -> Prose:
    """The lines outside fenced code. An unclosed fence is ignored, so a block after it is found."""
    found, unclosed = _scan(lines)
    return found | unclosed


def unclosed_fence(lines: list[str]) -> int | None:
    """The line that opens code which runs to the end of the file."""
    unclosed = _scan(lines)[1]
    return min(unclosed) - 1 if unclosed else None


def _scan(lines: list[str]) -> tuple[Prose, Prose]:
    found: Prose = {}
    fenced: Prose = {}
    fence = ""
    for index, raw in enumerate(lines):
        line = raw.strip()
        fence_line = _FENCE.match(line[:200])
        if fence and fence_line and line.startswith(fence) and not line.strip(fence[0]):
            fence, fenced = "", {}
        elif fence:
            fenced[index] = raw.rstrip()
        elif fence_line:
            fence = fence_line[0]
        else:
            found[index] = raw.rstrip()
    return found, fenced


def rule_table(lines: list[str]) -> tuple[int, int] | None:
    """The lines of the table under the "self-improvement rules" heading."""
    text = prose(lines)
    for level, title, start in _headings(text):
        if not _TABLE_TITLE.search(title):
            continue
        for index in range(start + 2, _section_end(text, level, start, len(lines))):
            if _is_table_rule(text.get(index, "")) and "|" in text.get(index - 1, ""):
                end = index + 1
                while "|" in text.get(end, ""):
                    end += 1
                return index - 1, end
    return None


def rule_section_end(lines: list[str]) -> int | None:
    """The line after the last words under `## Rules` or `## Self-Improvement`."""
    text = prose(lines)
    for level, title, start in _headings(text):
        if level == 2 and _SECTION_TITLE.match(title[:200]):
            end = _section_end(text, level, start, len(lines))
            while not lines[end - 1].strip().strip("-*_"):
                end -= 1
            return end
    return None


def _headings(text: Prose) -> Iterator[tuple[int, str, int]]:
    for index, line in text.items():
        if heading := _HEADING.match(line):
            yield len(heading[1]), heading[2], index


def _section_end(text: Prose, level: int, start: int, last: int) -> int:
    for index in range(start + 1, last):
        if (heading := _HEADING.match(text.get(index, ""))) and len(heading[1]) <= level:
            return index
    return last


def _is_table_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t")
