"""The part of the `group` stage that needs the model and Qdrant, but not the archive.

It stores the points of changed patterns and finds each one's neighbours. The keeper then decides
which to merge.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from thrice.pipeline.grouping.merge import blocking_keys, may_merge, meanings, merge_partition
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern, PatternChange
from thrice.pipeline.stores.vectors import Collection, Point
from thrice.workers.context import Searcher
from thrice.workers.jobs.index_guardrails import guardrails, index_guardrails

PART = 25
EMBEDDERS = 2
NEIGHBOURS = 6
NEAR = 0.4
"""Below this cosine, a pattern is considered only if it shares an exact key."""

Neighbours = dict[str, list[tuple[str, float]]]
"""For each pattern, other patterns with their cosines, the nearest first."""


def causes(context: Searcher) -> Collection:
    """The collection for merging: a point for each variant of each pattern."""
    keywords = ("pattern", "family", "kin")
    collection = Collection("thrice_causes", {"text": context.embedder.size}, keywords)
    return context.prepare(collection, "group")


def embed(context: Searcher, project: str, changes: list[PatternChange]) -> Neighbours:
    """Store the changed patterns' points, and return their neighbours.

    Points are stored before the search, so if two workers have similar patterns at once, at least
    one finds the other's.
    """
    collection, _ = causes(context), guardrails(context)
    due = _due(context, project, changes)
    found: Neighbours = {}
    # The model releases the interpreter lock, so these threads embed on other cores.
    with ThreadPoolExecutor(EMBEDDERS) as ahead:
        made = {
            c.id: ahead.submit(_points, context, c.pattern, c.version) for c in due if c.pattern
        }
        for start in range(0, len(changes), PART):
            part = changes[start : start + PART]
            points = {id: made[id].result() for id, *_ in part if id in made}
            context.vectors.upsert(collection, project, [p for ps in points.values() for p in ps])
            later = list(points)
            for id, (point, *_) in points.items():
                found[id] = _neighbours(context, project, point, set(later))
                later.remove(id)
            index_guardrails(context, project, {change.id: change.pattern for change in part})
    return {id: near for id, near in found.items() if near}


def _due(context: Searcher, project: str, changes: list[PatternChange]) -> list[PatternChange]:
    """The changes that need new points, after deleting outdated ones. Most change only a count.

    Those of a round that was cut short are due again, so that their neighbours are still found.
    """
    collection = causes(context)
    states = {id: _state(p) for id, _, p, _ in changes if p and may_merge(p)}
    known = context.vectors.get(collection, project, [change.id for change in changes])
    if outdated := [id for id, point in known.items() if point.payload["state"] != states.get(id)]:
        context.vectors.delete(collection, project, {"pattern": outdated})
    done = {
        id
        for id, _, _, indexed in changes
        if id in known and id not in outdated and known[id].payload["version"] <= indexed
    }
    return [change for change in changes if change.id in states and change.id not in done]


def _state(pattern: Pattern) -> str:
    """A hash of all that decides which patterns this one can merge with."""
    confirmed = str(bool(pattern.fix) and pattern.runs > 1)
    return digest(
        merge_partition(pattern), confirmed, *meanings(pattern).values(), *blocking_keys(pattern)
    )


def _points(context: Searcher, pattern: Pattern, version: int) -> list[Point]:
    payload = {
        "pattern": pattern.id,
        "family": merge_partition(pattern),
        "kin": [digest(key) for key in blocking_keys(pattern)],
        "state": _state(pattern),
        "version": version,
    }
    return [
        Point(fingerprint, {"text": context.embedder.embed(text)}, payload)
        for fingerprint, text in meanings(pattern).items()
    ]


def _neighbours(
    context: Searcher, project: str, point: Point, skipped: set[str]
) -> list[tuple[str, float]]:
    """The patterns that are near the point or share a key with it, nearest first.

    `skipped` holds its own pattern, and those whose own search is still to come and will find it.
    """
    search = partial(
        context.vectors.search, causes(context), project, "text", point.vectors["text"]
    )
    searches = [search(3 * NEIGHBOURS, {"family": [point.payload["family"]]}, NEAR)]
    if keys := point.payload["kin"]:
        searches.append(search(3 * NEIGHBOURS, {"kin": keys}))
    others = ([h for h in hits if h.payload["pattern"] not in skipped] for hits in searches)
    hits = sorted((hit for each in others for hit in each[:NEIGHBOURS]), key=lambda h: -h.score)
    return [(hit.payload["pattern"], hit.score) for hit in hits]
