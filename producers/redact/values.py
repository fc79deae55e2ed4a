"""What the finders of secrets share: how a value is written, and which values hide nothing."""

import re
from collections.abc import Iterator
from functools import cache

Spans = Iterator[tuple[int, int]]

# Group 1 is in double quotes, which may be escaped; group 2 in single quotes; group 3 bare.
VALUE = (
    r"""(?:\\?"((?>(?:[^"\\\n]|\\[^"\n]|\\"(?=\w))*))|'([^'\n]*+)"""
    r"""|([^\s"'`\\](?>(?:[^\s"'`&\\]|&(?![\w-]{1,40}=|&|\s))*)))"""
)
_NOT_A_VALUE = (
    r"(?i)\$\{?[a-z_]\w*\}?|\$[({].*|%\(?\w*\)?[sdvq]|\{.*\}|\{\{.*|<.*>|[*x.•]+|\W*|\[?redacted.*"
    r"|none|null|nil|true|false|undefined|yes|no|on|off|include|omit|same-origin|read|write"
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
