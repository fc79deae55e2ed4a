"""The steps that every change to a rule shares: reading it, warning, and saving it."""

import time
from collections.abc import Callable

import structlog

from thrice.pipeline.model.errors import Outdated
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules import promotion
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.producers.events import clean_text
from thrice.workers.context import Context
from thrice.workers.operations.results import ChangedRule, Warned
from thrice.workers.operations.rules import find, result_after_write

log = structlog.get_logger()


def make_change(
    context: Context,
    project: str,
    change: Callable[[ProjectTransaction], Rule],
    action: str,
    by: str,
    ask: bool = False,
) -> ChangedRule | Warned:
    """Save the rule that `change` returns, if it differs, and wait for the rule files."""
    with context.transaction(project) as transaction:
        rule = change(transaction)
        if changed := rule != transaction.learner.rules[rule.pattern]:
            if ask and (warning := conflict_warning(transaction, rule)):
                return {"warning": warning}
            save(transaction, rule, action, by)
    return result_after_write(context, project, rule, changed)


def find_at_version(transaction: ProjectTransaction, name: str, version: str = "") -> Rule:
    """Find the rule, and raise `Outdated` if `version` is given and is no longer its version."""
    rule = find(transaction.store, transaction.learner.rules, name)
    if version and version != rule.version:
        raise outdated(rule)
    return rule


def outdated(rule: Rule) -> Outdated:
    """The error for a change to an earlier version of the rule. It says what has changed."""
    last = "".join(f" ({act.action}, {act.by})" for act in rule.history[-1:])
    state = f"{rule.status} ({rule.why})" if rule.why else rule.status
    proposed = f" New words are proposed: {rule.proposed}" if rule.proposed else ""
    return Outdated(
        f"rule {rule.id} has changed since you read it{last}, so nothing was done. "
        f"It is now {state}, and says: {rule.text}{proposed}"
    )


def rivals_of(transaction: ProjectTransaction, rule: Rule) -> list[Rule]:
    return promotion.conflicting_rules(rule, list(transaction.learner.rules.values()))


def conflict_warning(transaction: ProjectTransaction, rule: Rule) -> str:
    rivals = rivals_of(transaction, rule) if rule.status == "active" else []
    return " ".join(
        f"Rule {each.id} says the opposite, and stays active: {each.text}" for each in rivals
    )


def save(transaction: ProjectTransaction, rule: Rule, action: str, by: str) -> Rule:
    rule = rule.with_audit_entry(action, clean_text(by, 100), time.time())
    transaction.learner.set_rule(rule)
    log.info("rule changed", project=rule.project, rule=rule.id, action=action)
    return rule
