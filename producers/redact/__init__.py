"""Removes secrets from text before it is stored anywhere.

Every event passes through here, in hooks too, so the package needs only the standard library.
No expression reads a stretch of text more than a few times, which keeps the time linear.
"""

from thrice.producers.redact.names import names_secret
from thrice.producers.redact.signs import finders

__all__ = ["MARK", "names_secret", "redact", "redact_words"]

MARK = "[REDACTED]"

_UNBROKEN = str.maketrans(dict.fromkeys(" \t\r\n\"'`\\&|;", "_"))


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `MARK`. Redacting twice changes nothing."""
    if len(text) < 7:
        return text
    # Taking one secret out can show another, such as one that its quotes had hidden.
    rounds = 8
    while rounds and (spans := _secrets(text)):
        rounds -= 1
        parts: list[str] = []
        done = 0
        for start, end in sorted(spans):
            if start >= done:
                parts += (text[done:start], MARK)
            done = max(done, end)
        text = "".join(parts) + text[done:]
    return text


def redact_words(words: list[str]) -> list[str]:
    """A command as a list, in which it may be the word before that gives a secret away."""
    spans = sorted(_secrets(" ".join(word.translate(_UNBROKEN) for word in words)), reverse=True)
    redacted, start = [], 0
    for word in words:
        end = start + len(word)
        while spans and spans[-1][0] < end:
            place = spans.pop()[0] - start
            lead = word[: max(place, 0)]
            # After more than `-p` or `user:`, it is part of a script, which was read by itself.
            is_value = place == 0 or (bool(lead) and "=" not in lead and " " not in lead)
            if is_value and MARK not in word:
                word = lead + MARK
        redacted.append(word)
        start = end + 1
    return redacted


def _secrets(text: str) -> list[tuple[int, int]]:
    # Lower-casing can change the length of text in other scripts; going by ASCII keeps positions.
    data = text.encode("ascii", "replace")
    if not (chosen := finders(data)):
        return []
    lower = data.lower().decode()
    spans = (span for finder in chosen for span in finder(text, lower))
    return [(start, end) for start, end in spans if not text.startswith(MARK, start, end)]
