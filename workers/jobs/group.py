"""Embed changed patterns, merge those that have one cause, and keep `thrice_guardrails` current."""

from thrice.pipeline.patterns.kinship import kinship, meaning
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.stores.vectors import Collection, Point
from thrice.workers.context import Keeper

ROUND = 50
NEIGHBOURS = 5


def causes(keeper: Keeper) -> Collection:
    """Every pattern, for finding its kin."""
    collection = Collection("thrice_patterns", {"text": keeper.embedder.size})
    return keeper.prepare(collection, "group", keeper.archive.patterns.unindex)


def guardrails(keeper: Keeper) -> Collection:
    """The patterns that may be served."""
    collection = Collection("thrice_guardrails", {"text": keeper.embedder.size})
    return keeper.prepare(collection, "group", keeper.archive.patterns.unindex)


def group(keeper: Keeper, project: str) -> bool:
    collections = causes(keeper), guardrails(keeper)
    changes = keeper.archive.patterns.unindexed(project, ROUND)
    for id, _, pattern in changes:
        if pattern is None or not _index(keeper, pattern):
            for collection in collections:
                keeper.vectors.delete(collection, project, {"key": [id]})
    keeper.archive.patterns.set_indexed(project, changes)
    return len(changes) == ROUND


def _index(keeper: Keeper, pattern: Pattern) -> bool:
    """Return whether the pattern still exists."""
    project, vectors = pattern.project, keeper.vectors
    vector = keeper.embedder.embed(meaning(pattern))
    for hit in vectors.search(causes(keeper), project, "text", vector, NEIGHBOURS, min_score=0.5):
        if hit.key != pattern.id and (merged := _merge(keeper, pattern, hit.key, hit.score)):
            if merged.id != pattern.id:
                return False
            pattern = merged
    vectors.upsert(causes(keeper), project, [Point(pattern.id, {"text": vector}, {})])
    rule = keeper.project(project).rules([pattern.id]).get(pattern.id)
    if rule.status == "active" if rule else pattern.servable:
        payload = {
            "pattern": pattern.id,
            "rule": rule and rule.id,
            "type": pattern.type,
            "text": rule.text if rule else pattern.text,
            "count": pattern.count,
        }
        vectors.upsert(guardrails(keeper), project, [Point(pattern.id, {"text": vector}, payload)])
    else:
        vectors.delete(guardrails(keeper), project, {"key": [pattern.id]})
    return True


def _merge(keeper: Keeper, pattern: Pattern, other: str, cosine: float) -> Pattern | None:
    candidate = keeper.archive.patterns.get(pattern.project, [other]).get(other)
    if not candidate or not kinship(pattern, candidate, cosine):
        return None
    with keeper.editing(pattern.project, pattern.id, other) as ledger:
        live = list(ledger.store.patterns([pattern.id, other]).values())
        why = len(live) == 2 and kinship(live[0], live[1], cosine)
        return ledger.merge(live[0], live[1], why) if why else None
