"""Layer 4: what applies to a task, a command about to run, or an error just seen.

Qdrant finds the candidates, but Redis says what each is now, so that what was held, retired or
ignored a moment ago is not served. Without the model or Qdrant, exact matches still answer.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypedDict

from thrice.pipeline.detection.lookup import fingerprints
from thrice.pipeline.detection.output import read_output
from thrice.pipeline.guardrails.guardrail import Guardrail, guardrail
from thrice.pipeline.guardrails.query import Query
from thrice.pipeline.guardrails.relevance import (
    ESTABLISHED,
    SAME_COMMAND,
    SAME_ERROR,
    SAME_GOAL,
    Advice,
    Similarities,
    best,
    relevance,
)
from thrice.pipeline.model.errors import Refused, Unavailable
from thrice.pipeline.model.ids import digest
from thrice.pipeline.stores.redis import heartbeats, served
from thrice.producers.events import clean_text
from thrice.workers.context import Keeper, Searcher
from thrice.workers.jobs.index_guardrails import cold_patterns, guardrails
from thrice.workers.operations.qdrant_timeouts import Patience

CANDIDATES = 6
UNINDEXED_CANDIDATES = 1000
WAITING_RULES = 30
MODEL_PATIENCE = 5.0

_patience = Patience()


class AdviceView(TypedDict):
    pattern: str
    rule: str | None
    type: str
    text: str
    count: int
    score: float


class Preview(TypedDict):
    kind: str
    task: list[AdviceView]
    action: list[AdviceView]
    error: list[AdviceView]


def guard(
    context: Searcher,
    project: str,
    task: str = "",
    action: str = "",
    error: str = "",
    episode: str = "",
    preview: bool = False,
) -> list[AdviceView]:
    """With `error`, `action` is the call that failed. A `preview` does not count as serving."""
    texts = [clean_text(text).strip() for text in (task, action, error)]

    def look_up(indexed: bool) -> list[Advice]:
        return _Lookup(context, project, indexed).advice(*texts)

    found = _patience.bounded(look_up) if context.stack.qdrant_url else look_up(True)
    answer = [_view(advice) for advice in best(found)]
    if not preview:
        served.note(context.project(project), (item["rule"] for item in answer))
    return answer


def preview(context: Searcher, project: str, text: str) -> Preview:
    """What the text would be told as each kind of query. `kind` is the one with the best answer."""
    answers = {
        "task": guard(context, project, task=text, preview=True),
        "action": guard(context, project, action=text, preview=True),
        "error": guard(context, project, error=text, preview=True),
    }
    # The words of a tool's output also resemble some task or command.
    output = read_output(clean_text(text))
    is_output = answers["error"] and (
        "\n" in text.strip() or output.exceptions or output.error_lines()
    )
    scores = {kind: found[0]["score"] if found else 0 for kind, found in answers.items()}
    return {
        "kind": "error" if is_output else max(scores, key=scores.__getitem__),
        "task": answers["task"],
        "action": answers["action"],
        "error": answers["error"],
    }


class _Lookup:
    """The model is most of a lookup's time, so it is not asked where a rule matches exactly."""

    def __init__(self, context: Searcher, project: str, indexed: bool) -> None:
        self._context, self._store, self._indexed = context, context.project(project), indexed

    def advice(self, task: str, action: str, error: str) -> list[Advice]:
        found = self._same_error(error, action) if error else []
        queries = [Query("task", task)]
        if not any(advice.guardrail.rule for advice in found):
            queries += [Query("action", action), Query("error", error)]
        return found + [each for query in queries if query.text for each in self._related(query)]

    def _same_error(self, error: str, action: str) -> list[Advice]:
        store = self._store
        ids = list(store.resolve(fingerprints(error, action, store.settings().detect)).values())
        return [Advice(SAME_ERROR, each) for each in self._current(ids, not store.rules(ids))]

    def _related(self, query: Query) -> list[Advice]:
        if self._indexed and self._context.embedder.ready(MODEL_PATIENCE):
            with suppress(Refused, Unavailable):
                found = self._same_command(query) or self._scored(query, self._nearest(query))
                return found + self._scored(query, self._waiting(query))
        return self._scored(query, dict.fromkeys(self._unindexed(), Similarities()))

    def _same_command(self, query: Query) -> list[Advice]:
        programs = [
            name.lower() for call in query.calls for name in (call.program, *call.launchers)
        ]
        if not programs:
            return []
        where = {"has": ["rule"], "terms": [digest(name) for name in programs]}
        collection, project = guardrails(self._context), self._store.name
        points = self._context.vectors.find(collection, project, where, 3 * CANDIDATES)
        found = self._scored(query, {point.key: Similarities() for point in points})
        return found if any(advice.score >= SAME_COMMAND for advice in found) else []

    def _nearest(self, query: Query) -> dict[str, Similarities]:
        context, project = self._context, self._store.name
        collection, vector = guardrails(context), context.embedder.embed(query.description)

        def search(using: str, floor: float | None, **where: list[str]) -> dict[str, float]:
            hits = context.vectors.search(
                collection, project, using, vector, CANDIDATES, where, floor
            )
            return {hit.key: hit.score for hit in hits}

        text = search("text", ESTABLISHED.none)
        crowded = len(text) == CANDIDATES
        if terms := [digest(key) for key in query.keys]:
            # Rules are asked for apart, or a crowd of causes seen once could hide them.
            text |= search("text", None, has=["standing"], terms=terms)
            if query.kind != "task" or not crowded:
                text |= search("text", None, terms=terms)
        goals = search("goals", SAME_GOAL, has=["goals"]) if query.kind == "task" else {}
        return {id: Similarities(text.get(id, 0.0), goals.get(id, 0.0)) for id in text | goals}

    def _waiting(self, query: Query) -> dict[str, Similarities]:
        """The newest rules that have no point yet, because the keeper is away."""
        store, embedder = self._store, self._context.embedder
        if isinstance(self._context, Keeper) or heartbeats.has_keeper(store.redis):
            return {}
        ids = list(store.rules())[-WAITING_RULES:]
        changed = store.changed_among(ids)
        return {
            each.pattern.id: Similarities(embedder.similarity(query.description, each.description))
            for each in self._current(changed, cold_too=False)
        }

    def _unindexed(self) -> list[str]:
        """Every rule, and as many other patterns as can be read in a moment."""
        store = self._store
        return [*store.rules(), *store.some_pattern_ids(UNINDEXED_CANDIDATES)]

    def _scored(self, query: Query, candidates: dict[str, Similarities]) -> list[Advice]:
        current = self._current(candidates, cold_too=True)
        scored = (Advice(relevance(query, e, candidates[e.pattern.id]), e) for e in current)
        return [advice for advice in scored if advice.score]

    def _current(self, ids: Iterable[str], cold_too: bool) -> list[Guardrail]:
        context, store, ids = self._context, self._store, list(dict.fromkeys(ids))
        patterns, rules = store.patterns(ids), store.rules(ids)
        cold = [id for id in ids if id not in patterns and cold_too]
        if cold and isinstance(context, Keeper):
            patterns |= context.archive.patterns.get(store.name, cold, cold=True)
        elif cold and self._indexed and context.embedder.ready(0):
            unmerged = [id for id, heir in store.resolve(cold).items() if id == heir]
            with suppress(Refused, Unavailable):
                patterns |= cold_patterns(context, store.name, unmerged)
        return [each for id in ids if (each := guardrail(patterns.get(id), rules.get(id)))]


def _view(advice: Advice) -> AdviceView:
    found = advice.guardrail
    return {
        "pattern": found.pattern.id,
        "rule": found.rule.id if found.rule else None,
        "type": found.pattern.type,
        "text": found.text,
        "count": found.pattern.count,
        "score": round(advice.score, 3),
    }
