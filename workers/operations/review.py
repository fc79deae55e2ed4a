"""What people do to rules. Each change goes into the rule's audit trail, under the name in `by`."""

import re
import time
from collections.abc import Callable
from typing import Any

import structlog

from thrice.pipeline.model.errors import Refused
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules import lifecycle, promotion
from thrice.pipeline.rules.eligibility import assess
from thrice.pipeline.rules.enforcement import failing_starts
from thrice.pipeline.stores.transaction import ProjectTransaction
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Keeper
from thrice.workers.operations.rules import find, rule_view

View = dict[str, Any]
SOMEONE = "an operator"
_CHECK_FIRST = re.compile(
    r"(?:Always r|R)un ((?:`[^`]++`(?:, | and )?){1,4}) before (?:you )?commit"
)

log = structlog.get_logger()


def approve(context: Context, project: str, rule: str, seen: str = "", by: str = SOMEONE) -> View:
    """Release a held rule. The rules that say the opposite retire, and `replaced` names them."""
    with context.transaction(project) as transaction:
        held = find(transaction.store, transaction.learner.rules, rule)
        if seen and seen != held.text:
            raise Refused(f"the text of rule {held.id} has changed since you read it")
        approved = _save(transaction, lifecycle.approve(held, time.time()), "approve", by)
        rivals = (
            promotion.rivals(held, list(transaction.learner.rules.values()))
            if held.status == "held"
            else []
        )
        for rival in rivals:
            why = f"rule {held.id}, which says the opposite, was approved"
            _save(transaction, lifecycle.retire(rival, why), "retire", by)
    return approved | {"replaced": [rival.id for rival in rivals]}


def reject(context: Context, project: str, rule: str, why: str = "", by: str = SOMEONE) -> View:
    return _change(context, project, rule, "reject", by, lambda old: lifecycle.reject(old, why))


def retire(context: Context, project: str, rule: str, why: str = "", by: str = SOMEONE) -> View:
    return _change(context, project, rule, "retire", by, lambda old: lifecycle.retire(old, why))


def edit(context: Context, project: str, rule: str, text: str, by: str = SOMEONE) -> View:
    return _change(context, project, rule, "edit", by, lambda old: lifecycle.edit(old, text))


def pin(context: Context, project: str, rule: str, off: bool = False, by: str = SOMEONE) -> View:
    action = "unpin" if off else "pin"
    return _change(context, project, rule, action, by, lambda old: lifecycle.pin(old, not off))


def restore(context: Context, project: str, rule: str, by: str = SOMEONE) -> View:
    with context.transaction(project) as transaction:
        retired = find(transaction.store, transaction.learner.rules, rule)
        if any(each.ignored for each in transaction.store.patterns([retired.pattern]).values()):
            raise Refused(f"its pattern is ignored; see `thrice patterns show {retired.pattern}`")
        return _save(transaction, lifecycle.restore(retired), "restore", by)


def enforce(
    context: Context,
    project: str,
    rule: str,
    command: str = "",
    require: str = "",
    off: bool = False,
    by: str = SOMEONE,
) -> View:
    """Have hooks deny `command`: by default, calls that start as the failing ones did.

    With `require`, it is denied only until that has passed, and is by default a commit.
    """
    with context.transaction(project) as transaction:
        found = find(transaction.store, transaction.learner.rules, rule)
        if not (command or require) and (asked := _CHECK_FIRST.match(found.text)):
            require = " && ".join(asked[1].split("`")[1::2])
        default = "git commit" if require else ""
        command = "" if off else command or default or _failing_command(transaction, found)
        action = "stop enforcing" if off else "enforce"
        return _save(transaction, lifecycle.enforce(found, command, require), action, by)


def add(keeper: Keeper, project: str, text: str, by: str = SOMEONE) -> View:
    """A person's own rule. Adding the same words again brings back the same rule."""
    now = time.time()
    told = lifecycle.told(project, text, now)
    id = keeper.project(project).resolve([told.id])[told.id]
    with keeper.editing(project, id) as transaction:
        pattern = transaction.store.patterns([id]).get(id, told)
        pattern.accepted, pattern.ignored = True, False
        rule = transaction.learner.rules.get(id) or promotion.draft(pattern, now)
        rule = lifecycle.restore(rule) if rule.status == "retired" else lifecycle.approve(rule, now)
        _save(transaction, lifecycle.edit(rule, text), "add", by)
        transaction.learner.update(pattern)
        return rule_view(transaction.learner.rules[id])


def _change(
    context: Context, project: str, name: str, action: str, by: str, change: Callable[[Rule], Rule]
) -> View:
    with context.transaction(project) as transaction:
        return _save(
            transaction,
            change(find(transaction.store, transaction.learner.rules, name)),
            action,
            by,
        )


def _save(transaction: ProjectTransaction, rule: Rule, action: str, by: str) -> View:
    rule = rule.noting(action, clean_text(by, 100), time.time())
    transaction.learner.set_rule(rule)
    log.info("rule changed", project=rule.project, rule=rule.id, action=action)
    return rule_view(rule)


def _failing_command(transaction: ProjectTransaction, rule: Rule) -> str:
    pattern = transaction.store.patterns([rule.pattern])[rule.pattern]
    if start := failing_starts(pattern, assess(pattern, transaction.learner.baseline).fix):
        return start
    raise Refused(f"no one command is always wrong under rule {rule.id}; name it with --command")
