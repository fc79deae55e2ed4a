"""What became of the failures in some events, in words."""

from pathlib import Path
from typing import TypedDict

from thrice.pipeline.grouping.counting import CountedRecord
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.producers.events import FAILURE_TYPES
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up


class EventOutcome(TypedDict):
    pattern: str
    type: str
    title: str
    fate: str


def event_outcomes(keeper: Keeper, project: str, events: list[str]) -> list[EventOutcome]:
    """One entry for each pattern that the events added to, with its present state."""
    catch_up(keeper, project)
    store = keeper.project(project)
    ids = [digest(project, event, kind) for event in events for kind in FAILURE_TYPES]
    tallied = keeper.archive.records.with_ids(project, ids)
    resolved = store.resolve({item.record.fingerprint for item in tallied})
    latest = {resolved[item.record.fingerprint]: item for item in tallied}
    patterns, rules = keeper.archive.patterns.get(project, latest), store.rules(latest)
    files = [str(Path(f.path, t.path)) for f in keeper.folders(project) for t in f.targets]
    threshold = store.settings().min_count
    return [
        {
            "pattern": id,
            "type": item.record.type,
            "title": item.record.title,
            "fate": _describe(item, patterns[id], rules.get(id), threshold, files),
        }
        for id, item in latest.items()
        if id in patterns
    ]


def _describe(
    item: CountedRecord, pattern: Pattern, rule: Rule | None, threshold: int, files: list[str]
) -> str:
    if rule and rule.status == "active":
        is_written, why = rule.in_file and not rule.unwritten, rule.unwritten or rule.left_out
        where = f"written to {', '.join(files)}" if is_written else "served by `thrice guard`"
        return f"rule {where}{why and f' ({why})'}: {rule.text}"
    if rule:
        return f"rule {rule.id} is {rule.status}: {rule.why}"
    if pattern.reason != "below_threshold":
        return f"no rule ({pattern.reason}): {pattern.why}"
    if pattern.idle:
        return f"seen in {pattern.count} run{'s' * (pattern.count != 1)}; {pattern.why}"
    progress = f"{pattern.count} of {threshold}"
    return progress if item.new_run else f"same episode, so still {progress}"
