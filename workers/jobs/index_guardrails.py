"""Keeping `thrice_guardrails` current: one point for each pattern that `guard` may return."""

from collections.abc import Mapping

import numpy as np
from msgspec import json

from thrice.pipeline.embedder import Vector
from thrice.pipeline.guardrails.guardrail import Guardrail, guardrail
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.rules.shown import shown_rule
from thrice.pipeline.safety.private import shown
from thrice.pipeline.stores.vectors import Collection, Payload, Point
from thrice.workers.context import Searcher


def guardrails(context: Searcher) -> Collection:
    """The collection. An established pattern also has `goals`: its tasks' mean goal vector."""
    vectors = dict.fromkeys(("text", "goals"), context.embedder.size)
    collection = Collection("thrice_guardrails", vectors, ("terms", "has"))
    return context.prepare(collection, "group")


def index_guardrails(
    context: Searcher, project: str, patterns: Mapping[str, Pattern | None]
) -> None:
    """Bring the points of these patterns up to date. None stands for one that is gone."""
    collection, vectors = guardrails(context), context.vectors
    rules = context.project(project).rules(patterns)
    mask = context.project(project).settings().mask
    known = vectors.get(collection, project, list(patterns))
    new, withdrawn = [], []
    for id, pattern in patterns.items():
        served, point = guardrail(pattern, rules.get(id)), known.get(id)
        if served is None:
            withdrawn += [id] if point else []
            continue
        payload = _payload(served, mask, bool(context.stack.qdrant_url))
        old = point.payload if point else {}
        changed = {name: value for name, value in payload.items() if old.get(name) != value}
        if "embedded" in changed or None in changed.values():  # `set_payload` would drop a null
            new.append(Point(id, _vectors(context, served), payload))
        elif changed:
            vectors.set_payload(collection, project, id, changed)
    vectors.upsert(collection, project, new)
    if withdrawn:
        vectors.delete(collection, project, {"key": withdrawn})


def _payload(served: Guardrail, mask: tuple[str, ...], is_server: bool) -> Payload:
    """A point's payload. Qdrant Edge gets no text, as deleted points' bytes stay on disk."""
    goals, pattern = _embedded_goals(served), served.pattern
    kinds = {"rule": served.rule, "standing": served.established, "goals": goals}
    payload: Payload = {
        "terms": [digest(key) for key in served.keys],
        "has": [kind for kind, value in kinds.items() if value],
        "embedded": digest(served.description, *goals),
    }
    if not is_server:
        return payload
    may_go_cold = pattern.is_minor and not served.rule
    return payload | {
        "pattern": pattern.id,
        "rule": served.rule and served.rule.id,
        "type": pattern.type,
        "text": shown_rule(served.rule, mask).text if served.rule else shown(served.text, mask),
        "count": pattern.count,
        "source": json.encode(pattern).decode() if may_go_cold else "",
    }


def cold_patterns(context: Searcher, project: str, ids: list[str]) -> dict[str, Pattern]:
    """Read evicted patterns from their points, for a role that has no archive."""
    points = context.vectors.get(guardrails(context), project, ids)
    sources = {id: point.payload.get("source") for id, point in points.items()}
    return {id: json.decode(source, type=Pattern) for id, source in sources.items() if source}


def _vectors(context: Searcher, served: Guardrail) -> dict[str, Vector]:
    vectors = {"text": context.embedder.embed(served.description)}
    if goals := _embedded_goals(served):
        vectors["goals"] = np.mean([context.embedder.embed(goal) for goal in goals], 0).tolist()
    return vectors


def _embedded_goals(served: Guardrail) -> list[str]:
    return served.goals if served.established else []
