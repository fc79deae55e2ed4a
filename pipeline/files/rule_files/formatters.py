"""Keeping a Markdown formatter off thrice's lines, and knowing its work if it has been there.

Prettier would pad every row of a table to the longest, which wastes the budget and changes all
rows with each new rule, and it would turn `__tests__` into `**tests**`.
"""

import re

from thrice.pipeline.files.rule_files.outline import end_of

_START, _END = "<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->"
_CODE = re.compile(r"(`[^`]+`)")


def protected(lines: list[str], newline: str) -> list[str]:
    """The lines between Prettier's comments, each with the blank lines that it wants."""
    gap = end_of(lines[-1]) if lines else newline  # an LF after a CR would make no line
    return [newline, _START + newline, newline, *lines, gap, _END + newline, newline]


def is_protected(lines: list[str]) -> bool:
    return any(line.strip() == _START for line in lines)


def unprotected(lines: list[str]) -> list[str]:
    """The lines without what `protected` adds, of which a person may have changed any part."""
    kept: list[str] = []
    previous = ""
    for line in lines:
        text = line.strip()
        if text == _END and kept and not kept[-1].strip():
            kept.pop()
        if text not in (_START, _END) and (text or previous != _START):
            kept.append(line)
        previous = text
    if kept and not kept[-1].strip():
        kept.pop()
    return kept[1:] if kept and not kept[0].strip() else kept


def is_restyled(text: str, original: str) -> bool:
    """Whether the text is the original with other marks for the same emphasis.

    Formatters turn `__` into `**`, so a change the other way is a person's.
    """
    return _neutral(text) == _neutral(original) and text.count("__") <= original.count("__")


def in_ascii(text: str) -> str:
    """The text with all but ASCII as character references, such as `&#233;`."""
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _neutral(text: str) -> str:
    parts = _CODE.split(in_ascii("".join(text.replace("\\", "").split())))
    return "".join(part if i % 2 else part.replace("_", "*") for i, part in enumerate(parts))
