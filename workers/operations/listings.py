"""Listing records and patterns a page at a time, and the views of them that others share."""

from datetime import UTC, datetime
from typing import Annotated, TypedDict

from msgspec import Meta

from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules import pattern_state
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.results import (
    Page,
    PatternView,
    QuoteView,
    RecordView,
    RuleSummary,
    VariantView,
)

PAGE = 5000

Count = Annotated[int, Meta(ge=0, le=2**62)]
Limit = Annotated[int, Meta(ge=0, le=PAGE)]
Words = Annotated[str, Meta(max_length=200)]


class Totals(TypedDict):
    episodes: int
    records: int
    patterns: int
    rules: int


def records(
    keeper: Keeper, project: str, after: Count = 0, limit: Limit = PAGE
) -> Page[RecordView, int]:
    """In order of arrival."""
    catch_up(keeper, project)
    found = keeper.archive.records.after(project, after, limit)
    ids = keeper.project(project).resolve({item.record.fingerprint for item in found.values()})
    items = [record_view(item.record, ids[item.record.fingerprint]) for item in found.values()]
    return {"items": items, "next": max(found) if found and len(found) == limit else None}


def patterns(
    keeper: Keeper, project: str, after: Count = 0, limit: Limit = PAGE
) -> Page[PatternView, int]:
    """Most frequent first."""
    catch_up(keeper, project)
    items = pattern_views(
        keeper.project(project), keeper.archive.patterns.page(project, after, limit)
    )
    return {"items": items, "next": after + limit if items and len(items) == limit else None}


def totals(keeper: Keeper, project: str) -> Totals:
    catch_up(keeper, project)
    rules = keeper.project(project).rules().values()
    return {
        "episodes": keeper.archive.episodes.count(project),
        "records": keeper.archive.records.count(project),
        "patterns": keeper.archive.patterns.count(project),
        "rules": sum(rule.status == "active" for rule in rules),
    }


def record_view(record: Record, pattern: str) -> RecordView:
    return {
        "id": record.id,
        "event": record.event,
        "project": record.project,
        "episode": record.episode,
        "type": record.type,
        "title": record.title,
        "situation": record.situation,
        "cause": record.cause,
        "lesson": record.lesson,
        "time": iso(record.time),
        "pattern": pattern,
    }


def pattern_views(store: ProjectStore, patterns: list[Pattern]) -> list[PatternView]:
    rules = store.rules(pattern.id for pattern in patterns)
    return [pattern_view(pattern, rules.get(pattern.id)) for pattern in patterns]


def pattern_view(pattern: Pattern, rule: Rule | None = None) -> PatternView:
    state = pattern_state.state(pattern, rule)
    return {
        "id": pattern.id,
        "project": pattern.project,
        "type": pattern.type,
        "count": pattern.count,
        "occurrences": pattern.occurrences,
        "text": pattern.text,
        "state": state,
        # A suggested correction keeps the reason why it has no rule of its own.
        "reason": pattern.reason if rule and rule.suggested else None if state == "rule" else state,
        "why": pattern_state.why(pattern, rule),
        "rule": _rule_summary(rule) if rule else None,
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


def variant_view(variant: Variant) -> VariantView:
    return {
        "id": variant.fingerprint,
        "title": variant.first.title,
        "cause": variant.first.cause,
        "occurrences": variant.occurrences,
        "first_seen": iso(variant.first_seen),
        "last_seen": iso(variant.last_seen),
        "joined": variant.joined or None,
    }


def latest_records(keeper: Keeper, pattern: Pattern, limit: int) -> list[RecordView]:
    """Oldest first."""
    found = keeper.archive.records.latest(pattern.project, pattern.fingerprints, limit)
    return [record_view(record, pattern.id) for record in reversed(found.values())]


def quote_views(pattern: Pattern) -> list[QuoteView]:
    return [
        {"event": each.event, "episode": each.episode, "time": iso(each.time), "text": each.text}
        for each in pattern.quotes
    ]


def _rule_summary(rule: Rule) -> RuleSummary:
    return {
        "id": rule.id,
        "status": rule.status,
        "why": rule.why,
        "text": rule.text,
        "version": rule.version,
        "in_file": rule.in_file,
        "not_written": pattern_state.not_written(rule),
    }


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")
