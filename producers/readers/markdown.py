"""The little that readers need to know of Markdown."""

import re
from collections.abc import Iterable, Iterator

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,32}m")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_FIELD = re.compile(r"(?:[-*+•]\s+|[-•])?([*_]{0,2})(\w[\w -]{0,24}?)(?:\1 ?[:：]|[:：] ?\1)(.*)")


def scan(lines: Iterable[str]) -> Iterator[tuple[int, str, bool]]:
    """Each stripped line with its number, and whether it is prose and not fenced code.

    A fence that is left open hides nothing: not the rest of the file, nor what thrice appends.
    """
    fence = ""
    fenced: list[tuple[int, str]] = []
    for number, raw in enumerate(lines, 1):
        line = _COLOUR.sub("", raw).replace("\xa0", " ").strip().lstrip("\ufeff")
        fence_line = _FENCE.match(line[:200])
        if not fence:
            if fence_line:
                fence = fence_line[0]
            else:
                yield number, line, True
            continue
        is_closed = bool(fence_line) and line.startswith(fence) and not line.strip(fence[0])
        if not is_closed:
            fenced.append((number, line))
        if is_closed or line.startswith("<!-- thrice"):
            yield from ((*each, not is_closed) for each in fenced)
            fence, fenced = "", []
    yield from ((*each, True) for each in fenced)


def field(line: str) -> tuple[str, str] | None:
    """The lower-case name and the value of `- **Name:** value`, however bullet and bold are set."""
    found = _FIELD.match(line)
    return (found[2].lower(), found[3].strip()) if found else None
