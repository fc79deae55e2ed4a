"""Layer 3: a rule, promoted from a pattern or written by a person."""

from typing import Literal

from msgspec import Struct

Status = Literal["active", "held", "retired"]


class Rule(Struct, omit_defaults=True, kw_only=True):
    id: str
    pattern: str
    project: str
    type: str
    title: str
    cause: str
    text: str
    count: int
    status: Status
    why: str = ""
    """Why it is held or retired."""
    promoted: float
    """When, in Unix seconds."""
    edited: bool = False
    """A person wrote `text`, so it no longer follows the pattern's lesson."""
    approved: bool = False
    pinned: bool = False
    in_file: bool = False
