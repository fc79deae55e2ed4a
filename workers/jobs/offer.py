"""The group stage's second half: one point in `thrice_guardrails` for all that may be served."""

from collections.abc import Mapping

import numpy as np

from thrice.pipeline.guardrails.guardrail import Guardrail, guardrail
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.stores.vectors import Collection, Payload, Point, Vector
from thrice.workers.context import Keeper


def guardrails(keeper: Keeper) -> Collection:
    """`goals` is the mean of the goals under which a pattern struck; few points have it."""
    vectors = dict.fromkeys(("text", "goals"), keeper.embedder.size)
    collection = Collection("thrice_guardrails", vectors, ("terms", "has"))
    return keeper.prepare(collection, "group", keeper.archive.patterns.unindex)


def offer(keeper: Keeper, project: str, patterns: Mapping[str, Pattern | None]) -> None:
    """Bring the points of these patterns up to date, None standing for one that is gone."""
    collection, vectors = guardrails(keeper), keeper.vectors
    rules = keeper.project(project).rules(patterns)
    known = vectors.get(collection, project, list(patterns))
    new, withdrawn = [], []
    for id, pattern in patterns.items():
        served, point = guardrail(pattern, rules.get(id)), known.get(id)
        if served is None:
            withdrawn += [id] if point else []
            continue
        payload = _payload(served)
        if point is None or point.payload["embedded"] != payload["embedded"]:
            new.append(Point(id, _vectors(keeper, served), payload))
        elif changed := {k: value for k, value in payload.items() if point.payload[k] != value}:
            vectors.set_payload(collection, project, id, changed)
    vectors.upsert(collection, project, new)
    if withdrawn:
        vectors.delete(collection, project, {"key": withdrawn})


def _payload(served: Guardrail) -> Payload:
    goals = _embedded_goals(served)
    return {
        "pattern": served.pattern.id,
        "rule": served.rule and served.rule.id,
        "type": served.pattern.type,
        "text": served.text,
        "count": served.pattern.count,
        "terms": served.keys,
        "has": ["standing"] * served.established + ["goals"] * bool(goals),
        "embedded": digest(served.description, *goals),
    }


def _vectors(keeper: Keeper, served: Guardrail) -> dict[str, Vector]:
    vectors = {"text": keeper.embedder.embed(served.description)}
    if goals := _embedded_goals(served):
        vectors["goals"] = np.mean([keeper.embedder.embed(goal) for goal in goals], 0).tolist()
    return vectors


def _embedded_goals(served: Guardrail) -> list[str]:
    return served.goals if served.established else []
