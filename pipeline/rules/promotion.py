"""From pattern to rule: whether there is one, what it says and whether it is held."""

import re

from msgspec.structs import replace

from thrice.pipeline.ids import digest
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.records.key import pattern_keys
from thrice.pipeline.records.record import Record
from thrice.pipeline.rules.rule import Rule, Status
from thrice.pipeline.settings import Settings
from thrice.pipeline.trust.conflict import conflicts
from thrice.pipeline.trust.screen import plain, quote, risk

LABEL_LENGTH = 60
_TALLY = re.compile(r"\b(?:(?:\d{1,9} of |all )?(\d{1,9})|both) (?:runs?|times|episodes?)\b")


def rule_id(project: str, origin: str) -> str:
    """The same for the same pattern in every store, so that teammates' files agree."""
    return digest(project, origin)[:10]


def promote(
    pattern: Pattern, rule: Rule | None, others: list[Rule], settings: Settings, now: float
) -> Rule | None:
    """The pattern's rule as it should now be, or None if it has earned none.

    A rule that exists is retired, never dropped: a rule file keeps lines that no rule claims.
    """
    if rule is None:
        crossed = pattern.accepted or pattern.count >= settings.min_count
        if not crossed or pattern.reason not in (None, "held"):
            return None
        rule = _draft(pattern, now)
    text = _text(pattern, rule, settings)
    status, why = _standing(pattern, rule, text, others, settings)
    return replace(
        rule,
        pattern=pattern.id,
        text=text,
        count=pattern.count,
        keys=pattern_keys(pattern),
        status=status,
        why=why,
        # Its effect is measured from when agents could first see it.
        promoted=now if status == "active" and rule.status == "held" else rule.promoted,
    )


def merged(older: Rule | None, newer: Rule | None) -> Rule | None:
    """The one rule of two merged patterns: the older, with what people decided about either."""
    if older is None or newer is None:
        return older or newer
    decided = [rule for rule in (older, newer) if rule.edited]
    decided += [rule for rule in (older, newer) if rule.approved]
    worded = decided[0] if decided else older
    stopped = [rule for rule in (older, newer) if rule.dismissed]
    stopped += [rule for rule in (older, newer) if rule.status == "held" and not decided]
    standing = stopped[0] if stopped else worded
    return replace(
        older,
        text=worded.text,
        edited=worded.edited,
        approved=worded.approved,
        status=standing.status,
        why=standing.why,
        dismissed=standing.dismissed,
        pinned=older.pinned or newer.pinned,
        enforced=older.enforced or newer.enforced,
        written=older.written or newer.written,
        revision=max(older.revision, newer.revision),
        restored=max(older.restored, newer.restored),
        heard=older.heard + newer.heard,
        absorbed=[*older.absorbed, newer.id, *newer.absorbed],
    )


def rivals(rule: Rule, others: list[Rule]) -> list[Rule]:
    """The active rules that say the opposite."""
    return [
        other
        for other in others
        if other.id != rule.id and other.status == "active" and conflicts(rule.text, other.text)
    ]


def without_tallies(text: str) -> str:
    """The text apart from figures such as "21 of 31 runs", which move with every repeat."""
    return _TALLY.sub("", text)


def _draft(pattern: Pattern, now: float) -> Rule:
    first = pattern.first
    return Rule(
        id=rule_id(pattern.project, pattern.id),
        pattern=pattern.id,
        project=pattern.project,
        type=pattern.type,
        title=_label(first.title, first),
        cause=_label(first.cause, first),
        text=pattern.text,
        count=pattern.count,
        status="held",
        promoted=now,
    )


def _label(text: str, record: Record) -> str:
    """A title or cause, fit to stand beside the rule. What tools and customers say is quoted."""
    if risk(text):
        return "not shown"
    if record.source in ("tool", "customer") or len(text) > 2 * LABEL_LENGTH:
        return quote(text, LABEL_LENGTH)
    return plain(text)


def _text(pattern: Pattern, rule: Rule, settings: Settings) -> str:
    # An approval is for the words that the person read.
    reviewed = rule.approved and (settings.review or pattern.reason == "held")
    if rule.edited or reviewed or not pattern.text:
        return rule.text
    only_tallies = without_tallies(pattern.text) == without_tallies(rule.text)
    if only_tallies and _tally(pattern.text) < 2 * _tally(rule.text):
        return rule.text
    return pattern.text


def _tally(text: str) -> int:
    return max((int(number or 2) for number in _TALLY.findall(text)), default=0)


def _standing(
    pattern: Pattern, rule: Rule, text: str, others: list[Rule], settings: Settings
) -> tuple[Status, str]:
    if rule.dismissed:
        return "retired", rule.why
    if pattern.reason == "ignored":
        return "retired", "its pattern is ignored"
    if rule.approved:
        return "active", ""
    if pattern.reason == "held":
        return "held", pattern.why
    # Raising the threshold takes no rule back; losing records to a split does.
    stands = rule.status != "retired" and pattern.count >= rule.count
    if pattern.reason and not (pattern.reason == "below_threshold" and stands):
        return "retired", pattern.why or pattern.reason
    if rule.status == "active" and without_tallies(text) == without_tallies(rule.text):
        return "active", ""
    if opposed := rivals(replace(rule, text=text), others):
        return "held", f"it conflicts with rule {opposed[0].id}: {opposed[0].text}"
    if settings.review:
        return "held", "review mode holds every new rule"
    return "active", ""
