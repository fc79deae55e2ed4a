"""Embed changed patterns, merge those that have one cause, and keep `thrice_guardrails` current."""

from thrice.pipeline.ids import digest
from thrice.pipeline.patterns.kinship import family, kin_keys, kinship, may_have_kin, meanings
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.stores.vectors import Collection, Point
from thrice.workers.context import Keeper
from thrice.workers.jobs.offer import guardrails, offer

ROUND = 50
NEIGHBOURS = 6
NEAR = 0.45
"""Below this cosine, a pattern is considered only if it shares an exact key."""


def causes(keeper: Keeper) -> Collection:
    """A point for each wording of each pattern, so that a new one may be near any of them."""
    keywords = ("pattern", "family", "kin")
    collection = Collection("thrice_causes", {"text": keeper.embedder.size}, keywords)
    return keeper.prepare(collection, "group", keeper.archive.patterns.unindex)


def group(keeper: Keeper, project: str) -> bool:
    collection, _ = causes(keeper), guardrails(keeper)
    changes = keeper.archive.patterns.unindexed(project, ROUND)
    indexed = keeper.vectors.get(collection, project, [change.id for change in changes])
    for id, _, pattern in changes:
        state = pattern and may_have_kin(pattern) and _state(pattern)
        known = indexed.get(id)
        if known and known.payload["state"] == state:
            continue  # only its count has moved
        if known:
            keeper.vectors.delete(collection, project, {"pattern": [id]})
        if pattern and state:
            _gather(keeper, pattern, state)
    offer(keeper, project, {id: pattern for id, _, pattern in changes})
    keeper.archive.patterns.set_indexed(project, changes)
    return len(changes) == ROUND


def _state(pattern: Pattern) -> str:
    """Changes whenever the pattern may have gained or lost kin."""
    return digest(family(pattern), *meanings(pattern).values(), *kin_keys(pattern))


def _gather(keeper: Keeper, pattern: Pattern, state: str) -> None:
    """Merge a pattern with its kin, and only then index it: a job cut short must look again."""
    keys = kin_keys(pattern)
    payload = {"pattern": pattern.id, "family": family(pattern), "kin": keys, "state": state}
    points = [
        Point(fingerprint, {"text": keeper.embedder.embed(text)}, payload)
        for fingerprint, text in meanings(pattern).items()
    ]
    whole = pattern
    for other, cosine in _candidates(keeper, pattern, points[0]):
        if kinship(whole, other, cosine):
            whole = _merge(keeper, whole, other, cosine) or whole
    keeper.vectors.upsert(causes(keeper), pattern.project, points)


def _candidates(keeper: Keeper, pattern: Pattern, point: Point) -> list[tuple[Pattern, float]]:
    """Other patterns that are near or share a key, the nearest first."""
    project, vectors, collection = pattern.project, keeper.vectors, causes(keeper)
    vector, where = point.vectors["text"], {"family": [point.payload["family"]]}
    hits = vectors.search(collection, project, "text", vector, NEIGHBOURS, where, NEAR)
    if keys := point.payload["kin"]:
        hits += vectors.search(collection, project, "text", vector, NEIGHBOURS, {"kin": keys})
    ids = keeper.project(project).resolve(hit.key for hit in hits)
    cosines: dict[str, float] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        cosines.setdefault(ids[hit.key], hit.score)
    cosines.pop(pattern.id, None)
    others = keeper.archive.patterns.get(project, cosines) if cosines else {}
    return [(others[id], cosine) for id, cosine in cosines.items() if id in others]


def _merge(keeper: Keeper, pattern: Pattern, other: Pattern, cosine: float) -> Pattern | None:
    """The archive's copies may be a moment old, so the live patterns have the last word."""
    store = keeper.project(pattern.project)
    ids = set(store.resolve([pattern.id, other.id]).values())
    if len(ids) < 2:
        return None
    with keeper.editing(pattern.project, *ids) as ledger:
        live = list(ledger.store.patterns(ids).values())
        why = len(live) == 2 and kinship(live[0], live[1], cosine)
        return ledger.merge(live[0], live[1], why) if why else None
