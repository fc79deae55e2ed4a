"""Identifiers derived from content, so that work done twice names the same thing."""

from hashlib import blake2b


def digest(*parts: str) -> str:
    """16 hex digits for the parts, in order."""
    return blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()


def numeric_hash(name: str) -> str:
    """A hash written as a 64-bit number, which a small Redis set stores in eight bytes."""
    return str(int.from_bytes(blake2b(name.encode(), digest_size=8).digest()) >> 1 | 1 << 62)
