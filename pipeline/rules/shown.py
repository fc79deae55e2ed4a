"""A rule as agents may read it."""

from msgspec.structs import replace

from thrice.pipeline.model.rule import Rule
from thrice.pipeline.safety.private import shown
from thrice.producers.redact import redact


def shown_rule(rule: Rule, kinds: tuple[str, ...]) -> Rule:
    """The rule with private data masked. Text that a person wrote loses only its secrets."""
    text = redact(rule.text) if rule.edited else shown(rule.text, kinds)
    title, cause = shown(rule.title, kinds), shown(rule.cause, kinds)
    if (text, title, cause) == (rule.text, rule.title, rule.cause):
        return rule
    return replace(rule, text=text, title=title, cause=cause)
