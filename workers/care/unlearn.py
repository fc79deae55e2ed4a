"""Making a project's patterns and rules what they would be had one episode never run."""

import time
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.pipeline.grouping.counting import begin, tally
from thrice.pipeline.model.findings import Finding, Sample, Sequel
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.observer import Episode, observe
from thrice.pipeline.rules.eligibility import weigh
from thrice.pipeline.rules.promotion import draft
from thrice.pipeline.stores.transaction import ProjectTransaction
from thrice.workers.context import Keeper

REPLAYED_EPISODES = 200
"""A variant's fix is sought again in this many of the episodes that are left, the newest."""


def unlearn(keeper: Keeper, project: str, episode: str, touched: set[str]) -> None:
    """`touched` has the fingerprints of the episode's records. The pipeline must be paused."""
    for id in sorted(set(keeper.project(project).resolve(touched).values())):
        with keeper.editing(project, id) as transaction:
            for pattern in transaction.store.patterns([id]).values():
                _rebuild(keeper, transaction, pattern, episode, touched)
    with keeper.transaction(project) as transaction:
        _forget_habits(transaction, list(_findings(keeper, project, episode)))
        for generation in transaction.keys.episodes:
            transaction.writes.hdel(generation, episode)


def _rebuild(
    keeper: Keeper, transaction: ProjectTransaction, old: Pattern, episode: str, touched: set[str]
) -> None:
    variants, runs = [], set()
    for variant in old.variants:
        found = keeper.archive.records.of(old.project, [variant.fingerprint])
        if left := [record for record in found if record.episode != episode]:
            runs |= {record.run for record in left}
            is_touched = variant.fingerprint in touched
            variants.append(_relearned(keeper, variant, left) if is_touched else variant)
    rule = transaction.rules.get(old.id)
    transaction.remove(old.id)
    transaction.writes.hdel(
        transaction.keys.merged, *(variant.fingerprint for variant in old.variants)
    )
    if not variants:
        return
    # A pattern is named for its first variant, which may be the one that went.
    variants[0].joined = ""
    pattern = replace(old, id=variants[0].fingerprint, variants=variants, worded="", worded_from="")
    for variant in variants[1:]:
        transaction.writes.hset(transaction.keys.merged, variant.fingerprint, pattern.id)
    transaction.set_runs(pattern, runs)
    pattern.count = (
        pattern.occurrences if transaction.settings.count_every_occurrence else pattern.runs
    )
    weigh(pattern, transaction.background, transaction.settings)
    if rule and _stands(rule, pattern, transaction.settings.min_count):
        transaction.save_rule(_reworded(rule, pattern))
    transaction.save(pattern)


def _relearned(keeper: Keeper, old: Variant, records: list[Record]) -> Variant:
    """Evidence does not say which episode gave it, so all of it is gathered again."""
    pattern = begin(records[0])
    for record in records:
        tally(pattern, record, new_run=False)
    [variant] = pattern.variants
    variant.joined = old.joined
    episodes = list(dict.fromkeys(record.episode for record in records if record.episode))
    for episode in episodes[-REPLAYED_EPISODES:]:
        for finding in _findings(keeper, pattern.project, episode):
            if isinstance(finding, Sequel) and finding.fingerprint == variant.fingerprint:
                variant.evidence.note(finding)
    return variant


def _findings(keeper: Keeper, project: str, episode: str) -> Iterator[Finding]:
    state, tables = Episode(), keeper.project(project).settings().detect
    for event in keeper.archive.episodes.events(project, episode):
        yield from observe(state, event, tables)


def _stands(rule: Rule, pattern: Pattern, threshold: int) -> bool:
    decided = rule.edited or rule.approved or rule.pinned or rule.dismissed or pattern.accepted
    return decided or pattern.count >= threshold


def _reworded(rule: Rule, pattern: Pattern) -> Rule:
    """Only a person's own words stay. Earlier wordings may quote the episode."""
    fresh = draft(pattern, time.time())
    text = rule.text if rule.edited else fresh.text
    return replace(
        rule,
        pattern=pattern.id,
        title=fresh.title,
        cause=fresh.cause,
        text=text,
        count=pattern.count,
        approved=rule.approved and text == rule.text,
        history=[
            act if act.text == text else replace(act, text="", why="") for act in rule.history
        ],
    )


def _forget_habits(transaction: ProjectTransaction, findings: list[Finding]) -> None:
    habits = transaction.background.habits
    for sample in findings:
        if isinstance(sample, Sample) and (habit := habits.get(sample.command)):
            habit.runs -= 1
            if habit.runs <= 0:
                del habits[sample.command]
    transaction.save_background()
