"""The operations that hooks call besides `guard`. Their results have the same shape."""

from typing import Any, NotRequired, TypedDict

from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.budget import ranked
from thrice.pipeline.rules.enforcement import forbids
from thrice.pipeline.rules.required_checks import lacking
from thrice.pipeline.stores.redis import denials, served
from thrice.workers.context import Context


class RuleAdvice(TypedDict):
    pattern: str
    rule: str
    text: str
    run: NotRequired[str]
    """The checks that must pass before the denied command."""


def briefing(context: Context, project: str) -> list[RuleAdvice]:
    """The rules that an up-to-date rule file holds, best first. Only lookups serve the others."""
    store = context.project(project)
    rules = [r for r in store.rules().values() if r.status == "active" and not r.left_out]
    best = ranked(rules, {rule.id for rule in rules if rule.in_file})
    return [_advice(rule) for rule in best[: store.settings().max_rules]]


def denial(
    context: Context,
    project: str,
    action: str,
    steps: list[dict[str, Any]] | None = None,
    episode: str = "",
) -> list[RuleAdvice]:
    """The enforced rules that forbid a command, or want a check to pass before it.

    `steps` are the episode's latest. A hook of the first release sends none, so it cannot show
    that a check has passed, and required checks are skipped for it.
    """
    store = context.project(project)
    enforced = (r for r in store.rules().values() if r.status == "active" and r.enforced)
    found: list[RuleAdvice] = []
    for rule in (rule for rule in enforced if forbids(rule.enforced, action)):
        if not rule.requires:
            found.insert(0, _advice(rule))
        elif steps is not None and (checks := lacking(rule, action, steps)):
            found.append(_advice(rule) | {"run": " && ".join(checks)})
    served.note(store, (each["rule"] for each in found))
    if found:
        denials.note(store, found[0]["rule"], action, episode)
    return found


def _advice(rule: Rule) -> RuleAdvice:
    return {"pattern": rule.pattern, "rule": rule.id, "text": rule.text}
