"""Layer 4: what applies to a task, a command about to run, or an error just seen.

Qdrant finds the candidates, but Redis says what each is now, so that what was held, retired or
ignored a moment ago is not served. Without the model or Qdrant, exact matches still answer.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from thrice.pipeline.detection.lookup import fingerprints
from thrice.pipeline.guardrails.guardrail import Guardrail, guardrail
from thrice.pipeline.guardrails.query import Query
from thrice.pipeline.guardrails.relevance import (
    ESTABLISHED,
    SAME_ERROR,
    SAME_GOAL,
    Advice,
    Nearness,
    best,
    relevance,
)
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores import served
from thrice.pipeline.stores.project import ProjectStore
from thrice.producers.events import clean_text
from thrice.workers.context import Keeper
from thrice.workers.jobs.offer import guardrails

CANDIDATES = 6
UNINDEXED_CANDIDATES = 1000
MODEL_PATIENCE = 5.0


def guard(
    keeper: Keeper,
    project: str,
    task: str = "",
    action: str = "",
    error: str = "",
    episode: str = "",
    preview: bool = False,
) -> list[dict[str, Any]]:
    """With `error`, `action` is the call that failed. A `preview` does not count as serving."""
    store = keeper.project(project)
    task, action, error = (clean_text(text).strip() for text in (task, action, error))
    found = _same_error(keeper, store, error, action) if error else []
    queries = [Query("task", task), Query("action", action)]
    if not any(advice.guardrail.rule for advice in found):
        queries.append(Query("error", error))
    for query in queries:
        if query.text:
            found += _related(keeper, store, query)
    answer = [_view(advice) for advice in best(found)]
    if not preview:
        served.note(store, (item["rule"] for item in answer))
    return answer


def _same_error(keeper: Keeper, store: ProjectStore, error: str, action: str) -> list[Advice]:
    ids = store.resolve(fingerprints(error, action, store.settings().detect)).values()
    return [Advice(SAME_ERROR, each) for each in _current(keeper, store, ids)]


def _related(keeper: Keeper, store: ProjectStore, query: Query) -> list[Advice]:
    candidates = None
    if keeper.embedder.ready(MODEL_PATIENCE):
        with suppress(Unavailable):
            candidates = _nearest(keeper, store.name, query)
    if candidates is None:
        candidates = dict.fromkeys(_unindexed(store), Nearness())
    current = _current(keeper, store, candidates)
    scored = (Advice(relevance(query, each, candidates[each.pattern.id]), each) for each in current)
    return [advice for advice in scored if advice.score]


def _nearest(keeper: Keeper, project: str, query: Query) -> dict[str, Nearness]:
    collection, vector = guardrails(keeper), keeper.embedder.embed(query.description)

    def search(using: str, floor: float | None, **where: list[str]) -> dict[str, float]:
        hits = keeper.vectors.search(collection, project, using, vector, CANDIDATES, where, floor)
        return {hit.key: hit.score for hit in hits}

    text = search("text", ESTABLISHED.none)
    crowded = len(text) == CANDIDATES
    if keys := query.keys:
        # Rules are asked for apart, or a crowd of causes seen once could hide them.
        text |= search("text", None, has=["standing"], terms=keys)
        if query.kind != "task" or not crowded:
            text |= search("text", None, terms=keys)
    goals = search("goals", SAME_GOAL, has=["goals"]) if query.kind == "task" else {}
    return {id: Nearness(text.get(id, 0.0), goals.get(id, 0.0)) for id in text | goals}


def _unindexed(store: ProjectStore) -> list[str]:
    """Every rule, and as many other patterns as can be read in a moment."""
    others = store.redis.hscan_iter(store.keys.patterns, count=UNINDEXED_CANDIDATES)
    return [*store.rules(), *(id.decode() for id, _ in islice(others, UNINDEXED_CANDIDATES))]


def _current(keeper: Keeper, store: ProjectStore, ids: Iterable[str]) -> list[Guardrail]:
    ids = list(dict.fromkeys(ids))
    patterns, rules = store.patterns(ids), store.rules(ids)
    if cold := [id for id in ids if id not in patterns]:
        patterns |= keeper.archive.patterns.get(store.name, cold, cold=True)
    return [each for id in ids if (each := guardrail(patterns.get(id), rules.get(id)))]


def _view(advice: Advice) -> dict[str, Any]:
    found = advice.guardrail
    return {
        "pattern": found.pattern.id,
        "rule": found.rule and found.rule.id,
        "type": found.pattern.type,
        "text": found.text,
        "count": found.pattern.count,
        "score": round(advice.score, 3),
    }
