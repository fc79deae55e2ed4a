"""Layers 1 and 2, a page at a time."""

from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, structs

from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules import pattern_state
from thrice.pipeline.stores.redis.project import ProjectStore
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
    items = pattern_views(
        keeper.project(project), keeper.archive.patterns.page(project, after, limit)
    )
    return {"items": items, "next": after + limit if items and len(items) == limit else None}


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


def pattern_views(store: ProjectStore, patterns: list[Pattern]) -> list[dict[str, Any]]:
    rules = store.rules(pattern.id for pattern in patterns)
    return [pattern_view(pattern, rules.get(pattern.id)) for pattern in patterns]


def pattern_view(pattern: Pattern, rule: Rule | None = None) -> dict[str, Any]:
    names = ("id", "project", "type", "count", "occurrences", "text")
    state = pattern_state.state(pattern, rule)
    return {name: getattr(pattern, name) for name in names} | {
        "state": state,
        # A correction that is only suggested has yet to earn its rule.
        "reason": pattern.reason if rule and rule.suggested else None if state == "rule" else state,
        "why": pattern_state.why(pattern, rule),
        "rule": rule and _rule_in_brief(rule),
        "nearing": pattern.is_nearing and state == "below_threshold",
        "needs_words": not rule and pattern_state.needs_words(pattern),
        "wordings": len(pattern.variants),
        "servable": rule.status == "active" if rule else pattern.servable,
        "title": pattern.first.title,
        "cause": pattern.first.cause,
        "lasting": any(v.first.lasting and v.first.source == "user" for v in pattern.variants),
        "first_seen": iso(pattern.first_seen),
        "last_seen": iso(pattern.last_seen),
    }


def variant_view(variant: Variant) -> dict[str, Any]:
    return {
        "id": variant.fingerprint,
        "title": variant.first.title,
        "cause": variant.first.cause,
        "occurrences": variant.occurrences,
        "first_seen": iso(variant.first_seen),
        "last_seen": iso(variant.last_seen),
        "joined": variant.joined or None,
    }


def latest_records(keeper: Keeper, pattern: Pattern, limit: int) -> list[dict[str, Any]]:
    """Oldest first."""
    found = keeper.archive.records.latest(pattern.project, pattern.fingerprints, limit)
    return [record_view(record, pattern.id) for record in reversed(found.values())]


def quote_views(pattern: Pattern) -> list[dict[str, Any]]:
    return [structs.asdict(each) | {"time": iso(each.time)} for each in pattern.quotes]


def _rule_in_brief(rule: Rule) -> dict[str, Any]:
    names = ("id", "status", "why", "text", "version", "in_file")
    return {name: getattr(rule, name) for name in names} | {
        "not_written": pattern_state.not_written(rule)
    }


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
