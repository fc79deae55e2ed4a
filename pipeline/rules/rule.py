"""Layer 3: a rule, promoted from a pattern or written by a person."""

from typing import Literal

from msgspec import Struct

Status = Literal["active", "held", "retired"]


class Rule(Struct, omit_defaults=True, kw_only=True):
    id: str
    pattern: str
    """Empty for a rule that a person added."""
    project: str
    type: str
    title: str
    cause: str
    """Like `title`, short and safe to put in a rule file."""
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
    dismissed: bool = False
    """A person retired it, so only a person brings it back."""
    enforced: str = ""
    """The start of the command that hooks deny; empty if the rule is only advice."""
    revision: int = 0
    """Rises when a person edits, retires or restores it. Rule files note it beside the id."""
    restored: int = 0
    """The revision that last brought it back; deletions from before then no longer count."""
    heard: list[str] = []
    """Edits by hand that were taken already, which an older branch may show again."""
    absorbed: list[str] = []
    """Ids of the rules merged into this one."""
    keys: list[str] = []
    """Its pattern's names in `promoted.json`."""
    prevented: float = 0
    """An estimate of the mistakes that it has prevented, which keeps a working rule in the file."""
    in_file: bool = False
    written: bool = False
    """It has been in a rule file, so its key in `promoted.json` is thrice's own."""
    left_out: str = ""
    """Why an active rule is in no file."""
