"""From pattern to rule: whether there is one, what it says and whether it is held."""

from functools import reduce

from msgspec.structs import replace
from rapidfuzz import fuzz, process

from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import RECURRING_CHECKS, Record
from thrice.pipeline.model.rule import Rule, Status
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.rules.pattern_keys import pattern_keys
from thrice.pipeline.rules.shown import shown_rule
from thrice.pipeline.safety.portable import portable
from thrice.pipeline.safety.private import shown
from thrice.pipeline.safety.screen import plain, quote, risk
from thrice.pipeline.text.conflict import conflicts

LABEL_LENGTH = 60
REVIEW_MODE = "review mode holds every new rule"
_COMPARED = 50


def rule_id(project: str, pattern: str) -> str:
    """A rule's id. It is the same in every store, so that teammates' files agree."""
    return digest(project, pattern)[:10]


def promote(
    pattern: Pattern, rule: Rule | None, others: list[Rule], settings: Settings, now: float
) -> Rule | None:
    """The pattern's rule as it should now be, or None if it has earned none.

    A rule that exists is retired, never dropped: a rule file keeps lines that no rule claims.
    """
    if rule is None:
        crossed = pattern.accepted or pattern.count >= settings.min_count
        if not (is_suggestion(pattern) or (crossed and pattern.reason in (None, "held"))):
            return None
        rule = new_rule(pattern, now)
        # `relearn` may have handed this id down to another pattern.
        while any(rule.id == other.id for other in others):
            rule.id = rule_id(pattern.project, rule.id)
    rule = shown_rule(rule, settings.mask)
    pattern = replace(pattern, text=shown(pattern.text, settings.mask))
    text = _text(pattern, rule, settings)
    status, why = _status(pattern, rule, text, others, settings)
    current = replace(
        rule,
        pattern=pattern.id,
        text=text,
        proposed=_proposed(pattern, rule, settings) if status == "active" else "",
        count=pattern.count,
        keys=list(dict.fromkeys(pattern_keys(pattern) + rule.keys)),
        status=status,
        why=why,
        suggested=status == "held" and is_suggestion(pattern),
        watches=_watched(pattern) if status != "retired" else [],
        # Its effect is measured from when agents could first see it.
        promoted=now if status == "active" and rule.status == "held" else rule.promoted,
    )
    if status != rule.status or not rule.history:
        return current.with_audit_entry("promoted" if status == "active" else status, "thrice", now)
    return current if text == rule.text else current.with_audit_entry("reworded", "thrice", now)


def is_suggestion(pattern: Pattern) -> bool:
    """Whether the pattern is offered as a suggestion. A correction at the threshold is not."""
    is_waiting = pattern.reason == ("held" if pattern.origin else "below_threshold")
    return pattern.suggested and is_waiting and not pattern.accepted


def merged(rules: list[Rule]) -> Rule | None:
    """The one rule of merged patterns: the oldest, with what people decided about any."""
    return reduce(_merged, sorted(rules, key=lambda rule: rule.promoted)) if rules else None


def _merged(older: Rule, newer: Rule) -> Rule:
    decided = [rule for rule in (older, newer) if rule.edited]
    decided += [rule for rule in (older, newer) if rule.approved]
    worded = decided[0] if decided else older
    stopped = [rule for rule in (older, newer) if rule.dismissed]
    stopped += [rule for rule in (older, newer) if rule.status == "held" and not decided]
    status_from = stopped[0] if stopped else worded
    return replace(
        older,
        text=worded.text,
        edited=worded.edited,
        approved=worded.approved,
        status=status_from.status,
        why=status_from.why,
        dismissed=status_from.dismissed,
        pinned=older.pinned or newer.pinned,
        enforced=older.enforced or newer.enforced,
        requires=older.requires if older.enforced else newer.requires,
        written=older.written or newer.written,
        revision=max(older.revision, newer.revision),
        restored=max(older.restored, newer.restored),
        keys=older.keys + newer.keys,
        applied_edits=older.applied_edits + newer.applied_edits,
        history=sorted(older.history + newer.history, key=lambda act: act.time),
        absorbed=[*older.absorbed, newer.id, *newer.absorbed],
    )


def conflicting_rules(rule: Rule, others: list[Rule]) -> list[Rule]:
    """The active rules that say the opposite. Of very many, only the most alike are compared."""
    active = [other for other in others if other.id != rule.id and other.status == "active"]
    texts = [other.text for other in active]
    alike = process.extract(rule.text, texts, scorer=fuzz.ratio, limit=_COMPARED)
    return [active[index] for text, _, index in alike if conflicts(rule.text, text)]


def new_rule(pattern: Pattern, now: float) -> Rule:
    """The pattern's rule before anything is decided about it."""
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


def _watched(pattern: Pattern) -> list[str]:
    """The jobs whose success would refute the rule. None if it has a fix or is about a check."""
    first = pattern.first
    rests_on_failure = not pattern.fix and first.diagnosis not in RECURRING_CHECKS
    return pattern.jobs[:4] if first.source == "tool" and rests_on_failure else []


def _label(text: str, record: Record) -> str:
    """A title or cause, fit to stand beside the rule. What tools and customers say is quoted."""
    if risk(text):
        return "not shown"
    if record.source in ("tool", "customer") or len(text) > 2 * LABEL_LENGTH:
        return quote(portable(text), LABEL_LENGTH)
    return plain(text)


def _text(pattern: Pattern, rule: Rule, settings: Settings) -> str:
    # An approval is for the words that the person read.
    reviewed = rule.approved and (settings.review or pattern.reason == "held" or pattern.suggested)
    reviewed = reviewed or (settings.review and rule.status == "active")
    # A rule that a person decided on also keeps its words when its pattern no longer qualifies.
    refuted = rule.is_decided and pattern.reason not in (None, "held")
    return rule.text if rule.edited or reviewed or refuted else pattern.text or rule.text


def _proposed(pattern: Pattern, rule: Rule, settings: Settings) -> str:
    is_due = _has_new_words(pattern, rule, settings) and digest(pattern.text) not in rule.declined
    return pattern.text if is_due else ""


def _has_new_words(pattern: Pattern, rule: Rule, settings: Settings) -> bool:
    """Whether review mode keeps an active rule from following its lesson."""
    follows = rule.status == "active" and not rule.edited and pattern.reason in (None, "held")
    return settings.review and follows and pattern.text not in ("", rule.text)


def _status(
    pattern: Pattern, rule: Rule, text: str, others: list[Rule], settings: Settings
) -> tuple[Status, str]:
    if rule.dismissed:
        return "retired", rule.why
    if pattern.reason == "ignored":
        return "retired", "its pattern is ignored"
    if rule.approved or _has_new_words(pattern, rule, settings):
        return "active", ""
    if rule.edited and risk(text):
        return "held", rule.why
    if pattern.reason == "held":
        return "held", pattern.why
    if is_suggestion(pattern) and rule.status != "active":
        return "held", "suggested: a correction that sounds lasting"
    # Raising the threshold takes no rule back; losing records to a split does.
    stands = rule.status != "retired" and pattern.count >= rule.count
    kept = rule.status == "active" and rule.is_decided
    if pattern.reason and not (kept or (pattern.reason == "below_threshold" and stands)):
        return "retired", pattern.why or pattern.reason
    if rule.status == "active" and text == rule.text:
        return "active", ""
    if opposed := conflicting_rules(replace(rule, text=text), others):
        return "held", f"it conflicts with rule {opposed[0].id}: {opposed[0].text}"
    if settings.review:
        return "held", REVIEW_MODE
    return "active", ""
