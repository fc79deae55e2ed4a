"""What people do to rules. Each change goes into the rule's audit trail, under the name in `by`.

`version` is that of the rule which the person read; if it has changed since, nothing is done. With
`ask`, a change that needs confirmation is not made, and the result is `Warned`.
"""

import re
import time
from typing import final

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules import lifecycle, promotion
from thrice.pipeline.rules.eligibility import assess, held_for
from thrice.pipeline.rules.enforcement import failing_starts
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.workers.context import Context, Keeper
from thrice.workers.operations.results import ChangedRule, Warned
from thrice.workers.operations.rule_changes import (
    conflict_warning,
    find_at_version,
    make_change,
    outdated,
    rivals_of,
    save,
)
from thrice.workers.operations.rules import replacement_warning, result_after_write

DEFAULT_ACTOR = "an operator"
_CHECK_FIRST = re.compile(
    r"(?:Always r|R)un ((?:`[^`]++`(?:, | and )?){1,4}) before (?:you )?commit"
)


@final
class ApprovedRule(ChangedRule):
    replaced: list[str]
    """The rules that said the opposite, and were retired."""


def approve(
    context: Context,
    project: str,
    rule: str,
    seen: str = "",
    text: str = "",
    version: str = "",
    ask: bool = False,
    by: str = DEFAULT_ACTOR,
) -> ApprovedRule | Warned:
    """Release a held rule, or take an active one's proposed words; with `text`, in those words.

    The rules that say the opposite are retired.
    """
    with context.transaction(project) as transaction:
        before = held = find_at_version(transaction, rule, version)
        if seen and seen != (held.proposed or held.text):
            # The first release's callers expect status 400.
            raise InvalidRequest(str(outdated(held)))
        if ask and held.proposed and not (version or seen or text):
            return {"warning": f"This gives rule {held.id} the proposed words: {held.proposed}"}
        is_edit = (
            bool(text)
            and text != held.proposed
            and (bool(held.proposed) or not lifecycle.says(held, text))
        )
        held = lifecycle.edit(held, text) if is_edit else held
        approved = lifecycle.approve(held, time.time())
        is_new = before.status == "held" or approved.text != before.text
        rivals = rivals_of(transaction, approved) if is_new else []
        if ask and rivals:
            return {"warning": replacement_warning(rivals)}
        if is_edit:
            approved = lifecycle.approve(save(transaction, held, "edit", by), time.time())
        if approved != before:
            save(transaction, approved, "approve", by)
        for rival in rivals:
            why = f"rule {held.id}, which says the opposite, was approved"
            save(transaction, lifecycle.retire(rival, why), "retire", by)
    result = result_after_write(context, project, approved, changed=approved != before)
    return {**result, "replaced": [rival.id for rival in rivals]}


def reject(
    context: Context,
    project: str,
    rule: str,
    why: str = "",
    version: str = "",
    by: str = DEFAULT_ACTOR,
    new_words: bool = False,
) -> ChangedRule:
    """End the rule, or with `new_words` turn down only the words that are proposed for it."""
    with context.transaction(project) as transaction:
        before = find_at_version(transaction, rule, version)
        after = lifecycle.decline(before) if new_words else lifecycle.reject(before, why)
        if after != before:
            save(transaction, after, "keep words" if new_words else "reject", by)
    return result_after_write(context, project, after, changed=after != before)


def retire(
    context: Context,
    project: str,
    rule: str,
    why: str = "",
    version: str = "",
    by: str = DEFAULT_ACTOR,
) -> ChangedRule | Warned:
    def retired(transaction: ProjectTransaction) -> Rule:
        return lifecycle.retire(find_at_version(transaction, rule, version), why)

    return make_change(context, project, retired, "retire", by)


def edit(
    context: Context,
    project: str,
    rule: str,
    text: str,
    version: str = "",
    ask: bool = False,
    by: str = DEFAULT_ACTOR,
) -> ChangedRule | Warned:
    def edited(transaction: ProjectTransaction) -> Rule:
        # Saving the same words again overwrites nothing, so the version is not checked for it.
        if lifecycle.says(found := find_at_version(transaction, rule), text):
            return found
        return lifecycle.edit(find_at_version(transaction, rule, version), text)

    return make_change(context, project, edited, "edit", by, ask)


