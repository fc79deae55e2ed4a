"""What applies to a task, a command about to run, or an error just seen.

Qdrant finds the candidates, but Redis says what each is now, so that what was held, retired or
ignored a moment ago is not served. Without the model or Qdrant, exact matches still answer.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypedDict

from thrice.pipeline.detection.output import read_output
from thrice.pipeline.embedder import Vector
from thrice.pipeline.guardrails.guardrail import Guardrail, guardrail
from thrice.pipeline.guardrails.relevance import Advice, best
from thrice.pipeline.guardrails.retrieval import Where, retrieve
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.stores.redis import heartbeats, served
from thrice.producers.events import clean_text
from thrice.workers.context import Keeper, Searcher
from thrice.workers.jobs.index_guardrails import cold_patterns, guardrails
from thrice.workers.operations.qdrant_timeouts import LookupTimeouts

MODEL_WAIT_SECONDS = 5.0

_timeouts = LookupTimeouts()


class AdviceView(TypedDict):
    pattern: str
    rule: str | None
    type: str
    text: str
    instruction: str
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
    """The guardrails for a task, a command or an error.

    With `error`, `action` is the call that failed. A `preview` does not count as serving.
    """
    texts = [clean_text(text).strip() for text in (task, action, error)]

    def look_up(indexed: bool) -> list[Advice]:
        return retrieve(_StoredGuardrails(context, project, indexed), *texts)

    found = _timeouts.bounded(look_up) if context.stack.qdrant_url else look_up(True)
    answer = [_view(advice) for advice in best(found)]
    if not preview:
        served.note(context.project(project), (item["rule"] for item in answer))
    return answer


def preview(context: Searcher, project: str, text: str) -> Preview:
    """Look the text up as a task, an action and an error. `kind` names the best answer."""
    answers = {
        "task": guard(context, project, task=text, preview=True),
        "action": guard(context, project, action=text, preview=True),
        "error": guard(context, project, error=text, preview=True),
    }
    # The words of a tool's output also resemble some task or command.
    is_output = answers["error"] and (
        "\n" in text.strip() or read_output(clean_text(text)).has_error_words
    )
    scores = {kind: found[0]["score"] if found else 0 for kind, found in answers.items()}
    return {
        "kind": "error" if is_output else max(scores, key=scores.__getitem__),
        "task": answers["task"],
        "action": answers["action"],
        "error": answers["error"],
    }


class _StoredGuardrails:
    """A `retrieval.Source` over the stores. Without `indexed`, Qdrant is not called."""

    def __init__(self, context: Searcher, project: str, indexed: bool) -> None:
        self._context, self._store, self._indexed = context, context.project(project), indexed

    def overrides(self) -> Overrides:
        return self._store.settings().detect

    def with_fingerprints(self, fingerprints: Iterable[str]) -> list[Guardrail]:
        ids = list(self._store.resolve(fingerprints).values())
        return self._current(ids, cold_too=not self._store.rules(ids))

    def get(self, ids: Iterable[str]) -> list[Guardrail]:
        return self._current(ids, cold_too=True)

    def scan(self, limit: int) -> list[str]:
        return [*self._store.rules(), *self._store.some_pattern_ids(limit)]

    def can_search(self) -> bool:
        return self._indexed and self._context.embedder.ready(MODEL_WAIT_SECONDS)

    def find(self, where: Where, limit: int) -> list[str]:
        context = self._context
        points = context.vectors.find(guardrails(context), self._store.name, where, limit)
        return [point.key for point in points]

    def embed(self, text: str) -> Vector:
        return self._context.embedder.embed(text)

    def search(
        self, using: str, vector: Vector, limit: int, where: Where, floor: float | None
    ) -> dict[str, float]:
        collection, project = guardrails(self._context), self._store.name
        hits = self._context.vectors.search(collection, project, using, vector, limit, where, floor)
        return {hit.key: hit.score for hit in hits}

    def unindexed_rules(self, text: str, limit: int) -> dict[str, float]:
        """Cosines for changed rules that are not yet indexed. Empty while a keeper is running."""
        store, embedder = self._store, self._context.embedder
        if isinstance(self._context, Keeper) or heartbeats.has_keeper(store.redis):
            return {}
        changed = store.changed_among(list(store.rules())[-limit:])
        return {
            each.pattern.id: embedder.similarity(text, each.description)
            for each in self._current(changed, cold_too=False)
        }

    def _current(self, ids: Iterable[str], cold_too: bool) -> list[Guardrail]:
        context, store, ids = self._context, self._store, list(dict.fromkeys(ids))
        patterns, rules = store.patterns(ids), store.rules(ids)
        cold = [id for id in ids if id not in patterns and cold_too]
        if cold and isinstance(context, Keeper):
            patterns |= context.archive.patterns.get(store.name, cold, cold=True)
        elif cold and self._indexed and context.embedder.ready(0):
            unmerged = [id for id, heir in store.resolve(cold).items() if id == heir]
            with suppress(InvalidRequest, Unavailable):
                patterns |= cold_patterns(context, store.name, unmerged)
        return [each for id in ids if (each := guardrail(patterns.get(id), rules.get(id)))]


def _view(advice: Advice) -> AdviceView:
    found = advice.guardrail
    return {
        "pattern": found.pattern.id,
        "rule": found.rule.id if found.rule else None,
        "type": found.pattern.type,
        "text": found.text,
        "instruction": found.instruction,
        "count": found.pattern.count,
        "score": round(advice.score, 3),
    }
