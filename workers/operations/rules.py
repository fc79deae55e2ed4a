"""Layer 3: listing rules, and the evidence behind each."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec import structs

from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.errors import Refused
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.requests.suggestions import witnesses
from thrice.pipeline.rules.eligibility import assess
from thrice.pipeline.rules.explanation import explained
from thrice.pipeline.rules.obsolescence import recovered
from thrice.pipeline.stores.project import ProjectStore
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.effects import known_effects
from thrice.workers.operations.listings import iso, pattern_view, record_view

SHOWN_RECORDS = 5
_SHORTEST_ID = 4
_SHOWN = ("id", "pattern", "project", "type", "text", "count", "status", "why", "in_file")
_DECIDED = ("left_out", "edited", "pinned", "enforced", "requires")


def rules(context: Context, project: str) -> list[dict[str, Any]]:
    store = context.project(project)
    found = store.rules()
    patterns = store.patterns(id for id, rule in found.items() if rule.status != "retired")
    active = {id: each for id, each in patterns.items() if found[id].status == "active"}
    baseline, effects = store.baseline(), known_effects(context, project) if active else {}
    return [
        rule_view(rule, _flag(active.get(rule.pattern), baseline), effects.get(rule.id))
        for rule in _in_order(found.values(), patterns)
    ]


def show(keeper: Keeper, project: str, rule: str) -> dict[str, Any]:
    """A rule with its pattern, the fix that runs showed, its newest records and its audit trail."""
    catch_up(keeper, project)
    store = keeper.project(project)
    found = find(store, store.rules(), rule)
    pattern, baseline = store.patterns([found.pattern])[found.pattern], store.baseline()
    fix = assess(pattern, baseline).fix
    fingerprints = [variant.fingerprint for variant in pattern.variants]
    records = keeper.archive.records.of(project, fingerprints, SHOWN_RECORDS)
    effect = known_effects(keeper, project).get(found.id)
    return rule_view(found, _flag(pattern, baseline), effect) | {
        "evidence": pattern_view(pattern),
        "variants": [
            {"cause": each.first.cause, "occurrences": each.occurrences, "joined": each.joined}
            for each in pattern.variants
        ],
        "fix": fix and {"quotes": fix.quotes, "runs": fix.worked, "tried": fix.tried},
        **explained(pattern, baseline),
        "quotes": [structs.asdict(each) | {"time": iso(each.time)} for each in pattern.quotes],
        "records": [record_view(record, pattern.id) for record in records],
        "history": [structs.asdict(act) | {"time": iso(act.time)} for act in found.history],
    }


def rule_view(rule: Rule, flag: str | None = None, effect: object = None) -> dict[str, Any]:
    view = {name: getattr(rule, name) for name in _SHOWN + _DECIDED}
    return view | {
        "promoted": iso(rule.promoted),
        "suggested": rule.suggested,
        "flag": flag,
        "effect": effect,
    }


def find(store: ProjectStore, rules: Mapping[str, Rule], name: str) -> Rule:
    """By its id or its pattern's, or the start of either. Ids from before a merge still work."""
    name = store.resolve([name])[name]
    matches = [rule for rule in rules.values() if rule.id == name] or [
        rule
        for rule in rules.values()
        if any(id.startswith(name) for id in (rule.id, rule.pattern, *rule.absorbed))
    ]
    if not matches or len(name) < _SHORTEST_ID:
        shown = clean_text(name, 60)
        raise Refused(f"project {store.name} has no rule {shown!r}; `thrice rules` lists the ids")
    if len(matches) > 1:
        raise Refused(f"{name} could be rule {' or '.join(rule.id for rule in matches[:5])}")
    return matches[0]


def _in_order(rules: Collection[Rule], patterns: Mapping[str, Pattern]) -> list[Rule]:
    """Oldest first, but held rules take their places best first, and of equals the latest."""

    def rank(rule: Rule) -> tuple[int, int, float]:
        if not (pattern := patterns.get(rule.pattern)):
            return rule.count, 0, 0
        return rule.count, witnesses(pattern), pattern.last_seen

    held = iter(sorted((rule for rule in rules if rule.status == "held"), key=rank, reverse=True))
    return [next(held) if rule.status == "held" else rule for rule in rules]


def _flag(pattern: Pattern | None, baseline: Baseline) -> str | None:
    command = pattern and recovered(pattern, baseline)
    return f"may be obsolete: `{command}` now succeeds" if command else None
