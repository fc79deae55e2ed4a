"""The `summarise` stage: keep `.learnings/` current in each of the project's folders."""

from msgspec import json
from msgspec.structs import replace

from thrice.pipeline.files import learnings
from thrice.pipeline.files.rule_files import git
from thrice.pipeline.files.rule_files.checkout import learnings_of
from thrice.pipeline.model.record import Totals
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Settings
from thrice.producers.events import FAILURE_TYPES
from thrice.workers.context import Keeper
from thrice.workers.effects import measure

TOTALS = "totals"
"""Names the running totals in the archive's metadata. Set once summaries have been written."""


def summarise(keeper: Keeper, project: str, afresh: bool = False) -> bool:
    """`afresh` adds up all records again, as is needed after some were erased."""
    store, archive = keeper.project(project), keeper.archive
    noted = archive.meta(project, TOTALS)
    earlier = json.decode(noted, type=Totals) if noted and not afresh else Totals()
    totals = archive.records.totals(project, earlier)
    # An empty store leaves alone the summaries that came with the folder.
    if not totals.by_type and not noted:
        return False
    archive.set_meta(project, TOTALS, json.encode(totals))
    rules, settings = list(store.rules().values()), store.settings()
    _note_prevented(keeper, project, rules, settings)
    listed = archive.patterns.get(project, (rule.pattern for rule in rules if rule.count))
    for type in FAILURE_TYPES:
        listed |= {p.id: p for p in archive.patterns.most_frequent(project, type, learnings.LISTED)}
    crossed = archive.patterns.count(project, settings.min_count)
    files = learnings.render(
        listed.values(), rules, settings.min_count, totals, crossed, settings.mask
    )
    trouble = None
    for folder in keeper.folders(project):
        if git.must_wait(learnings_of(folder)):
            keeper.watcher.resume_after_git(project, folder)
            continue
        try:
            learnings.write(learnings_of(folder), files)
        except OSError as error:  # the other folders still get theirs
            trouble = error
    if trouble:
        raise trouble
    return False


def _note_prevented(keeper: Keeper, project: str, rules: list[Rule], settings: Settings) -> None:
    """Store how many failures each rule has prevented, once half the files' budget is used.

    The figure keeps a working rule in the files. Measuring it reads the archive, so it is done here
    and not in `write`, where it would delay a new rule.
    """
    texts = [rule.text for rule in rules if rule.status == "active"]
    if 2 * len(texts) <= settings.max_rules and 4 * sum(map(len, texts)) <= settings.max_bytes:
        return
    prevented = {id: effect.prevented for id, effect in measure(keeper, project).items()}
    if moved := [
        r.pattern for r in rules if abs(prevented.get(r.id, r.prevented) - r.prevented) >= 1
    ]:
        with keeper.transaction(project) as transaction:
            for rule in transaction.store.rules(moved).values():
                transaction.update_metadata(
                    replace(rule, prevented=prevented.get(rule.id, rule.prevented))
                )
