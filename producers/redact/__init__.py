"""Removes secrets from text before it is stored anywhere.

Every event passes through here, in hooks too, so the package needs only the standard library.
No expression reads a stretch of text more than a few times, which keeps the time linear.
"""

from thrice.producers.redact.names import names_secret
from thrice.producers.redact.objects import without_named_secret, without_secrets
from thrice.producers.redact.secrets import secrets
from thrice.producers.redact.values import MARK, replaced

__all__ = [
    "MARK",
    "names_secret",
    "redact",
    "redact_words",
    "without_named_secret",
    "without_secrets",
]

_UNBROKEN = str.maketrans(dict.fromkeys(" \t\r\n\"'`\\&|;", "_"))


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `MARK`. Redacting twice changes nothing."""
    if len(text) < 7:
        return text
    # Taking one secret out can show another, such as one that its quotes had hidden.
    rounds = 8
    while rounds and (spans := secrets(text)):
        rounds -= 1
        text = replaced(text, ((start, end, MARK) for start, end in spans))
    return text


def redact_words(words: list[str]) -> list[str]:
    """A command as a list, in which it may be the word before that gives a secret away."""
    spans = sorted(secrets(" ".join(word.translate(_UNBROKEN) for word in words)), reverse=True)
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
