"""Listing rules, and showing the evidence behind each."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypedDict

from msgspec import structs

from thrice.pipeline.fixes.miners.working_folder import as_commands
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.requests.suggestions import evidence_weight
from thrice.pipeline.rules.effect.verdict import Effect
from thrice.pipeline.rules.eligibility import assess
from thrice.pipeline.rules.explanation import Explanation, explained
from thrice.pipeline.rules.obsolescence import job_that_works_again
from thrice.pipeline.rules.pattern_state import not_written
from thrice.pipeline.rules.promotion import conflicting_rules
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
from thrice.workers.operations.results import (
    ChangedRule,
    PatternView,
    QuoteView,
    RecordView,
    RuleView,
    VariantView,
)
from thrice.workers.operations.rule_files import await_writing

SHOWN_RECORDS = 5
SHOWN_DENIALS = 10
_SHORTEST_ID = 4


class FixView(TypedDict):
    quotes: list[str]
    runs: int
    tried: int


class ReplacedRule(TypedDict):
    id: str
    text: str


class DenialView(TypedDict):
    time: str
    rule: str
    command: str
    episode: str | None


class HistoryEntry(TypedDict):
    time: str
    action: str
    by: str
    text: str
    why: str


class RuleDetail(RuleView, Explanation):
    evidence: PatternView
    variants: list[VariantView]
    fix: FixView | None
    replaces: list[ReplacedRule]
    quotes: list[QuoteView]
    records: list[RecordView]
    denials: list[DenialView]
    history: list[HistoryEntry]


def rules(context: Context, project: str) -> list[RuleView]:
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


def show(keeper: Keeper, project: str, rule: str) -> RuleDetail:
    """A rule with its pattern, the fix that runs showed, its latest records and its audit trail."""
    catch_up(keeper, project)
    store = keeper.project(project)
    found = find(store, every := store.rules(), rule)
    pattern, baseline = store.patterns([found.pattern])[found.pattern], store.baseline()
    fix = assess(pattern, baseline).fix
    effect = known_effects(keeper, project).get(found.id)
    return {
        **rule_view(found, flags(store, [found]).get(found.id), effect),
        "evidence": pattern_view(pattern, found),
        "variants": [variant_view(each) | {"joined": each.joined} for each in pattern.variants],
        "fix": {"quotes": as_commands(fix), "runs": fix.worked, "tried": fix.tried}
        if fix
        else None,
        **explained(pattern, baseline),
        "replaces": [{"id": each.id, "text": each.text} for each in replaced_by(found, every)],
        "quotes": quote_views(pattern),
        "records": latest_records(keeper, pattern, SHOWN_RECORDS),
        "denials": denied(keeper, project, found.id)[:SHOWN_DENIALS],
        "history": [
            {
                "time": iso(act.time),
                "action": act.action,
                "by": act.by,
                "text": act.text,
                "why": act.why,
            }
            for act in found.history
        ],
    }


def denied(context: Context, project: str, rule: str = "") -> list[DenialView]:
    """The latest calls that hooks denied, under one rule or any."""
    store = context.project(project)
    found = denials.latest(store)
    if rule:
        named = find(store, store.rules(), rule)
        found = [each for each in found if each.rule in (named.id, *named.absorbed)]
    return [
        {
            "time": iso(each.time),
            "rule": each.rule,
            "command": each.command,
            "episode": each.episode,
        }
        for each in found
    ]


def rule_view(rule: Rule, flag: str | None = None, effect: Effect | None = None) -> RuleView:
    is_active = rule.status == "active"
    return {
        "id": rule.id,
        "pattern": rule.pattern,
        "project": rule.project,
        "type": rule.type,
        "text": rule.text,
        "count": rule.count,
        "status": rule.status,
        "why": rule.why,
        "in_file": rule.in_file,
        "left_out": rule.left_out,
        "edited": rule.edited,
        "pinned": rule.pinned,
        "proposed": rule.proposed,
        "version": rule.version,
        "enforced": rule.enforced if is_active else "",
        "requires": rule.requires if is_active else "",
        "not_written": not_written(rule),
        "promoted": iso(rule.promoted),
        "suggested": rule.suggested,
        "flag": flag,
        "effect": effect,
    }


def result_after_write(context: Context, project: str, rule: Rule, changed: bool) -> ChangedRule:
    """Wait for the rule files to be written, and return the rule as it then is."""
    obstacle, store = await_writing(context, project), context.project(project)
    rule = store.rules([rule.pattern]).get(rule.pattern, rule)
    view: ChangedRule = {**rule_view(rule, flags(store, [rule]).get(rule.id)), "changed": changed}
    concerns_files = rule.status == "active" or rule.in_file
    return view | {"not_written": obstacle} if obstacle and concerns_files else view


def flags(store: ProjectStore, rules: Iterable[Rule]) -> dict[str, str]:
    """A note, by rule id, for each of the active rules that may be obsolete."""
    active = {rule.pattern: rule.id for rule in rules if rule.status == "active"}
    patterns, baseline = store.patterns(active), store.baseline()
    return {
        active[id]: f"may be obsolete: `{command}` now succeeds"
        for id, pattern in patterns.items()
        if (command := job_that_works_again(pattern, baseline))
    }


def replaced_by(rule: Rule, rules: Mapping[str, Rule]) -> list[Rule]:
    """The active rules that approving it would retire."""
    if rule.status != "held" and not rule.proposed:
        return []
    return conflicting_rules(
        structs.replace(rule, text=rule.proposed or rule.text), list(rules.values())
    )


def replacement_warning(rivals: list[Rule]) -> str:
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
        raise InvalidRequest(
            f"project {store.name} has no rule {shown!r}; `thrice rules` lists the ids"
        )
    if len(matches) > 1:
        raise InvalidRequest(f"{name} could be rule {' or '.join(rule.id for rule in matches[:5])}")
    return matches[0]


def _in_order(rules: Collection[Rule], patterns: Mapping[str, Pattern]) -> list[Rule]:
    """Oldest first, except that held rules are sorted among themselves: best, then latest."""

    def rank(rule: Rule) -> tuple[int, int, float]:
        if not (pattern := patterns.get(rule.pattern)):
            return rule.count, 0, 0
        return rule.count, evidence_weight(pattern), pattern.last_seen

    held = iter(sorted((rule for rule in rules if rule.status == "held"), key=rank, reverse=True))
    return [next(held) if rule.status == "held" else rule for rule in rules]
