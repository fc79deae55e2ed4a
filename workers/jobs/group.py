"""The `group` stage: have changed patterns embedded, and merge those that have one cause."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import msgspec
import structlog

from thrice.pipeline.grouping.merge import merge_reason
from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.model.pattern import Pattern, PatternChange
from thrice.pipeline.stores.redis import heartbeats, rpc
from thrice.workers.context import Keeper
from thrice.workers.jobs import EMBED
from thrice.workers.jobs.embed import PART, Neighbours, causes, embed
from thrice.workers.jobs.index_guardrails import guardrails

ROUND = 200

log = structlog.get_logger()


def group(keeper: Keeper, project: str) -> bool:
    for prepare in (causes, guardrails):
        prepare(keeper)
    workers = _embedding_workers(keeper)
    size = ROUND * max(workers, 1)
    changes = keeper.archive.patterns.unindexed(project, size)
    if not workers:
        _judge(keeper, project, changes, embed(keeper, project, changes))
        return len(changes) == size
    parts = [changes[start : start + PART] for start in range(0, len(changes), PART)]
    with ThreadPoolExecutor(2 * workers) as callers:  # so each worker has its next part queued
        answers = callers.map(partial(_by_a_worker, keeper, project), parts)
        for part, neighbours in zip(parts, answers, strict=True):
            _judge(keeper, project, part, neighbours)
    return len(changes) == size


def _embedding_workers(keeper: Keeper) -> int:
    processes = heartbeats.alive(keeper.redis) if keeper.stack.qdrant_url else []
    return sum(EMBED in process.queues for process in processes)


def _by_a_worker(keeper: Keeper, project: str, part: list[PatternChange]) -> Neighbours:
    """Have a worker embed the changes, or do it here if none can."""
    with suppress(InvalidRequest, Unavailable):
        answer = rpc.call_worker(keeper.redis, {"project": project, "changes": part})
        return msgspec.convert(answer, Neighbours)
    return embed(keeper, project, part)


def _judge(
    keeper: Keeper, project: str, changes: list[PatternChange], neighbours: Neighbours
) -> None:
    """Merge each changed pattern with those of its neighbours that have the same cause."""
    for id, _, pattern, _ in changes:
        for other, cosine in _patterns_of(keeper, project, neighbours.get(id, [])):
            if pattern and merge_reason(pattern, other, cosine, keeper.embedder.similarity):
                pattern = _merge(keeper, pattern, other, cosine) or pattern
    keeper.archive.patterns.set_indexed(project, changes)


def _patterns_of(
    keeper: Keeper, project: str, near: list[tuple[str, float]]
) -> list[tuple[Pattern, float]]:
    """The neighbours' patterns with their cosines, following merges, each pattern once."""
    if not near:
        return []
    ids = {id for id, _ in near}
    others = keeper.archive.patterns.get(project, ids)
    if gone := ids - others.keys():  # merged since they were indexed
        heirs = keeper.project(project).resolve(gone)
        found = keeper.archive.patterns.get(project, heirs.values())
        others |= {id: found[heir] for id, heir in heirs.items() if heir in found}
    nearest: dict[str, tuple[Pattern, float]] = {}
    for id, cosine in near:
        if other := others.get(id):
            nearest.setdefault(other.id, (other, cosine))
    return list(nearest.values())


def _merge(keeper: Keeper, pattern: Pattern, other: Pattern, cosine: float) -> Pattern | None:
    """Merge two patterns, after checking Redis's copies, since the archive's may be old."""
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
