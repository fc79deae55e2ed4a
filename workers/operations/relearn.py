"""Learning a project again from the archive.

Events are read while the pipeline runs. It pauses only for counting and for the swap, whose one
commit point is Redis: the archive's new rows are staged before it, and put in place after it by
`eviction.finish_relearning`, here or, if the keeper dies, when it next touches the project.
"""

import time
from collections.abc import Iterator
from typing import NotRequired, TypedDict

from msgspec import json
from msgspec.structs import replace

from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.errors import InvalidRequest, Outdated, Unavailable
from thrice.pipeline.model.ids import numeric_hash
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record, Totals
from thrice.pipeline.model.rule import Rule, Status
from thrice.pipeline.relearning import Difference, Relearning
from thrice.pipeline.rules.lifecycle import reject
from thrice.pipeline.stores.redis import proposals
from thrice.pipeline.stores.redis.project import ProjectStore, project_names
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.pipeline.stores.sync import eviction
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.jobs.summarise import TOTALS
from thrice.workers.maintenance.folders import Folders
from thrice.workers.maintenance.pause import paused

_CHUNKS, _RECORDS = 200, 5000

Change = tuple[str, str, str]
"""What happens to a rule, its id and its text."""


class RelearnedRule(TypedDict):
    id: str
    text: str
    count: int
    status: Status
    why: str
    was: NotRequired[str]


class Relearned(TypedDict):
    dry_run: bool
    added: list[RelearnedRule]
    reworded: list[RelearnedRule]
    withdrawn: list[RelearnedRule]
    left: list[str]
    """The files that could not be updated, and why."""


def relearn(
    keeper: Keeper, project: str, dry_run: bool = False, detect: Overrides | None = None
) -> Relearned:
    """Learn the project again. A dry run may be given `detect`, to try new settings."""
    if not dry_run:
        return learn_again(keeper, project)
    with keeper.lock("pause"):
        return _view(simulate(keeper, project, detect)[1], dry_run, [])


def learn_again(keeper: Keeper, project: str, reviewed: set[Change] | None = None) -> Relearned:
    """Relearn and store the result. With `reviewed`, refuse if it makes any other change."""
    store = keeper.project(project)
    # `forget` and `restore` take the same lock, so no event that was read is erased meanwhile.
    with keeper.lock("pause"):
        signature = store.learner_signature()
        relearning, cursor = _begin(keeper, project)
        with paused(keeper, needs=lambda name: name == project):
            _observe(keeper, project, relearning, cursor)
            patterns = keeper.archive.patterns.page(project, 0, -1)
            gone = relearning.learn(_records(keeper, project), patterns, store.rules())
            with keeper.transaction(project) as transaction:
                if transaction.learner.settings != relearning.project.settings():
                    raise Unavailable("the project's settings changed meanwhile; try again")
                difference = relearning.carry_over(patterns, transaction.learner.rules)
                difference = _without_rejected(store, relearning.project, difference)
                if reviewed is not None:
                    _check_reviewed(difference, reviewed)
                transaction.drop_proposals()
                _swap(keeper, transaction, relearning, patterns)
                transaction.set_learned_with(signature)
            eviction.finish_relearning(store, keeper.archive)
            left: list[str] = []
            folders = Folders(keeper, project, left)
            folders.remove_records(gone)
            folders.refresh()
    return _view(difference, False, left)


def simulate(
    keeper: Keeper, project: str, detect: Overrides | None = None
) -> tuple[MemoryProject, Difference]:
    """The project after relearning, and how its rules differ. The caller holds the lock `pause`."""
    store = keeper.project(project)
    relearning, _ = _begin(keeper, project, detect)
    rules = store.rules()
    archived = {each.id: each for each in keeper.archive.patterns.page(project, 0, -1)}
    patterns = list((archived | store.patterns(rules)).values())
    relearning.learn(_records(keeper, project), patterns, rules)
    difference = relearning.carry_over(patterns, rules)
    return relearning.project, _without_rejected(store, relearning.project, difference)


def _begin(keeper: Keeper, project: str, detect: Overrides | None = None) -> tuple[Relearning, int]:
    if project not in project_names(keeper.redis):
        raise InvalidRequest(f"there is no project {project}; `thrice projects` lists them")
    catch_up(keeper, project)
    settings = keeper.project(project).settings()
    relearning = Relearning(replace(settings, detect=detect) if detect else settings)
    return relearning, _observe(keeper, project, relearning, 0)


def _without_rejected(
    store: ProjectStore, new: MemoryProject, difference: Difference
) -> Difference:
    """An addition that was turned down in review is kept as a rejected rule."""
    rejected = proposals.read(store).rejected
    for rule in difference.added:
        if rule.id in rejected:
            new.rules()[rule.pattern] = reject(rule).with_audit_entry(
                "reject", "a reviewer", time.time()
            )
    return difference._replace(added=[r for r in difference.added if r.id not in rejected])


def _check_reviewed(difference: Difference, reviewed: set[Change]) -> None:
    changes = [
        *(("added", rule) for rule in difference.added),
        *(("reworded", rule) for _, rule in difference.reworded),
        *(("withdrawn", rule) for rule, _ in difference.withdrawn if rule.status == "active"),
    ]
    unseen = [f"{how}: {r.text}" for how, r in changes if (how, r.id, r.text) not in reviewed]
    if unseen:
        raise Outdated(
            "relearning would now do more than was shown, so nothing was done. "
            f"These wait in the queue too: {'; '.join(unseen)}"
        )


def _observe(keeper: Keeper, project: str, relearning: Relearning, cursor: int) -> int:
    """Read the chunks after the cursor, and return the new cursor."""
    while chunks := keeper.archive.episodes.after(project, cursor, _CHUNKS):
        if keeper.stopping.is_set():
            raise Unavailable("the keeper is stopping; nothing was changed")
        relearning.observe(event for events in chunks.values() for event in events)
        cursor = max(chunks)
    return cursor


def _records(keeper: Keeper, project: str) -> Iterator[Record]:
    cursor = 0
    while page := keeper.archive.records.after(project, cursor, _RECORDS):
        yield from (item.record for item in page.values())
        cursor = max(page)


def _swap(
    keeper: Keeper, transaction: ProjectTransaction, relearning: Relearning, old: list[Pattern]
) -> None:
    new, project = relearning.project, transaction.store.name
    hot = eviction.staying_hot(new.by_id.values(), new.rules(), keeper.stack.hot_patterns)
    keeper.archive.staging.put(project, relearning.records(), new.by_id.values(), hot)
    if keeper.archive.meta(project, TOTALS):
        keeper.archive.set_meta(project, TOTALS, json.encode(Totals()))
    failures = {numeric_hash(item.record.event) for item in relearning.records()}
    transaction.replace_all(new, hot, [pattern.id for pattern in old], failures)
    transaction.due |= {"archive", "group", "listen", "write", "journal", "summarise"}


def _view(difference: Difference, dry_run: bool, left: list[str]) -> Relearned:
    def line(rule: Rule) -> RelearnedRule:
        return {
            "id": rule.id,
            "text": rule.text,
            "count": rule.count,
            "status": rule.status,
            "why": rule.why,
        }

    return {
        "dry_run": dry_run,
        "added": [line(rule) for rule in difference.added],
        "reworded": [line(rule) | {"was": old.text} for old, rule in difference.reworded],
        "withdrawn": [
            line(rule) | {"status": "retired", "why": why} for rule, why in difference.withdrawn
        ],
        "left": left,
    }
