"""The JSON values in a stream, however it was saved: a line each or spread over many."""

import io
import json
from collections import deque
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple, cast

from thrice.producers.events import BadEvent
from thrice.producers.events.codec import parse
from thrice.producers.events.decoding import codec_of
from thrice.producers.events.text import without_half_escapes
from thrice.producers.readers.compression import DAMAGED, unpacked
from thrice.producers.readers.refusal import Refusal

MAX_RECORD = 256 * 2**20
_BARE_OPENINGS = ("{", "[", "[{")


class Value(NamedTuple):
    line: int
    data: Any


class _Line(NamedTuple):
    number: int
    text: str


def read_values(stream: BinaryIO, limit: int) -> Iterator[Value | Refusal]:
    """Each value as soon as its line ends. One longer than `limit` is refused, and never held."""
    lines = _Lines(stream, limit)
    retried_until = 0  # a line is tried as part of a longer value only once, to stay linear
    while line := lines.next():
        if len(line.text) <= limit and not line.text.strip():
            continue
        try:
            yield Value(line.number, parse(line.text.rstrip("\n"), limit))
        except BadEvent as error:
            opens = line.text.lstrip().startswith(("{", "[")) and len(line.text) <= limit
            if opens and line.number >= retried_until:
                found, retried_until = _spread_value(line, lines, limit)
                yield found or Refusal(line.number, str(error))
            else:
                yield Refusal(line.number, str(error))
    if lines.damage:
        yield Refusal(lines.count + 1, f"the compressed data is damaged: {lines.damage}")


class _Lines:
    """Numbered lines of text, which can be put back."""

    def __init__(self, stream: BinaryIO, limit: int) -> None:
        self.count = 0
        self.damage = ""
        self.ahead: deque[_Line] = deque()
        self._texts = self._decode(stream, limit)

    def next(self) -> _Line | None:
        if self.ahead:
            return self.ahead.popleft()
        if (text := next(self._texts, None)) is None:
            return None
        self.count += 1
        return _Line(self.count, text)

    def _decode(self, stream: BinaryIO, limit: int) -> Iterator[str]:
        try:
            text = as_text(stream, "surrogateescape")
            while line := text.readline(limit + 1):
                yield line.removeprefix("\ufeff") if len(line) <= limit else line
                while line and not line.endswith("\n"):
                    line = text.readline(2**20)
        except DAMAGED as error:
            self.damage = str(error)


def as_text(stream: BinaryIO, errors: str = "replace") -> io.TextIOWrapper:
    """Unpack, decode UTF-8, UTF-16 or UTF-32, and end every line with a line feed."""
    data = unpacked(stream)
    return io.TextIOWrapper(cast(BinaryIO, data), *codec_of(data.peek(4), errors))


def _spread_value(first: _Line, lines: _Lines, limit: int) -> tuple[Value | Refusal | None, int]:
    """The value that opens on `first`, if it goes on below, and the last line that was tried."""
    taken, size, tried = [first], len(first.text), 0
    reason = ""
    while not reason:
        while size < 2 * tried and size <= limit and (line := lines.next()):
            taken.append(line)
            size += len(line.text)
        text = "".join(line.text for line in taken).lstrip()
        try:
            data, end = json.JSONDecoder().raw_decode(without_half_escapes(text))
        except json.JSONDecodeError as error:
            used = min(error.lineno, len(taken))
            if size > limit:
                reason = f"larger than the limit of {limit // 2**20} MiB"
            elif size == tried or text[error.pos :].strip():
                reason = f"not JSON: {error.msg} on line {taken[used - 1].number}"
            tried = size
        except (RecursionError, ValueError):
            used, reason = len(taken), "not usable JSON: nested too deeply, or a number is too long"
        else:
            used = text.count("\n", 0, end) + 1
            lines.ahead.extendleft(reversed(taken[used:]))
            if (rest := text[end:].partition("\n")[0]).strip():
                lines.ahead.appendleft(_Line(taken[used - 1].number, rest))
            return Value(first.number, data), first.number + used
    lines.ahead.extendleft(reversed(taken[1:]))
    if first.text.strip() not in _BARE_OPENINGS:
        return None, taken[used - 1].number
    # One refusal for a broken document, not one for each of its lines.
    while (line := lines.next()) and line.text[0] in " \t\n}]":
        pass
    if line:
        lines.ahead.appendleft(line)
    return Refusal(first.number, reason), taken[used - 1].number
