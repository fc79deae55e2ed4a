"""A rule, promoted from a pattern or written by a person."""

from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from thrice.pipeline.model.ids import digest

Status = Literal["active", "held", "retired"]

HELD_BY_HAND = "as edited by hand"

_MAX_AUDIT_ENTRIES = 100
_ENDING = ("retire", "reject", "retired", "held")


class AuditEntry(Struct, frozen=True):
    """An entry of a rule's audit trail."""

    time: float
    action: str
    by: str
    text: str
    """What the rule said afterwards."""
    why: str


class Rule(Struct, omit_defaults=True, kw_only=True):
    id: str
    pattern: str
    project: str
    type: str
    title: str
    cause: str
    """Like `title`, short and safe to put in a rule file."""
    text: str
    proposed: str = ""
    """In review mode, new words for an active rule. `text` holds until they are approved."""
    declined: list[str] = []
    """Digests of the proposed words that a person turned down."""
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
    suggested: bool = False
    """It is held only because nobody has asked for it yet."""
    enforced: str = ""
    """The starts of the commands that hooks deny, joined by `;`, while it is active."""
    requires: str = ""
    """If given, hooks deny them only until these commands have passed since the last edit."""
    revision: int = 0
    """Rises when a person edits, retires or restores it. Rule files note it beside the id."""
    restored: int = 0
    """The revision that last brought it back; deletions from before then no longer count."""
    applied_edits: list[str] = field(default=[], name="heard")
    """Ids of the manual edits already applied, which an older branch may show again."""
    absorbed: list[str] = []
    """Ids of the rules merged into this one."""
    keys: list[str] = []
    """Every name that its pattern has had in `promoted.json`, the present one first."""
    prevented: float = 0
    """An estimate of the mistakes that it has prevented, which keeps a working rule in the file."""
    in_file: bool = False
    written: bool = False
    """It has been in a rule file, so its key in `promoted.json` is thrice's own."""
    left_out: str = ""
    """Why an active rule is in no file."""
    filed: str = ""
    """A digest of its words when every file was last up to date; empty if none had it then."""
    unwritten: str = ""
    """Why some rule file could not be updated since."""
    watches: list[str] = []
    """The jobs whose success would count against it."""
    history: list[AuditEntry] = []

    @property
    def is_decided(self) -> bool:
        """Whether a person has had a say, which evidence does not overrule."""
        return self.edited or self.approved or self.pinned or self.dismissed or bool(self.enforced)

    @property
    def is_open_suggestion(self) -> bool:
        """Whether it is a suggestion that nobody has decided on, and so may simply be deleted."""
        return self.suggested and self.status == "held" and not self.is_decided

    @property
    def is_held_by_hand(self) -> bool:
        """Whether a manual edit made it risky. Its line stays until a person decides."""
        return self.status == "held" and self.why.startswith(HELD_BY_HAND)

    @property
    def version(self) -> str:
        """A hash of what a reviewer sees, without the count, for detecting outdated decisions."""
        decided = (self.status, self.text, self.proposed, self.enforced, self.requires)
        return digest(*decided, str(self.pinned))[:10]

    @property
    def pauses(self) -> list[tuple[float, float]]:
        """From when to when it was retired or held after its promotion, by the audit trail."""
        found, since = [], None
        for act in self.history:
            if act.action in _ENDING or act.why:
                since = since or act.time
            elif since:
                found += [(since, act.time)] * (since > self.promoted)
                since = None
        return found

    def with_audit_entry(self, action: str, by: str, now: float) -> "Rule":
        """The rule with a new audit entry. Of too many, thrice's own are dropped first."""
        history = [*self.history, AuditEntry(now, action, by, self.text, self.why)]
        while len(history) > _MAX_AUDIT_ENTRIES:
            history.remove(next((act for act in history[1:-1] if act.by == "thrice"), history[1]))
        return replace(self, history=history)
