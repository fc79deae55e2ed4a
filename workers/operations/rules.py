"""Layer 3: listing rules, and the evidence behind each."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec import structs

from thrice.pipeline.model.errors import Refused
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.requests.suggestions import witnesses
from thrice.pipeline.rules.eligibility import assess
from thrice.pipeline.rules.explanation import explained
from thrice.pipeline.rules.obsolescence import recovered
from thrice.pipeline.rules.pattern_state import not_written
from thrice.pipeline.rules.promotion import rivals
from thrice.pipeline.stores.redis import denials
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.events import clean_text
from thrice.workers.context import Context, Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.effects import known_effects
from thrice.workers.operations.listings import (
    iso,
    latest_records,
    pattern_view,
    quote_views,
    variant_view,
)
from thrice.workers.operations.rule_files import await_writing

SHOWN_RECORDS = 5
SHOWN_DENIALS = 10
_SHORTEST_ID = 4
_SHOWN = ("id", "pattern", "project", "type", "text", "count", "status", "why", "in_file")
_DECIDED = ("left_out", "edited", "pinned", "proposed", "version")


def rules(context: Context, project: str) -> list[dict[str, Any]]:
    store = context.project(project)
    found = store.rules()
    held = store.patterns(id for id, rule in found.items() if rule.status == "held")
    is_any_active = any(rule.status == "active" for rule in found.values())
    effects = known_effects(context, project) if is_any_active else {}
    flagged = flags(store, found.values())
    return [
        rule_view(rule, flagged.get(rule.id), effects.get(rule.id))
        for rule in _in_order(found.values(), held)
    ]


def show(keeper: Keeper, project: str, rule: str) -> dict[str, Any]:
    """A rule with its pattern, the fix that runs showed, its latest records and its audit trail."""
    catch_up(keeper, project)
    store = keeper.project(project)
    found = find(store, every := store.rules(), rule)
    pattern, baseline = store.patterns([found.pattern])[found.pattern], store.baseline()
    fix = assess(pattern, baseline).fix
    effect = known_effects(keeper, project).get(found.id)
    return rule_view(found, flags(store, [found]).get(found.id), effect) | {
        "evidence": pattern_view(pattern, found),
        "variants": [variant_view(each) | {"joined": each.joined} for each in pattern.variants],
        "fix": fix and {"quotes": fix.quotes, "runs": fix.worked, "tried": fix.tried},
        **explained(pattern, baseline),
        "replaces": [{"id": each.id, "text": each.text} for each in replaced_by(found, every)],
        "quotes": quote_views(pattern),
        "records": latest_records(keeper, pattern, SHOWN_RECORDS),
        "denials": denied(keeper, project, found.id)[:SHOWN_DENIALS],
        "history": [structs.asdict(act) | {"time": iso(act.time)} for act in found.history],
    }


def denied(context: Context, project: str, rule: str = "") -> list[dict[str, Any]]:
    """The latest calls that hooks denied, under one rule or any."""
    store = context.project(project)
    found = denials.latest(store)
    if rule:
        named = find(store, store.rules(), rule)
        found = [each for each in found if each.rule in (named.id, *named.absorbed)]
    return [structs.asdict(each) | {"time": iso(each.time)} for each in found]


def rule_view(rule: Rule, flag: str | None = None, effect: object = None) -> dict[str, Any]:
    view = {name: getattr(rule, name) for name in _SHOWN + _DECIDED}
    is_active = rule.status == "active"
    return view | {
        "enforced": rule.enforced if is_active else "",
        "requires": rule.requires if is_active else "",
        "not_written": not_written(rule),
        "promoted": iso(rule.promoted),
        "suggested": rule.suggested,
        "flag": flag,
        "effect": effect,
    }


def once_written(context: Context, project: str, rule: Rule, changed: bool) -> dict[str, Any]:
    """The answer to a change: the rule as it is when the files have followed, or could not."""
    obstacle, store = await_writing(context, project), context.project(project)
    rule = store.rules([rule.pattern]).get(rule.pattern, rule)
    view = rule_view(rule, flags(store, [rule]).get(rule.id)) | {"changed": changed}
    concerns_files = rule.status == "active" or rule.in_file
    return view | {"not_written": obstacle} if obstacle and concerns_files else view


def flags(store: ProjectStore, rules: Iterable[Rule]) -> dict[str, str]:
    """By rule id, for those of the active rules that may be obsolete."""
    active = {rule.pattern: rule.id for rule in rules if rule.status == "active"}
    patterns, baseline = store.patterns(active), store.baseline()
    return {
        active[id]: f"may be obsolete: `{command}` now succeeds"
        for id, pattern in patterns.items()
        if (command := recovered(pattern, baseline))
    }


def replaced_by(rule: Rule, rules: Mapping[str, Rule]) -> list[Rule]:
    """The active rules that approving it would retire."""
    if rule.status != "held" and not rule.proposed:
        return []
    return rivals(structs.replace(rule, text=rule.proposed or rule.text), list(rules.values()))


def replacing(rivals: list[Rule]) -> str:
    return " ".join(
        f"This retires rule {each.id}, which says the opposite: {each.text}" for each in rivals
    )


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
