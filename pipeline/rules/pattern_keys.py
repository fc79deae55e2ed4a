"""The name that agent-failure-loop gives a pattern."""

from hashlib import md5

from thrice.pipeline.model.pattern import Pattern


def pattern_key(type: str, cause: str) -> str:
    """`TYPE:` and eight hex digits. These collide at scale, so a key is never an identity."""
    text = " ".join(cause.lower().split())
    return f"{type}:{md5(text.encode(), usedforsecurity=False).hexdigest()[:8]}"


def pattern_keys(pattern: Pattern) -> list[str]:
    """A key for each wording of the cause, the pattern's own first."""
    firsts = (variant.first for variant in pattern.variants)
    return list(dict.fromkeys(pattern_key(first.type, first.cause) for first in firsts))
