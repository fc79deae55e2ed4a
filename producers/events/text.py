"""Text as it may be stored."""

import re

from thrice.producers.redact import redact

MAX_TEXT = 16_000
GAP = "\n[... cut ...]\n"

_SURROGATE = "[\ud800-\udfff]"
_ESCAPE = r"(?i)\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(udc[89a-f][0-9a-f]))"
_REDACTION_MARGIN = 4096


def clean_text(text: str, limit: int = MAX_TEXT) -> str:
    """Make text storable: redacted, valid UTF-8 and at most `limit` characters."""
    if len(text) > limit:
        # The first cut is wider than the last, so that no cut splits a secret before it is seen.
        text = cut(text, limit + 2 * _REDACTION_MARGIN)
    text = redact(text if text.isascii() else without_surrogates(text))
    return text if len(text) <= limit else cut(text, limit)


def cut(text: str, limit: int) -> str:
    """Drop the middle of long text: commands state their purpose first and their error last."""
    if len(text) <= limit:
        return text
    half = max(1, (limit - len(GAP)) // 2)
    return text[:half] + GAP + text[-half:]


def without_surrogates(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub(_SURROGATE, "\ufffd", text)
    return text


def without_half_escapes(source: str) -> str:
    """JSON in which no escape reads as a byte that was not UTF-8. Its length stays.

    JavaScript writes such an escape, half of a surrogate pair, when it cuts a string in an emoji.
    """
    if "\\udc" not in source and "\\uDC" not in source:
        return source
    return re.sub(_ESCAPE, lambda found: "\\ufffd" if found[1] else found[0], source)


def is_decoded(text: str) -> bool:
    """False if decoding with `surrogateescape` met bytes that are not UTF-8."""
    return text.isascii() or not re.search("[\udc80-\udcff]", text)
