"""What the finders of secrets share: how a value is written, and which values hide nothing."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

MARK = "[REDACTED]"

Spans = Iterator[tuple[int, int]]

QUOTE = r"""(?:\\{0,7}["'])?"""
"""A quote, if there is one. JSON within JSON escapes it."""
# Group 1 is in double quotes, which may be escaped; group 2 in single quotes; group 3 bare.
VALUE = (
    r"""(?:\\{0,7}"((?<!\\")(?>(?:[^"\\\n]|\\.)*)|(?>(?:[^"\\\n]|\\++[^"\n]|\\"(?=\w))*))"""
    r"""|'([^'\n]*+)"""
    r"""|([^\s"'`\\](?>(?:[^\s"'`&\\]|&(?![\w-]{1,40}=|&|\s))*)))"""
)
_LINE_NUMBER = r"\n {0,8}\d{1,6}[\t→?]"  # lower-cased text has "?" for what is not ASCII
_NOT_A_VALUE = (
    r"(?i)\$\{?[a-z_]\w*\}?|\$[({].*|%\(?\w*\)?[sdvq]|%\w+%|\{[^\"':]*\}|\{\{.*|<.*>|[*x.•]+|\W*"
    r"|\[?redacted.*|none|null|nil|true|false|undefined|yes|no|on|off|include|omit|same-origin"
    r"|read|write|[|>][+-]?\d?|![a-z]+|\$(?:env:\w+|\d)"
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: a hook runs for milliseconds, and seldom meets a secret."""
    return re.compile(pattern)


def is_value(value: str) -> bool:
    """False for placeholders, references to variables and what is masked already."""
    return not compiled(_NOT_A_VALUE).fullmatch(value[:200])


def matching(pattern: str, text: str) -> Spans:
    for found in compiled(pattern).finditer(text):
        if found[1] and is_value(found[1]):
            yield found.span(1)


def value_span(found: re.Match[str]) -> tuple[int, int]:
    """Of a match that ends in `VALUE`: the value, without the punctuation after a bare one."""
    start, end = found.span(found.lastindex or 0)
    if found.string[start - 1 : start] in ("'", '"'):
        return start, end
    return start, start + len(found.string[start:end].rstrip(",;)}")) or end


def unescaped(text: str) -> str:
    """With real line breaks for escaped ones, and without the line numbers of a file viewer.

    What is taken out becomes carriage returns, so every other character keeps its position.
    """
    if "\\" in text:
        text = text.replace("\\r", "\r\r").replace("\\n", "\r\n")
    return compiled(_LINE_NUMBER).sub(lambda number: "\n".rjust(len(number[0]), "\r"), text)


def replaced(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """The text with a mark in place of each span. Spans that overlap get one mark."""
    parts: list[str] = []
    done = 0
    for start, end, mark in sorted(spans):
        if start >= done:
            parts += (text[done:start], mark)
        done = max(done, end)
    return "".join(parts) + text[done:]
