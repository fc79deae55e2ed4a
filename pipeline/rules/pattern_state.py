"""A pattern's state, for display. If it has a rule, the rule's status decides."""

from thrice.pipeline.detection.corrections.lesson import instructs
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule


def state(pattern: Pattern, rule: Rule | None) -> str:
    """`rule` with an active one; else `held`, `retired` by a person, or the pattern's reason."""
    if not rule or pattern.ignored:
        return pattern.reason or "rule"
    if rule.status == "retired":
        return "retired" if rule.dismissed else pattern.reason or "retired"
    return "rule" if rule.status == "active" else "held"


def why(pattern: Pattern, rule: Rule | None) -> str:
    """The state in words; empty with an active rule."""
    if not rule or pattern.ignored:
        return pattern.why
    return f"its rule was retired: {rule.why}" if rule.dismissed else rule.why


def needs_words(pattern: Pattern) -> bool:
    """Whether it is a person's objection whose words would not do as a rule."""
    first = pattern.first
    if first.source not in ("user", "customer") or first.lasting or pattern.origin:
        return False
    return not instructs(pattern.given_lesson)


def not_written(rule: Rule) -> str | None:
    """Why the rule files do not show the rule as it is, if they do not."""
    is_missing = rule.status == "active" and not rule.in_file
    missing = rule.left_out or "no rule file has its line; `thrice sync` writes it"
    return rule.unwritten or (missing if is_missing else None)
