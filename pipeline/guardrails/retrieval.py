"""Which guardrails are scored for a query, and in what order the ways of finding them are tried.

Embedding is most of a lookup's time, so it is skipped where a rule matches exactly. Without the
model or the index, exact matches and shared words still give an answer.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from thrice.pipeline.detection.lookup import fingerprints
from thrice.pipeline.guardrails.guardrail import Guardrail
from thrice.pipeline.guardrails.query import Query
from thrice.pipeline.guardrails.relevance import (
    ESTABLISHED,
    SAME_COMMAND,
    SAME_ERROR,
    SAME_GOAL,
    Advice,
    Similarities,
    relevance,
)
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.overrides import Overrides

CANDIDATES = 6
"""For each search of the index."""
CANDIDATES_WITHOUT_INDEX = 1000
UNINDEXED_RULES = 30

Where = Mapping[str, Sequence[str]]


class Source(Protocol):
    """One project's guardrails, by pattern id. It may raise `InvalidRequest` or `Unavailable`."""

    def overrides(self) -> Overrides: ...

    def with_fingerprints(self, fingerprints: Iterable[str]) -> list[Guardrail]: ...

    def get(self, ids: Iterable[str]) -> list[Guardrail]:
        """Those that may be served now, whatever the index says."""

    def scan(self, limit: int) -> list[str]:
        """Every pattern that has a rule, and up to `limit` others."""

    def can_search(self) -> bool:
        """Whether the model and the index may be used. The methods below need them."""

    def find(self, where: Where, limit: int) -> list[str]: ...

    def embed(self, text: str) -> list[float]: ...

    def search(
        self, using: str, vector: list[float], limit: int, where: Where, floor: float | None
    ) -> dict[str, float]:
        """The cosines of the nearest, by the vector named `using`."""

    def unindexed_rules(self, text: str, limit: int) -> dict[str, float]:
        """The cosines of the newest rules that the index lacks."""


def retrieve(source: Source, task: str, action: str, error: str) -> list[Advice]:
    """All that applies, unsorted. With `error`, `action` is the call that failed."""
    found = _same_error(source, error, action) if error else []
    queries = [Query("task", task)]
    if not any(advice.guardrail.rule for advice in found):
        queries += [Query("action", action), Query("error", error)]
    return found + [each for query in queries if query.text for each in _related(source, query)]


def _same_error(source: Source, error: str, action: str) -> list[Advice]:
    found = source.with_fingerprints(fingerprints(error, action, source.overrides()))
    return [Advice(SAME_ERROR, each) for each in found]


def _related(source: Source, query: Query) -> list[Advice]:
    if source.can_search():
        with suppress(InvalidRequest, Unavailable):
            found = _same_command(source, query) or _scored(source, query, _nearest(source, query))
            cosines = source.unindexed_rules(query.description, UNINDEXED_RULES)
            unindexed = {id: Similarities(cosine) for id, cosine in cosines.items()}
            return found + _scored(source, query, unindexed)
    candidates = dict.fromkeys(source.scan(CANDIDATES_WITHOUT_INDEX), Similarities())
    return _scored(source, query, candidates)


def _same_command(source: Source, query: Query) -> list[Advice]:
    """The rules about the query's programs, if one of them is about the same command."""
    programs = [name.lower() for call in query.calls for name in (call.program, *call.launchers)]
    if not programs:
        return []
    where = {"has": ["rule"], "terms": [digest(name) for name in programs]}
    ids = source.find(where, 3 * CANDIDATES)
    found = _scored(source, query, dict.fromkeys(ids, Similarities()))
    return found if any(advice.score >= SAME_COMMAND for advice in found) else []


def _nearest(source: Source, query: Query) -> dict[str, Similarities]:
    vector = source.embed(query.description)

    def search(using: str, floor: float | None, **where: list[str]) -> dict[str, float]:
        return source.search(using, vector, CANDIDATES, where, floor)

    text = search("text", ESTABLISHED.none)
    is_full = len(text) == CANDIDATES
    if terms := [digest(key) for key in query.keys]:
        # Established guardrails get their own search, or many causes seen once could hide them.
        text |= search("text", None, has=["standing"], terms=terms)
        if query.kind != "task" or not is_full:
            text |= search("text", None, terms=terms)
    goals = search("goals", SAME_GOAL, has=["goals"]) if query.kind == "task" else {}
    return {id: Similarities(text.get(id, 0.0), goals.get(id, 0.0)) for id in text | goals}


def _scored(source: Source, query: Query, candidates: dict[str, Similarities]) -> list[Advice]:
    found = source.get(candidates)
    scored = (Advice(relevance(query, each, candidates[each.pattern.id]), each) for each in found)
    return [advice for advice in scored if advice.score]
