"""Removes secrets from text before it is stored anywhere.

Every event passes through here, in hooks too, so the package needs only the standard library.
No expression reads a stretch of text more than a few times, which keeps the time linear.
"""

from thrice.producers.redact.names import names_secret
from thrice.producers.redact.signs import finders

__all__ = ["MARK", "names_secret", "redact"]

MARK = "[REDACTED]"


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `MARK`. Redacting twice changes nothing."""
    if len(text) < 7:
        return text
    # Taking one secret out can show another, such as one that its quotes had hidden.
    for _ in range(8):
        spans = _secrets(text)
        if not spans:
            break
        parts: list[str] = []
        done = 0
        for start, end in sorted(spans):
            if start >= done:
                parts += (text[done:start], MARK)
            done = max(done, end)
        text = "".join(parts) + text[done:]
    return text


def _secrets(text: str) -> list[tuple[int, int]]:
    # Lower-casing can change the length of text in other scripts; going by ASCII keeps positions.
    data = text.encode("ascii", "replace")
    if not (chosen := finders(data)):
        return []
    lower = data.lower().decode()
    spans = (span for finder in chosen for span in finder(text, lower))
    return [(start, end) for start, end in spans if not text.startswith(MARK, start, end)]
