"""Layers 1 and 2, a page at a time."""

from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta

from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up

PAGE = 5000

Count = Annotated[int, Meta(ge=0, le=2**62)]
Limit = Annotated[int, Meta(ge=0, le=PAGE)]
Words = Annotated[str, Meta(max_length=200)]


def records(keeper: Keeper, project: str, after: Count = 0, limit: Limit = PAGE) -> dict[str, Any]:
    """In order of arrival. `next` is the `after` of the next page, or None."""
    catch_up(keeper, project)
    found = keeper.archive.records.after(project, after, limit)
    ids = keeper.project(project).resolve({item.record.fingerprint for item in found.values()})
    items = [record_view(item.record, ids[item.record.fingerprint]) for item in found.values()]
    return {"items": items, "next": max(found) if found and len(found) == limit else None}


def patterns(keeper: Keeper, project: str, after: Count = 0, limit: Limit = PAGE) -> dict[str, Any]:
    """Most frequent first."""
    catch_up(keeper, project)
    items = [pattern_view(p) for p in keeper.archive.patterns.page(project, after, limit)]
    return {"items": items, "next": after + limit if items and len(items) == limit else None}


def search(
    keeper: Keeper,
    project: str,
    words: Words = "",
    type: str = "",
    reason: str = "",
    limit: Limit = PAGE,
    after: tuple[Count, str] | None = None,
) -> dict[str, Any]:
    """The same, of one type, one reason, or with all of the words."""
    catch_up(keeper, project)
    found = keeper.archive.browse.patterns(project, limit, after, reason, words, type)
    cursor = (found[-1].count, found[-1].id) if found and len(found) == limit else None
    return {"items": [pattern_view(pattern) for pattern in found], "next": cursor}


def totals(keeper: Keeper, project: str) -> dict[str, int]:
    catch_up(keeper, project)
    rules = keeper.project(project).rules().values()
    return {
        "episodes": keeper.archive.episodes.count(project),
        "records": keeper.archive.records.count(project),
        "patterns": keeper.archive.patterns.count(project),
        "rules": sum(rule.status == "active" for rule in rules),
    }


def record_view(record: Record, pattern: str) -> dict[str, Any]:
    names = ("id", "event", "project", "episode", "type", "title", "situation", "cause", "lesson")
    view = {name: getattr(record, name) for name in names}
    return view | {"time": iso(record.time), "pattern": pattern}


def pattern_view(pattern: Pattern) -> dict[str, Any]:
    names = ("id", "project", "type", "count", "occurrences", "reason", "why", "text")
    return {name: getattr(pattern, name) for name in names} | {
        "servable": pattern.servable,
        "title": pattern.first.title,
        "cause": pattern.first.cause,
        "lasting": any(v.first.lasting and v.first.source == "user" for v in pattern.variants),
        "first_seen": iso(pattern.first_seen),
        "last_seen": iso(pattern.last_seen),
    }


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
