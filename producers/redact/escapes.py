"""Text with its escapes and terminal formatting decoded, in which the finders are run again.

A colour code, `%3D` or `&quot;` between a name and its value would otherwise hide the value.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from thrice.producers.redact.values import compiled


class _Escape(NamedTuple):
    start: str
    rest: str
    """An expression. It comes after plain text, which is quick to search for."""
    meaning: str | Callable[[re.Match[str]], str]

    @property
    def pattern(self) -> re.Pattern[str]:
        return compiled(re.escape(self.start) + self.rest)


def _of_hex(found: re.Match[str]) -> str:
    return chr(int(found[1], 16))


_ASCII = "([2-7][0-9A-Fa-f])"
_COLOUR = r"\[[0-9;]{0,32}[mK]"
_ESCAPES = (
    _Escape("\x1b", _COLOUR, ""),
    _Escape("\\u001b", _COLOUR, ""),
    _Escape("\\u00", _ASCII, _of_hex),
    _Escape("\\/", "", "/"),
    _Escape("%", _ASCII, _of_hex),
    _Escape("&quot;", "", '"'),
    _Escape("&apos;", "", "'"),
    _Escape("&#x", _ASCII + ";", _of_hex),
    _Escape("&#", r"(\d{2,3});", lambda found: chr(int(found[1]))),
    _Escape("\xa0", "", " "),
    _Escape("│", "", "|"),
    _Escape("┃", "", "|"),
    _Escape("├", "[─-╿]*+", "-"),
    _Escape("┡", "[─-╿]*+", "-"),
)
SIGNS = (
    *("\x1b[", "\\u000", ":\\/\\/", "&quot;", "&apos;", "&#", "\xa0", " │", " ┃"),
    *(f"%0{digit}" for digit in "0abd"),
)


class Decoded:
    def __init__(self, original: str) -> None:
        self.text = original
        self._steps: list[tuple[str, _Escape]] = []
        """Each escape that was decoded, with the text as it was before."""
        for escape in _ESCAPES:
            if escape.start[0] in self.text:
                before = self.text
                self.text, count = escape.pattern.subn(escape.meaning, before)
                self._steps += [(before, escape)] if count else []

    def __bool__(self) -> bool:
        """Whether there was anything to decode."""
        return bool(self._steps)

    def in_original(self, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """The same places in the original, without the colour codes around them."""
        moved = list(spans)
        for before, escape in reversed(self._steps) if moved else ():
            moved = list(_moved_back(moved, before, escape))
        return moved


def _moved_back(
    spans: list[tuple[int, int]], before: str, escape: _Escape
) -> Iterator[tuple[int, int]]:
    length = 0 if escape.meaning == "" else 1
    starts: list[int] = []  # of each escape's meaning, in the decoded text
    shifts = [0]  # how much longer the text was, after each number of escapes
    for found in escape.pattern.finditer(before):
        starts.append(found.start() - shifts[-1])
        shifts.append(shifts[-1] + len(found[0]) - length)
    for start, end in spans:
        passed = bisect_right(starts, start - length)
        yield start + shifts[passed], end + shifts[bisect_left(starts, end)]
