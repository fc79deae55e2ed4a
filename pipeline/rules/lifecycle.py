"""What a person can do to a rule. Each function returns the rule as it then is."""

from functools import lru_cache

from msgspec.structs import replace

from thrice.pipeline.detection.failure_events import report_fingerprint
from thrice.pipeline.grouping.counting import new_pattern
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.parsing.shell import parse
from thrice.pipeline.rules.enforcement import forbids
from thrice.pipeline.safety.screen import plain, risk
from thrice.producers.events import clean_text

MAX_TEXT = 2000
DELETED_BY_HAND = "its line was deleted by hand"

_TIDYING_ROUNDS = 8
_KEPT_DECLINED = 20


@lru_cache(maxsize=2048)
def tidy(text: str) -> str:
    """A person's words as one safe line without secrets.

    Tidying twice must change nothing, since that is how a line edited by hand is known again.
    """
    for _ in range(_TIDYING_ROUNDS):  # a cut can open a code span, and closing it adds length
        text, before = plain(clean_text(text, MAX_TEXT))[:MAX_TEXT], text
        if text == before:
            break
    return text


def manual_pattern(project: str, text: str, now: float) -> Pattern:
    """The pattern of a rule that a person adds. It has no records, but lookups can find it."""
    text = _checked(text)
    fingerprint = report_fingerprint("CORRECTION", text)
    first = Record(
        id=fingerprint,
        event="",
        project=project,
        time=now,
        type="CORRECTION",
        title=text[:80],
        cause=text,
        lesson=text,
        fingerprint=fingerprint,
        run=fingerprint,
        source="user",
        lasting=True,
    )
    return new_pattern(first)


def approve(rule: Rule, now: float) -> Rule:
    if rule.status == "retired":
        raise InvalidRequest(
            f"rule {rule.id} is retired; `thrice rules restore {rule.id}` brings it back"
        )
    promoted = now if rule.status == "held" else rule.promoted
    rule = replace(rule, text=rule.proposed or rule.text, proposed="")
    return replace(rule, status="active", why="", approved=True, suggested=False, promoted=promoted)


def reject(rule: Rule, why: str = "") -> Rule:
    return rule if rule.dismissed and not why else retire(rule, why or "rejected in review")


def decline(rule: Rule) -> Rule:
    """Turn down the words that are proposed for an active rule, which keeps its own."""
    if not rule.proposed:
        raise InvalidRequest(f"no new words wait for rule {rule.id}")
    declined = [*rule.declined, digest(rule.proposed)][-_KEPT_DECLINED:]
    return replace(rule, proposed="", declined=declined)


def edit(rule: Rule, text: str) -> Rule:
    """Set a person's words, which the lesson no longer replaces. A held rule stays held."""
    return replace(
        rule,
        text=_checked(text),
        proposed="",
        edited=True,
        approved=rule.approved or rule.status == "active",
        revision=rule.revision + 1,
    )


def says(rule: Rule, text: str) -> bool:
    """Whether the text is the rule's own, but for what tidying would undo."""
    return _checked(text) == tidy(rule.text)


def retire(rule: Rule, why: str = "") -> Rule:
    """Retire the rule by hand. Hooks stop enforcing it until it is restored."""
    if rule.dismissed and why in ("", rule.why):
        return rule
    return replace(
        rule,
        status="retired",
        why=tidy(why) or "retired by hand",
        dismissed=True,
        suggested=False,
        proposed="",
        revision=rule.revision + 1,
    )


def restore(rule: Rule, objection: str = "") -> Rule:
    """Bring a rule back. If never approved, it is held when risky or given an `objection`."""
    back, why = reinstate(rule), risk(rule.text) or objection
    if why and rule.status == "retired" and not rule.approved:
        return replace(back, status="held", why=why, approved=False)
    return back


def reinstate(rule: Rule) -> Rule:
    """Bring a rule back, also one that `promoted.json` keeps out of the file."""
    if rule.status == "held":
        raise InvalidRequest(
            f"rule {rule.id} is held; `thrice rules approve {rule.id}` releases it"
        )
    revision = rule.revision + 1
    return replace(
        rule,
        status="active",
        why="",
        dismissed=False,
        approved=True,
        written=True,
        revision=revision,
        restored=revision,
    )


def pin(rule: Rule, pinned: bool = True) -> Rule:
    return replace(rule, pinned=pinned)


def enforce(rule: Rule, command: str, requires: str = "") -> Rule:
    """Have hooks deny calls that start with `command`, for good or until `requires` has passed.

    An empty command ends that.
    """
    if command and rule.status != "active":
        raise InvalidRequest(
            f"rule {rule.id} is {rule.status}; only an active rule can be enforced"
        )
    if command and not parse(command):
        raise InvalidRequest("give the start of a shell command, such as --command 'npm install'")
    if requires and (not parse(requires) or forbids(command, requires)):
        raise InvalidRequest("--require needs another shell command, such as --require 'make test'")
    command, requires = (clean_text(text.strip(), MAX_TEXT) for text in (command, requires))
    return replace(rule, enforced=command, requires=requires if command else "")


def _checked(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InvalidRequest(f"a rule's text is at most {MAX_TEXT} characters")
    if not (line := tidy(text)):
        raise InvalidRequest("a rule needs text")
    return line
