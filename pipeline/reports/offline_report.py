"""What a failures folder holds, worked out on the spot for the commands that change nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol

import numpy as np

from thrice.pipeline.detection.failure_events import reported
from thrice.pipeline.files.learnings import Summary, keyed
from thrice.pipeline.grouping.merge import meaning, merge_reason
from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.settings import Settings
from thrice.producers.events import Event

_NEIGHBOURS = 5


class Model(Protocol):
    def embed(self, text: str, /) -> list[float]: ...

    def similarity(self, one: str, other: str, /) -> float: ...


@dataclass
class OfflineReport:
    records: list[Record]
    patterns: list[Pattern]

    def report(self, min_count: int) -> dict[str, Any]:
        """The object that `sync --json` prints."""
        owner = {v.fingerprint: pattern.id for pattern in self.patterns for v in pattern.variants}
        records: dict[str, list[Record]] = {pattern.id: [] for pattern in self.patterns}
        for record in self.records:
            records[owner[record.fingerprint]].append(record)
        summaries = keyed(map(Summary.of, self.patterns))
        return {
            "total_entries": len(self.records),
            "by_type": dict(Counter(record.type for record in self.records)),
            "by_date": dict(sorted(Counter(_day(each.time) for each in self.records).items())),
            "patterns": {
                key: {
                    "count": each.count,
                    "type": each.type,
                    "first_seen": _day(each.first_seen),
                    "last_seen": _day(each.last_seen),
                    "representative_title": each.title,
                    "representative_cause": each.cause,
                    "representative_lesson": each.lesson,
                    "all_titles": [record.title for record in records[each.id]],
                }
                for key, each in summaries.items()
            },
            "repeated_patterns": {
                key: {
                    "count": each.count,
                    "type": each.type,
                    "titles": [record.title for record in records[each.id]],
                    "cause": each.cause,
                    "lesson": each.lesson,
                    "dates": [_day(record.time) for record in records[each.id]],
                }
                for key, each in summaries.items()
                if each.count >= min_count
            },
        }


def offline_report(
    events: Iterable[Event], settings: Settings, model: Model | None
) -> OfflineReport:
    """Count `failure` events as the stack would. With no model, only exact repeats group."""
    unique = {event["id"]: event for event in events}
    records = [record for event in unique.values() for record in reported(event, goal="")]
    project = MemoryProject(settings)
    project.learn([*records])
    if model and len(project.by_id) > 1:
        _group(project, model)
    return OfflineReport(records, _oldest_first(project))


def _oldest_first(project: MemoryProject) -> list[Pattern]:
    return sorted(project.by_id.values(), key=lambda pattern: (pattern.first_seen, pattern.id))


def _group(project: MemoryProject, model: Model) -> None:
    patterns = _oldest_first(project)
    vectors = np.array([model.embed(meaning(pattern)) for pattern in patterns])
    kept: list[int] = []
    for index, pattern in enumerate(patterns):
        cosines = (vectors[:index] @ vectors[index])[kept]
        for place in np.argsort(-cosines)[:_NEIGHBOURS]:
            older = patterns[kept[place]]
            if why := merge_reason(older, pattern, float(cosines[place]), model.similarity):
                with project.learner() as learner:
                    learner.merge(older, pattern, why)
                break
        else:
            kept.append(index)


def _day(seconds: float) -> str:
    return str(date.fromtimestamp(seconds))
