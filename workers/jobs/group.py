"""Embed changed patterns, merge those that have one cause, and keep `thrice_guardrails` current."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import structlog

from thrice.pipeline.grouping.merge import (
    blocking_keys,
    may_merge,
    meanings,
    merge_partition,
    merge_reason,
)
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.stores.vectors import Collection, Point
from thrice.workers.context import Keeper
from thrice.workers.jobs.offer import guardrails, offer

ROUND = 200
PART = 25
EMBEDDERS = 2
NEIGHBOURS = 6
NEAR = 0.4
"""Below this cosine, a pattern is considered only if it shares an exact key."""

log = structlog.get_logger()


def causes(keeper: Keeper) -> Collection:
    """A point for each wording of each pattern, so that a new one may be near any of them."""
    keywords = ("pattern", "family", "kin")
    collection = Collection("thrice_causes", {"text": keeper.embedder.size}, keywords)
    return keeper.prepare(collection, "group", keeper.archive.patterns.unindex)


def group(keeper: Keeper, project: str) -> bool:
    collection, _ = causes(keeper), guardrails(keeper)
    changes = keeper.archive.patterns.unindexed(project, ROUND)
    patterns = {id: pattern for id, _, pattern in changes}
    states = {id: _state(p) for id, p in patterns.items() if p and may_merge(p)}
    indexed = keeper.vectors.get(collection, project, list(patterns))
    outdated = [id for id, point in indexed.items() if point.payload["state"] != states.get(id)]
    if outdated:
        keeper.vectors.delete(collection, project, {"pattern": outdated})
    # Most changes move only a count, and need nothing here.
    unindexed = states.keys() - (indexed.keys() - outdated)
    # The model releases the interpreter, so it works ahead on other cores.
    with ThreadPoolExecutor(EMBEDDERS) as ahead:
        due = [(id, pattern) for id, pattern in patterns.items() if pattern and id in unindexed]
        embedded = {id: ahead.submit(_points, keeper, pattern) for id, pattern in due}
        for start in range(0, len(changes), PART):
            part = changes[start : start + PART]
            for id, _, pattern in part:
                if pattern and id in embedded:
                    points = embedded[id].result()
                    _merge_with_kin(keeper, pattern, points[0])
                    # Indexed last, so that a job that was cut short looks for kin again.
                    keeper.vectors.upsert(collection, project, points)
            offer(keeper, project, {id: pattern for id, _, pattern in part})
            keeper.archive.patterns.set_indexed(project, part)
    return len(changes) == ROUND


def _state(pattern: Pattern) -> str:
    """Changes whenever the pattern may have gained or lost kin."""
    confirmed = str(bool(pattern.fix) and pattern.runs > 1)
    return digest(
        merge_partition(pattern), confirmed, *meanings(pattern).values(), *blocking_keys(pattern)
    )


def _points(keeper: Keeper, pattern: Pattern) -> list[Point]:
    payload = {
        "pattern": pattern.id,
        "family": merge_partition(pattern),
        "kin": blocking_keys(pattern),
        "state": _state(pattern),
    }
    return [
        Point(fingerprint, {"text": keeper.embedder.embed(text)}, payload)
        for fingerprint, text in meanings(pattern).items()
    ]


def _merge_with_kin(keeper: Keeper, pattern: Pattern, point: Point) -> None:
    for other, cosine in _candidates(keeper, pattern.project, point):
        if merge_reason(pattern, other, cosine, keeper.embedder.similarity):
            pattern = _merge(keeper, pattern, other, cosine) or pattern


def _candidates(keeper: Keeper, project: str, point: Point) -> list[tuple[Pattern, float]]:
    """The patterns that are near or share a key, the nearest first."""
    search = partial(keeper.vectors.search, causes(keeper), project, "text", point.vectors["text"])
    hits = search(NEIGHBOURS, {"family": [point.payload["family"]]}, NEAR)
    if keys := point.payload["kin"]:
        hits += search(NEIGHBOURS, {"kin": keys})
    if not hits:
        return []
    ids = {hit.payload["pattern"] for hit in hits}
    others = keeper.archive.patterns.get(project, ids)
    if gone := ids - others.keys():  # merged since they were indexed
        heirs = keeper.project(project).resolve(gone)
        found = keeper.archive.patterns.get(project, heirs.values())
        others |= {id: found[heir] for id, heir in heirs.items() if heir in found}
    nearest: dict[str, tuple[Pattern, float]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        if other := others.get(hit.payload["pattern"]):
            nearest.setdefault(other.id, (other, hit.score))
    return list(nearest.values())


def _merge(keeper: Keeper, pattern: Pattern, other: Pattern, cosine: float) -> Pattern | None:
    """The archive's copies may be a moment old, so the live patterns have the last word."""
    store = keeper.project(pattern.project)
    ids = set(store.resolve([pattern.id, other.id]).values())
    if len(ids) < 2:
        return None
    with keeper.editing(pattern.project, *ids) as transaction:
        live = list(transaction.store.patterns(ids).values())
        why = len(live) == 2 and merge_reason(live[0], live[1], cosine, keeper.embedder.similarity)
        if not why or not transaction.learner.may_merge(*live):
            return None
        log.info("merged", project=pattern.project, pattern=live[0].id, other=live[1].id, why=why)
        return transaction.learner.merge(live[0], live[1], why)
