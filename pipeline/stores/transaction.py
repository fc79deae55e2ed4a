"""Changing one project's patterns and rules: one writer at a time, and all changes or none."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import structlog
from msgspec import json
from msgspec.structs import replace
from redis import RedisError, WatchError

from thrice.pipeline.model.evidence import Background
from thrice.pipeline.model.ids import mark
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.rules import promotion
from thrice.pipeline.rules.eligibility import weigh
from thrice.pipeline.rules.rewording import has_model
from thrice.pipeline.stores import agenda, keys
from thrice.pipeline.stores.connection import Pipeline, Redis
from thrice.pipeline.stores.leases import LEASE_SECONDS, Fenced, Leases
from thrice.pipeline.stores.project import ProjectStore

log = structlog.get_logger()


class ProjectTransaction:
    """Reads through `store` show the state before this transaction's changes."""

    def __init__(self, store: ProjectStore, writes: Pipeline) -> None:
        self.store = store
        self.keys = store.keys
        self.writes = writes
        """Commands queued here are part of the commit."""
        self.due: set[str] = set()
        """The stages that the commit gives work."""
        self.episodes: dict[str, str | None] = {}
        """For the log: by pattern id, the episode of its newest record."""

    @cached_property
    def settings(self) -> Settings:
        return self.store.settings()

    @cached_property
    def background(self) -> Background:
        return json.decode(self.store.redis.get(self.keys.background) or b"{}", type=Background)

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Every rule by the id of its pattern, with this transaction's changes."""
        return self.store.rules()

    def save(self, *patterns: Pattern) -> None:
        """Weigh each pattern, store it, and bring its rule into line. This is where rules begin."""
        if not patterns:
            return
        for pattern in patterns:
            every = self.settings.count_every_occurrence
            pattern.count = pattern.occurrences if every else pattern.runs
            try:
                weigh(pattern, self.background, self.settings)
                self._promote(pattern)
            except RedisError:
                raise
            except Exception:  # one pattern that cannot be weighed must not stop the counting
                log.exception("weighing failed", project=pattern.project, pattern=pattern.id)
            self._touch(pattern.id)
        self.writes.hset(self.keys.patterns, mapping={p.id: json.encode(p) for p in patterns})
        minor = {pattern.id for pattern in patterns if self._is_minor(pattern)}
        if minor:
            self.writes.zadd(self.keys.minor, dict.fromkeys(minor, time.time()))
        if major := {pattern.id for pattern in patterns} - minor:
            self.writes.zrem(self.keys.minor, *major)

    def save_rule(self, rule: Rule) -> None:
        self.rules[rule.pattern] = rule
        self.update_metadata(rule)
        self.writes.zrem(self.keys.minor, rule.pattern)
        self._touch(rule.pattern)
        self.due.add("write")
        if has_model():
            self.due.add("word")

    def update_metadata(self, rule: Rule) -> None:
        """Store bookkeeping about a rule, which gives no stage any work."""
        self.writes.hset(self.keys.rules, rule.pattern, json.encode(rule))

    def save_background(self) -> None:
        self.writes.set(self.keys.background, json.encode(self.background))

    def merge(self, one: Pattern, other: Pattern, why: str) -> Pattern:
        """Make two patterns one, under the older's id. The count is the union of their runs.

        Runs are read from Redis, so a transaction can merge each pattern only once.
        """
        older, newer = sorted((one, other), key=lambda pattern: (pattern.first_seen, pattern.id))
        runs = [self.keys.runs(older.id), self.keys.runs(newer.id)]
        shared = self.store.redis.sintercard(2, runs)
        older.runs += newer.runs - shared
        newer.variants[0].joined = why
        older.variants += newer.variants
        older.ignored |= newer.ignored
        older.accepted |= newer.accepted
        older.apart = sorted({*older.apart, *newer.apart})
        self.writes.sunionstore(runs[0], runs)
        self.writes.hset(
            self.keys.merged, mapping={variant.fingerprint: older.id for variant in newer.variants}
        )
        rules = [self.rules.get(older.id), self.rules.get(newer.id)]
        if all(rules):
            rules.sort(key=lambda rule: rule.promoted if rule else 0)
        self.remove(newer.id)
        if rule := promotion.merged(*rules):
            rule.pattern = older.id
            self.save_rule(rule)
        self.save(older)
        log.info("merged", project=self.store.name, pattern=older.id, other=newer.id, why=why)
        return older

    def set_runs(self, pattern: Pattern, runs: Iterable[str]) -> None:
        """Replace what the pattern has counted."""
        marks = {mark(run) for run in runs}
        pattern.runs = len(marks)
        self.writes.unlink(self.keys.runs(pattern.id))
        if marks:
            self.writes.sadd(self.keys.runs(pattern.id), *marks)

    def remove(self, pattern: str) -> None:
        """Delete a pattern and its rule. The archive and Qdrant follow."""
        self.unload(pattern)
        self._touch(pattern)
        if self.rules.pop(pattern, None):
            self.writes.hdel(self.keys.rules, pattern)
            self.due.add("write")

    def unload(self, *patterns: str) -> None:
        """Take patterns out of Redis, and tell nobody."""
        self.writes.hdel(self.keys.patterns, *patterns)
        self.writes.zrem(self.keys.minor, *patterns)
        self.writes.unlink(*map(self.keys.runs, patterns))

    def _promote(self, pattern: Pattern) -> None:
        before = self.rules.get(pattern.id)
        if before is None and pattern.reason == "below_threshold":
            return
        others = [rule for rule in self.rules.values() if rule is not before]
        rule = promotion.promote(pattern, before, others, self.settings, time.time())
        if rule is not None and before is not None and _only_recounted(before, rule):
            self.rules[rule.pattern] = rule
            self.update_metadata(rule)
        elif rule is not None and rule != before:
            self.save_rule(rule)
            if before is None:
                self.writes.hincrby(keys.COUNTERS, "promotions")
                source = {"project": rule.project, "episode": self.episodes.get(pattern.id)}
                log.info("promoted", **source, rule=rule.id, status=rule.status)

    def _touch(self, pattern: str) -> None:
        self.writes.hincrby(self.keys.changed, pattern)
        self.due.add("archive")

    def _is_minor(self, pattern: Pattern) -> bool:
        """Whether nothing would be missed if only the archive had it for a while."""
        marked = pattern.ignored or pattern.accepted or pattern.apart
        return not (marked or len(pattern.variants) > 1 or pattern.id in self.rules)


