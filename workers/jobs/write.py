"""The `write` stage: keep each folder's rule files current, and apply people's edits to rules."""

import time
from collections.abc import Iterable

import structlog
from msgspec.structs import replace

from thrice.pipeline.files.rule_files import checkout, promoted_keys
from thrice.pipeline.files.rule_files.checkout import Update
from thrice.pipeline.files.rule_files.compose import Wanted
from thrice.pipeline.files.rule_files.manual_edits import ManualEdit, apply_edit, by_id
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Folder, Settings
from thrice.pipeline.rules.shown import shown_rule
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.workers.context import Context, Keeper

log = structlog.get_logger()


def write(keeper: Keeper, project: str) -> bool:
    store, folders = keeper.project(project), keeper.folders(project)
    keeper.watcher.follow(project, folders)
    stored = list(store.rules().values())
    wanted = _wanted(stored, store.settings())
    updates = [checkout.update(folder, wanted) for folder in folders]
    applied = [
        apply_manual_edits(keeper, project, changes, str(path))
        for update in updates
        for path, changes in update.pending_edits.items()
    ]
    if applied:
        return True

    _note_places(keeper, project, stored, updates)
    _store_notices(store, updates)
    for folder, update in zip(folders, updates, strict=True):
        for path in update.changed:
            log.info("rules written", file=str(path))
            keeper.watcher.drifted.add(project)  # it may be deleted before the watcher looks
        if update.awaits_git:
            keeper.watcher.resume_after_git(project, folder)
        else:
            _list_keys(folder, [rule for rule in wanted.rules if rule.id in update.in_file])
    # Raising has the stage retried. A full disk can clear without any change that the watcher sees.
    if error := next((update.error for update in updates if update.error), None):
        raise error
    return False


def wanted_in(store: ProjectStore) -> Wanted:
    return _wanted(store.rules().values(), store.settings())


def _wanted(rules: Iterable[Rule], settings: Settings) -> Wanted:
    shown = [shown_rule(rule, settings.mask) for rule in rules]
    return Wanted(shown, settings.max_rules, settings.max_bytes, mask=settings.mask)


def apply_manual_edits(
    context: Context, project: str, changes: Iterable[ManualEdit], source: str
) -> int:
    """Apply edits made in a rule file to the stored rules, and return how many changed one."""
    changed = 0
    with context.transaction(project) as transaction:
        for change in changes:
            before = by_id(list(transaction.learner.rules.values())).get(change.rule)
            if before and (rule := apply_edit(before, change)):
                action = "retire" if rule.dismissed else "restore" if before.dismissed else "edit"
                transaction.learner.set_rule(
                    rule.with_audit_entry(action, f"by hand in {source}", time.time())
                )
                log.info("changed by hand", rule=rule.id, action=action, file=source)
                changed += 1
    return changed


def note_drift(keeper: Keeper, project: str) -> None:
    """Update rules' `in_file` after a file was deleted or a branch switched. No file is written."""
    if project not in keeper.watcher.drifted or not keeper.lock("write").acquire(timeout=0.2):
        return
    try:
        keeper.watcher.drifted.discard(project)
        rules = [r for r in keeper.project(project).rules().values() if r.status == "active"]
        found = [checkout.ids_in_files(folder, rules) for folder in keeper.folders(project)]
        in_files = {id for ids in found for id in ids or ()}
        moved = [rule.pattern for rule in rules if rule.in_file != (rule.id in in_files)]
        if moved and None not in found:
            with keeper.transaction(project) as transaction:
                for rule in transaction.store.rules(moved).values():
                    transaction.update_metadata(replace(rule, in_file=rule.id in in_files))
    finally:
        keeper.lock("write").release()


def _note_places(keeper: Keeper, project: str, rules: list[Rule], updates: list[Update]) -> None:
    """Store for each rule whether it is in a file, and if not, why."""
    in_file = {id for update in updates for id in update.in_file}
    reasons = {id: why for update in updates for id, why in update.left_out.items()}
    untouched = " ".join(why for update in updates for why in update.untouched)
    written = {rule.id: rule for rule in rules}

    def placed(rule: Rule) -> Rule:
        # A rule that has changed since it was written is handled in the next round.
        if rule.id not in written or rule.version != written[rule.id].version:
            return rule
        is_active = rule.status == "active"
        # If a file could not be edited, a rule that was in it is taken to be there still.
        stands = rule.id in in_file or (bool(untouched) and rule.in_file and rule.id not in reasons)
        left_out = reasons.get(rule.id, "") if is_active and not stands else ""
        has_line = (is_active and not left_out) or (rule.is_held_by_hand and stands)
        wanted = digest(rule.text)[:8] if has_line else ""
        is_behind = wanted != rule.filed or stands != has_line
        return replace(
            rule,
            in_file=stands,
            written=rule.written or stands,
            left_out=left_out,
            filed=rule.filed if untouched else wanted,
            unwritten=untouched if is_behind else "",
        )

    if moved := [rule.pattern for rule in rules if placed(rule) != rule]:
        with keeper.transaction(project) as transaction:
            for rule in transaction.store.rules(moved).values():
                transaction.update_metadata(placed(rule))


def _store_notices(store: ProjectStore, updates: list[Update]) -> None:
    """Store the notices about the rule files, and log the new ones."""
    notices = [notice for update in updates for notice in update.notices]
    untouched = [why for update in updates for why in update.untouched]
    if untouched != store.untouched():
        store.set_untouched(untouched)
    if notices != (posted := store.notices()):
        store.set_notices(notices)
        for notice in set(notices) - set(posted):
            log.warning("rule file", notice=notice)


def _list_keys(folder: Folder, rules: list[Rule]) -> None:
    """Add the rules' keys to the folder's list of promoted keys, as agent-failure-loop keeps it."""
    if keys := [key for rule in rules if rule.count for key in rule.keys[:1]]:
        promoted_keys.add(checkout.learnings_of(folder), keys, time.time())