def keep(context: Context, project: str, rule: str, by: str) -> ChangedRule:
    """Make the rule's present words a person's own, so that no evidence changes or ends it."""
    with context.transaction(project) as transaction:
        before = find_at_version(transaction, rule)
        if (after := lifecycle.edit(before, before.text)) != before:
            save(transaction, after, "edit", by)
    return result_after_write(context, project, after, changed=after != before)


def pin(
    context: Context,
    project: str,
    rule: str,
    off: bool = False,
    version: str = "",
    by: str = DEFAULT_ACTOR,
) -> ChangedRule | Warned:
    def pinned(transaction: ProjectTransaction) -> Rule:
        return lifecycle.pin(find_at_version(transaction, rule, version), not off)

    return make_change(context, project, pinned, "unpin" if off else "pin", by)


def restore(
    context: Context,
    project: str,
    rule: str,
    version: str = "",
    ask: bool = False,
    by: str = DEFAULT_ACTOR,
) -> ChangedRule | Warned:
    """Bring a retired rule back. A risky one that nobody has approved comes back held."""

    def restored(transaction: ProjectTransaction) -> Rule:
        found = find_at_version(transaction, rule, version)
        pattern = transaction.store.patterns([found.pattern]).get(found.pattern)
        if pattern and pattern.ignored:
            raise InvalidRequest(
                f"its pattern is ignored; see `thrice patterns show {found.pattern}`"
            )
        if found.status == "active" and found.in_file:
            return found
        objection = held_for(pattern, transaction.learner.baseline) if pattern else ""
        return lifecycle.restore(found, objection)

    return make_change(context, project, restored, "restore", by, ask)


def enforce(
    context: Context,
    project: str,
    rule: str,
    command: str = "",
    require: str = "",
    off: bool = False,
    version: str = "",
    ask: bool = False,
    by: str = DEFAULT_ACTOR,
) -> ChangedRule | Warned:
    """Have hooks deny `command`: by default, calls that start as the failing ones did.

    With `require`, it is denied only until that has passed, and is by default a commit.
    """
    with context.transaction(project) as transaction:
        before = find_at_version(transaction, rule, version)
        if not (command or require) and (asked := _CHECK_FIRST.match(before.text)):
            require = " && ".join(asked[1].split("`")[1::2])
        default = "git commit" if require else ""
        command = "" if off else command or default or _failing_command(transaction, before)
        if (after := lifecycle.enforce(before, command, require)) != before:
            if ask and command:
                until = f", until `{after.requires}` has passed" if after.requires else ""
                return {"warning": f"Hooks will deny calls that start `{after.enforced}`{until}."}
            save(transaction, after, "stop enforcing" if off else "enforce", by)
    return result_after_write(context, project, after, changed=after != before)


def add(
    keeper: Keeper, project: str, text: str, ask: bool = False, by: str = DEFAULT_ACTOR
) -> ChangedRule | Warned:
    """Add a person's own rule. Adding the same words again brings back the same rule."""
    manual = lifecycle.manual_pattern(project, text, time.time())
    id = keeper.project(project).resolve([manual.id])[manual.id]
    with keeper.editing(project, id) as transaction:
        before = transaction.learner.rules.get(id)
        pattern = transaction.store.patterns([id]).get(id, manual)
        changed = not (
            before and before.status == "active" and before.edited and lifecycle.says(before, text)
        )
        if changed and (warning := activate_with_text(transaction, pattern, text, by, ask)):
            return {"warning": warning}
    return result_after_write(keeper, project, transaction.learner.rules[id], changed)


def activate_with_text(
    transaction: ProjectTransaction, pattern: Pattern, text: str, by: str, ask: bool
) -> str | None:
    """Make the pattern's rule active in a person's words, or with `ask` return a warning."""
    now = time.time()
    rule = transaction.learner.rules.get(pattern.id) or promotion.new_rule(pattern, now)
    rule = lifecycle.reinstate(rule) if rule.status == "retired" else lifecycle.approve(rule, now)
    rule = lifecycle.edit(rule, text)
    if ask and (warning := conflict_warning(transaction, rule)):
        return warning
    pattern.accepted, pattern.ignored = True, False
    save(transaction, rule, "add", by)
    transaction.learner.update(pattern)
    return None


def _failing_command(transaction: ProjectTransaction, rule: Rule) -> str:
    pattern = transaction.store.patterns([rule.pattern])[rule.pattern]
    if start := failing_starts(pattern, assess(pattern, transaction.learner.baseline).fix):
        return start
    raise InvalidRequest(
        f"no one command is always wrong under rule {rule.id}; name it with --command"
    )
