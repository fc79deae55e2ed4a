"""Identifiers derived from content, so that work done twice names the same thing."""

from hashlib import blake2b


def digest(*parts: str) -> str:
    """16 hex digits for the parts, in order."""
    return blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()
