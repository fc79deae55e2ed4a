"""Keeping the archive, the day files and Redis within bounds."""

import math
import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date
from pathlib import Path

from thrice.pipeline.files.journal import erase
from thrice.pipeline.requests.suggestions import MAX_TURNS
from thrice.pipeline.stores.archive import upkeep
from thrice.pipeline.stores.curator import curating
from thrice.pipeline.stores.redis import backpressure, schedule
from thrice.pipeline.stores.redis.project import project_names
from thrice.pipeline.stores.sync import eviction, idle
from thrice.workers.context import Keeper
from thrice.workers.jobs.index_examples import drop_examples
from thrice.workers.maintenance.unlearn import REPLAYED_EPISODES
from thrice.workers.stack_settings import Retention

ROUND = 200
CROWDED, CROWDED_IDLE_SECONDS = 0.5, 600
"""Past this share of Redis's `maxmemory`, a project counts as idle after so many seconds."""


def expire(keeper: Keeper, keep: Retention) -> Counter[str]:
    """Delete the oldest until none is too old and the archive is small enough. Return how many."""
    archive, gone = keeper.archive, Counter[str]()
    horizon, max_bytes = max(0, time.time() - keep.days * 86400), keep.megabytes * 2**20
    if (keep.days, keep.megabytes) == (math.inf, math.inf):
        return gone
    visited: set[str] = set()
    while not keeper.stopping.is_set():
        before = time.time() if upkeep.size(archive.database) > max_bytes else horizon
        with keeper.lock("pause"), keeper.lock("listen"), keeper.lock("index"):
            keeper.check_stores()
            if not _round(keeper, before, gone, visited):
                break
    for project in project_names(keeper.redis):
        for folder in keeper.folders(project):
            days = Path(folder.path, folder.failures_dir)
            with keeper.lock("journal"), suppress(OSError):
                gone["day_files"] += erase.expire(days, date.fromtimestamp(horizon), max_bytes)
    return gone


def evict_idle(keeper: Keeper, keep: Retention) -> list[str]:
    """Evict idle projects from Redis, and return their names."""
    seconds = keep.idle_hours * 3600
    if backpressure.memory_share(keeper.redis) > CROWDED:
        seconds = min(seconds, CROWDED_IDLE_SECONDS)
    archive, cooled = keeper.archive, []
    for project in sorted(archive.meta_by_project(idle.LAST_EVENT)):
        with keeper.lock("archive"), keeper.lock("ids"):
            heard, store = archive.meta(project, idle.LAST_EVENT), keeper.project(project)
            if heard is None or time.time() < heard + seconds or keeper.stopping.is_set():
                continue
            keeper.check_stores()
            for _ in range(0, store.minor_count(), eviction.EVICTED_AT_ONCE):
                eviction.evict(keeper.transaction, archive, store, room=0)
            if not store.minor_count() and idle.park(store, archive):
                archive.drop_meta(project, idle.LAST_EVENT)
                cooled.append(project)
    return cooled


def _round(keeper: Keeper, before: float, gone: Counter[str], visited: set[str]) -> bool:
    """Delete the oldest few episodes and loose chunks. Return whether there were any."""
    expiry = keeper.archive.expiry
    found = (*expiry.oldest(before, ROUND), *expiry.oldest_loose(before, ROUND))
    oldest = sorted(found, key=lambda each: each[2])[:ROUND]
    by_project = defaultdict(list)
    for project, name, _ in oldest:
        by_project[project].append(name)
    for project, names in by_project.items():
        episodes = {name for name in names if isinstance(name, str)}
        if project not in visited:  # episodes that were kept as evidence may no longer be needed
            episodes |= expiry.spared(project)
            visited.add(project)
        chunks = [name for name in names if isinstance(name, int)]
        gone.update(_delete(keeper, project, episodes, chunks, oldest[-1][2]))
    keeper.archive.turns.rewind()
    return bool(oldest)


def _delete(
    keeper: Keeper, project: str, episodes: set[str], chunks: list[int], until: float
) -> dict[str, int]:
    """Delete one project's episodes and chunks, except rules' evidence. Return counts by kind."""
    archive, store = keeper.archive, keeper.project(project)
    if examples := archive.expiry.examples(project, episodes):
        drop_examples(keeper, project, list(examples))
        with curating(archive, project, store.settings()) as curator:
            for task in filter(None, examples.values()):
                curator.reopen(task)
        schedule.enqueue(keeper.redis, project, "index")
    with keeper.lock("archive"):
        eviction.archive_records(store, archive)
        ruled = [
            [v.fingerprint for v in p.variants] for p in store.patterns(store.rules()).values()
        ]
        kept = [fingerprint for each in ruled for fingerprint in each]
        evidence = {
            e for r in ruled for e in archive.expiry.evidence(project, r, REPLAYED_EPISODES)
        }
        touched = archive.expiry.delete(project, episodes, evidence, kept, MAX_TURNS)
        touched |= archive.expiry.delete_loose(project, chunks, until, kept)
        patterns = _drop_patterns(keeper, project, touched)
    served = sum(map(bool, examples.values()))
    return {"episodes": len(episodes - evidence), "examples": served, "patterns": patterns}


def _drop_patterns(keeper: Keeper, project: str, fingerprints: set[str]) -> int:
    """Remove the patterns that have no record left, no rule, and no decision by a person."""
    archive = keeper.archive
    if not (empty := [each for each in fingerprints if not archive.records.of(project, [each], 1)]):
        return 0
    with keeper.editing(project, *empty) as transaction:
        learner = transaction.learner
        doomed = [
            pattern
            for pattern in transaction.store.patterns(empty).values()
            if pattern.is_minor
            and pattern.id not in learner.rules
            and not archive.records.of(project, [pattern.id], 1)
        ]
        for pattern in doomed:
            learner.remove(pattern)
    return len(doomed)
