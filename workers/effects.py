"""Measuring each active rule's effect from the archive, on demand."""

import time
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from thrice.pipeline.detection import lookup
from thrice.pipeline.model.record import LEARNER_VERSION
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.effect.timeline import Periods, Slice, slices
from thrice.pipeline.rules.effect.verdict import Effect, judge
from thrice.pipeline.stores.redis import served
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.workers.context import Keeper

_FEW_EPISODES = 20_000
_REUSE_FACTOR = 20
"""With more than `_FEW_EPISODES`, a snapshot is reused for this many times as long as it took."""


class Measured(NamedTuple):
    effect: Effect
    periods: Periods

    def plot(self) -> list[Slice]:
        return slices(self.periods)


class _Snapshot(NamedTuple):
    expires: float
    rules: dict[tuple[str, float], tuple[Periods, int]]
    """By id and time of promotion: the episodes, and how many repeats had no episode."""


_snapshots: dict[tuple[Keeper, str], _Snapshot] = {}


def measure(keeper: Keeper, project: str) -> dict[str, Effect]:
    return {id: effect for id, (effect, _) in measure_with_plots(keeper, project).items()}


def measure_with_plots(keeper: Keeper, project: str) -> dict[str, Measured]:
    store = keeper.project(project)
    with keeper.lock(f"effects:{project}"):
        snapshot = _snapshots.get((keeper, project))
        if not snapshot or time.monotonic() > snapshot.expires:
            snapshot = _read(keeper, store)
    rules = [rule for rule in store.rules().values() if rule.status == "active"]
    servings = served.counts(store, rules)
    outdated = _with_outdated_fingerprints(store, rules) if store.why_relearn() else set()
    measured = {}
    for rule in rules:
        if found := snapshot.rules.get((rule.id, rule.promoted)):
            periods, without_episode = found
            effect = judge(
                periods, servings[rule.id], rule.in_file or rule.written, without_episode
            )
            if rule.pattern in outdated:
                summary = "Its repeats may be counted elsewhere until `thrice relearn` has run."
                effect = replace(effect, verdict="too early", summary=summary, prevented=0)
            measured[rule.id] = Measured(effect, periods)
    return measured


def _with_outdated_fingerprints(store: ProjectStore, rules: list[Rule]) -> set[str]:
    """The patterns whose errors now get another fingerprint, so that repeats would be missed."""
    overrides = store.settings().detect
    return {
        id
        for id, pattern in store.patterns(rule.pattern for rule in rules).items()
        if (first := pattern.first).source == "tool" and pattern.version < LEARNER_VERSION
        if not first.loader
        and first.fingerprint not in lookup.fingerprints(first.cause, first.action, overrides)
    }


def _read(keeper: Keeper, store: ProjectStore) -> _Snapshot:
    project, history = store.name, keeper.archive.history
    started = time.monotonic()
    rules = [rule for rule in store.rules().values() if rule.status == "active"]
    if not rules:
        return _Snapshot(0, {})
    timeline = history.timeline(project, _complete_until(store))
    patterns = store.patterns(rule.pattern for rule in rules)
    found = {}
    for rule in rules:
        variants = patterns[rule.pattern].variants if rule.pattern in patterns else []
        fingerprints = [variant.fingerprint for variant in variants]
        since = partial(history.loose, project, fingerprints)
        found[rule.id, rule.promoted] = (
            timeline.divide(history.hits(project, fingerprints), rule.promoted, rule.pauses),
            since(rule.promoted) - sum(since(start) - since(end) for start, end in rule.pauses),
        )
    cost = time.monotonic() - started
    snapshot = _Snapshot(time.monotonic() + _REUSE_FACTOR * cost, found)
    if len(timeline) > _FEW_EPISODES:
        _snapshots[keeper, project] = snapshot
    else:
        _snapshots.pop((keeper, project), None)
    return snapshot


def _complete_until(store: ProjectStore) -> float:
    """The time up to which every episode's failures are in the archive.

    Events are archived directly, but failures are counted first and so may arrive later.
    """
    now, oldest = time.time(), store.oldest_unarchived_failure()
    return now if oldest is None else min(now, oldest - 1)