def _only_recounted(before: Rule, rule: Rule) -> bool:
    """The budget goes by counts, so the files are looked at again each time one grows a tenth."""
    steps = {int(math.log(each.count + 1, 1.1)) for each in (before, rule)}
    return len(steps) == 1 and replace(before, count=rule.count) == rule


@contextmanager
def open_transaction(
    redis: Redis, leases: Leases, project: str, patience: float = 2.0 * LEASE_SECONDS
) -> Iterator[ProjectTransaction]:
    """The project's transaction, committed when the block ends without an error.

    Counting waits while it is open, so the block should do nothing slow.
    """
    key = keys.lease(f"project:{project}")
    with leases.hold([key], patience=patience) as lease, redis.pipeline() as writes:
        transaction = ProjectTransaction(
            ProjectStore(redis, project), redis.pipeline(transaction=False)
        )
        yield transaction
        if transaction.due:
            agenda.mark(transaction.writes, project, *transaction.due)
        if not transaction.writes.command_stack:
            return
        while True:
            writes.watch(key)
            if writes.get(key) != lease.token.encode():
                raise Fenced
            writes.multi()
            writes.command_stack.extend(transaction.writes.command_stack)
            try:
                writes.execute()
                return
            except WatchError as error:
                if error.__context__ is not None:  # a lost connection: it may have been committed
                    raise
                # The heartbeat renewed the lease just then, or it lapsed: look again.
