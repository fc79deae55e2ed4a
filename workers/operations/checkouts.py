"""Manual edits of rule files, in attached folders and in checkouts that pull their rules."""

import time

from msgspec.structs import replace

from thrice.pipeline.files.rule_files import checkout, promoted_keys
from thrice.pipeline.files.rule_files.compose import Wanted
from thrice.pipeline.files.rule_files.manual_edits import ManualEdit
from thrice.pipeline.stores.redis.project import project_names
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Keeper
from thrice.workers.jobs import write
from thrice.workers.operations import settings_watcher


def check_folders(keeper: Keeper, project: str, everything: bool = False) -> None:
    """Look for edited rule files and settings now, without waiting for the watcher."""
    for name in project_names(keeper.redis) if everything else [project]:
        for folder in (attached := keeper.project(name).folders()):
            settings_watcher.refresh(keeper, name, folder.path)
        if attached:
            keeper.watcher.follow(name, keeper.folders(name))
        keeper.watcher.look(name, thorough=True)
        write.note_drift(keeper, name)


def wanted(context: Context, project: str) -> Wanted:
    """All that is needed to write the project's rule files elsewhere."""
    found = write.wanted_in(context.project(project))
    return replace(found, rules=[replace(rule, history=[]) for rule in found.rules])


def apply_manual_edits(
    context: Context, project: str, changes: list[ManualEdit], source: str
) -> int:
    """Apply the edits that `thrice rules pull` found in a checkout."""
    return write.apply_manual_edits(context, project, changes, clean_text(source, 200))


def readmit(
    keeper: Keeper, project: str, force: bool = False, by: str = "an operator"
) -> list[str]:
    """Restore deleted rules whose keys were removed from `promoted.json`; with `force`, all."""
    lists = [promoted_keys.read(checkout.learnings_of(each)) for each in keeper.folders(project)]
    with keeper.transaction(project) as transaction:
        restored = promoted_keys.readmitted(
            transaction.learner.rules.values(), filter(None, lists), force
        )
        for rule in restored:
            transaction.learner.set_rule(
                rule.with_audit_entry("restore", clean_text(by, 100), time.time())
            )
        transaction.due.add("write")
    return [rule.id for rule in restored]
