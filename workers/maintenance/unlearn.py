"""Making a project's patterns and rules what they would be had one episode never run."""

import time

from msgspec.structs import replace

from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.findings import ObservedAttempt, SuccessfulCommand
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import LEARNER_VERSION, Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.eligibility import evaluate
from thrice.pipeline.rules.promotion import new_rule
from thrice.pipeline.stores.redis import denials, proposals
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.workers.context import Keeper

REPLAYED_EPISODES = 50
"""How many of a variant's newest episodes are replayed for its fixes: more than it keeps."""


def unlearn(keeper: Keeper, project: str, episode: str, touched: set[str]) -> None:
    """Take an episode out of the patterns and rules. The pipeline must be paused.

    `touched` has the fingerprints of the episode's records.
    """
    with keeper.transaction(project) as transaction:
        learner = transaction.learner
        replay = MemoryProject(learner.settings)
        for event in keeper.archive.episodes.events(project, episode):
            learner.forget(
                each for each in replay.observe(event) if isinstance(each, SuccessfulCommand)
            )
        transaction.drop_episode_state(episode)
        denials.forget(transaction.store, episode)
        proposals.drop_waiting(transaction.store)  # their words may quote the episode
    for id in sorted(set(keeper.project(project).resolve(touched).values())):
        with keeper.editing(project, id) as transaction:
            for pattern in transaction.store.patterns([id]).values():
                _rebuild(keeper, transaction, pattern, episode, touched)


def unquote(keeper: Keeper, project: str, episode: str) -> None:
    """Take the episode's words out of the suggestions, once its turns are gone."""
    with keeper.transaction(project) as transaction:
        learner = transaction.learner
        for pattern in transaction.store.patterns(learner.rules).values():
            if (left := [q for q in pattern.quotes if q.episode != episode]) == pattern.quotes:
                continue
            rule = learner.rules[pattern.id]
            is_only_source = not left and rule.dismissed and not rule.edited
            if (rule.is_decided and not is_only_source) or (
                left and pattern.origin == "reflection"
            ):
                learner.update(replace(pattern, quotes=left, runs=pattern.runs - 1))
            else:
                learner.remove(pattern)
        transaction.due.add("listen")


def _rebuild(
    keeper: Keeper, transaction: ProjectTransaction, old: Pattern, episode: str, touched: set[str]
) -> None:
    """Replace a pattern, and its rule, by what its records outside the episode give."""
    learner, variants, runs, is_partial = transaction.learner, [], set(), False
    for variant in old.variants:
        found = keeper.archive.records.of(old.project, [variant.fingerprint])
        left = [record for record in found if record.episode != episode]
        runs |= {record.run for record in left}
        lost = max(0, variant.occurrences - len(found))  # to retention, or with a disk
        is_partial |= bool(lost)
        if variant.fingerprint not in touched:
            variants += [variant] * bool(left or lost)
        elif left or lost:
            variants.append(_recounted(keeper, variant, left or [_bare(variant.first)]))
            variants[-1].occurrences = len(left) + lost
    rule = learner.rules.get(old.id)
    learner.remove(old)
    if not variants:
        return
    # A pattern is named for its first variant, which may be the one that went. Its words may
    # quote the episode, so none is kept.
    variants[0].joined = ""
    pattern = replace(old, id=variants[0].fingerprint, variants=variants, version=LEARNER_VERSION)
    pattern.text = pattern.worded = pattern.worded_from = ""
    learner.set_variants(pattern)
    learner.set_runs(pattern, runs)
    if is_partial:
        pattern.runs = max(pattern.runs, old.runs - 1)
    evaluate(pattern, learner.baseline, learner.settings)
    if rule and (
        rule.is_decided or pattern.accepted or pattern.count >= learner.settings.min_count
    ):
        learner.set_rule(_reworded(rule, pattern))
    learner.update(pattern)


def _bare(record: Record) -> Record:
    """A record without its own details, to stand for a variant whose other records are lost."""
    shared = record.template or record.command or record.type
    own = dict.fromkeys(("event", "situation", "lesson", "action", "words", "goal", "loader"), "")
    return replace(record, **own, episode=None, run=record.id, title=shared, cause=shared)


def _recounted(keeper: Keeper, old: Variant, records: list[Record]) -> Variant:
    """Learn a variant again from its remaining records and the recoveries in their episodes."""
    project = records[0].project
    replay = MemoryProject(keeper.project(project).settings())
    replay.learn([*records])
    episodes = list(dict.fromkeys(record.episode for record in records if record.episode))
    for episode in episodes[-REPLAYED_EPISODES:]:
        findings = (
            f for e in keeper.archive.episodes.events(project, episode) for f in replay.observe(e)
        )
        replay.learn([each for each in findings if isinstance(each, ObservedAttempt)])
    [variant] = replay.by_id[old.fingerprint].variants
    variant.joined = old.joined
    return variant


def _reworded(rule: Rule, pattern: Pattern) -> Rule:
    """The rule worded afresh, as earlier wordings may quote the episode. A person's edit stays."""
    fresh = new_rule(pattern, time.time())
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
