"""What hooks ask for besides guardrails. Both answer in the shape of `guard`."""

from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.budget import ranked
from thrice.pipeline.rules.enforcement import forbids
from thrice.pipeline.stores import served
from thrice.workers.context import Context


def briefing(context: Context, project: str) -> list[dict[str, str]]:
    """The rules that an up-to-date rule file holds, best first. The others wait for a lookup."""
    store = context.project(project)
    rules = [r for r in store.rules().values() if r.status == "active" and not r.left_out]
    best = ranked(rules, {rule.id for rule in rules if rule.in_file})
    return [_advice(rule) for rule in best[: store.settings().max_rules]]


def denial(context: Context, project: str, action: str) -> list[dict[str, str]]:
    """The enforced rules that forbid a command."""
    store = context.project(project)
    enforced = (r for r in store.rules().values() if r.status == "active" and r.enforced)
    broken = [rule for rule in enforced if forbids(rule.enforced, action)]
    served.note(store, (rule.id for rule in broken))
    return [_advice(rule) for rule in broken]


def _advice(rule: Rule) -> dict[str, str]:
    return {"pattern": rule.pattern, "rule": rule.id, "text": rule.text}
