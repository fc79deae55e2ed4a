"""Changing one project's patterns and rules: one writer at a time, and all changes or none."""

import math
import time
from collections.abc import Container, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import groupby
from typing import NamedTuple

import structlog
from msgspec import json, msgpack
from msgspec.structs import replace
from redis import WatchError

from thrice.pipeline.learner import Changes, Learner
from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Folder, Settings
from thrice.pipeline.settings_merge import GivenSettings
from thrice.pipeline.stores.redis import keys, schedule
from thrice.pipeline.stores.redis.client import Pipeline, Redis
from thrice.pipeline.stores.redis.leases import Fenced, Leases
from thrice.pipeline.stores.redis.project import ProjectStore

log = structlog.get_logger()


class Triggers(NamedTuple):
    """The stages that a commit gives work, by what it changed."""

    on_change: tuple[str, ...]
    """Any pattern, or a rule by more than its count."""
    on_rule_change: tuple[str, ...]


class ProjectTransaction:
    """Stores what its `learner` decides. Reads through `store` show the state before that."""

    def __init__(self, store: ProjectStore, writes: Pipeline, triggers: Triggers) -> None:
        self._triggers = triggers
        self.store = store
        self.keys = store.keys
        self.learner = Learner(store, time.time())
        self.writes = writes
        """Commands queued here are part of the commit."""
        self.due: set[str] = set()
        """The stages that the commit gives work."""

    def update_metadata(self, rule: Rule) -> None:
        """Store bookkeeping about a rule, which gives no stage any work."""
        self.writes.hset(self.keys.rules, rule.pattern, json.encode(rule))

    def set_settings(self, settings: Settings) -> None:
        self.writes.set(self.keys.settings, json.encode(settings))

    def set_choices(self, path: str, choices: GivenSettings) -> None:
        """Store the settings that were given for a folder. This also lists the project."""
        self.writes.sadd(keys.PROJECTS, self.store.name)
        self.writes.hset(self.keys.choices, path, json.encode(choices))

    def attach(self, folder: Folder) -> None:
        self.writes.hset(self.keys.folders, folder.path, json.encode(folder))

    def detach(self, path: str) -> None:
        self.writes.hdel(self.keys.folders, path).hdel(self.keys.choices, path)

    def make_default(self) -> None:
        """Have events that name no project go to this one."""
        self.writes.set(keys.DEFAULT_PROJECT, self.store.name)

    def set_learned_with(self, signature: str) -> None:
        self.writes.set(self.keys.learned_with, signature)

    def drop_proposals(self) -> None:
        self.writes.delete(self.keys.proposals)

    def drop_findings(self, until: str) -> None:
        """Trim the findings that were counted."""
        self.writes.xtrim(self.keys.findings, minid=until, approximate=False)

    def drop_episode_state(self, episode: str) -> None:
        for generation in self.keys.episodes:
            self.writes.hdel(generation, episode)

    def evict(self, *patterns: str) -> None:
        """Take patterns out of Redis alone. The archive and Qdrant keep them."""
        self.writes.hdel(self.keys.patterns, *patterns)
        self.writes.zrem(self.keys.minor, *patterns)
        self.writes.unlink(*map(self.keys.runs, patterns))

    def replace_all(
        self, new: MemoryProject, hot: set[str], old: list[str], failures: set[str]
    ) -> None:
        """Replace the `old` patterns and all rules by those of a project that was learned again.

        `hot` are the new patterns that go to Redis. `failures` are the hashed ids of the events
        that made its records, which are never forgotten.
        """
        writes, at = self.writes, self.keys
        writes.unlink(at.patterns, at.minor, at.merged, at.rules, *map(at.runs, old))
        if hot:
            self._queue_patterns([new.by_id[id] for id in hot], new.rules())
        for id in filter(new.runs, hot):
            writes.sadd(at.runs(id), *new.runs(id))
        if new.aliases:
            writes.hset(at.merged, mapping=new.aliases)
        for rule in new.rules().values():
            self.update_metadata(rule)
        for ending, hashes in groupby(sorted(failures, key=_ending), _ending):
            writes.sadd(at.kept + ending, *hashes)
        writes.set(at.baseline, json.encode(new.baseline()))
        writes.set(at.remedies, json.encode(new.remedies()))
        writes.set(at.relearned, 1)

    def queue_changes(self) -> None:
        """Queue the commands that store the learner's changes."""
        changes, writes, at = self.learner.changes, self.writes, self.keys
        if (changes.patterns or changes.baseline) and self.store.is_new():
            writes.set(at.learned_with, self.store.learner_signature())
        if gone := [id for id, pattern in changes.patterns.items() if pattern is None]:
            self.evict(*gone)
        if changes.cleared_runs:
            writes.unlink(*map(at.runs, changes.cleared_runs))
        for id, runs in changes.new_runs.items():
            if runs:
                writes.sadd(at.runs(id), *runs)
        for fingerprint, pattern in changes.aliases.items():
            if pattern:
                writes.hset(at.merged, fingerprint, pattern)
            else:
                writes.hdel(at.merged, fingerprint)
        if saved := [pattern for pattern in changes.patterns.values() if pattern]:
            self._queue_patterns(saved, self.learner.rules)
        for id in {*changes.patterns, *self._queue_rules(changes)}:
            writes.hincrby(at.changed, id)
            self.due.update(self._triggers.on_change)
        if changes.baseline is not None:
            writes.set(at.baseline, json.encode(changes.baseline))
        if changes.remedies is not None:
            writes.set(at.remedies, json.encode(changes.remedies))
        if changes.records:
            writes.xadd(at.records, {"batch": msgpack.encode(changes.records)})
            writes.hincrby(keys.COUNTERS, "records", len(changes.records))

    def _queue_patterns(self, patterns: list[Pattern], with_rules: Container[str]) -> None:
        self.writes.hset(self.keys.patterns, mapping={p.id: json.encode(p) for p in patterns})
        minor = {
            pattern.id for pattern in patterns if pattern.is_minor and pattern.id not in with_rules
        }
        if minor:
            self.writes.zadd(self.keys.minor, dict.fromkeys(minor, time.time()))
        if major := {pattern.id for pattern in patterns} - minor:
            self.writes.zrem(self.keys.minor, *major)

    def _queue_rules(self, changes: Changes) -> list[str]:
        """Queue the changed rules, and return their patterns if more than a count changed."""
        stored, changed = self.store.rules(changes.rules) if changes.rules else {}, []
        for id, rule in changes.rules.items():
            if rule is None:
                self.writes.hdel(self.keys.rules, id)
            else:
                self.update_metadata(rule)
                self.writes.zrem(self.keys.minor, id)
            if rule and id not in stored and not rule.absorbed and not rule.edited:
                self._note_promotion(rule, changes)
            if not (rule and id in stored and _only_recounted(stored[id], rule)):
                changed.append(id)
                self.due.update(self._triggers.on_rule_change)
        return changed

    def _note_promotion(self, rule: Rule, changes: Changes) -> None:
        self.writes.hincrby(keys.COUNTERS, "promotions")
        records = (item.record for item in reversed(changes.records))
        episode = next((each.episode for each in records if each.fingerprint == rule.pattern), None)
        log.info(
            "promoted", project=rule.project, episode=episode, rule=rule.id, status=rule.status
        )


def _ending(id_hash: str) -> str:
    return id_hash[-3:]


def _only_recounted(before: Rule, rule: Rule) -> bool:
    """Whether only the count changed, and too little to write the files again.

    The budget ranks rules by count, so the files are checked each time that a count grows by a
    tenth.
    """
    steps = {int(math.log(each.count + 1, 1.1)) for each in (before, rule)}
    return len(steps) == 1 and replace(before, count=rule.count) == rule


def fence(leases: Leases, *projects: str) -> AbstractContextManager[None]:
    """Keep all transactions on these projects from committing or opening, to replace their keys."""
    return leases.seize([_lease_key(project) for project in projects])


def _lease_key(project: str) -> str:
    return keys.lease(f"project:{project}")


@contextmanager
def open_transaction(
    redis: Redis, leases: Leases, project: str, triggers: Triggers, patience: float
) -> Iterator[ProjectTransaction]:
    """The project's transaction, committed when the block ends without an error.

    Counting waits while it is open, so the block should do nothing slow.
    """
    key = _lease_key(project)
    with leases.hold([key], patience=patience) as lease, redis.pipeline() as writes:
        transaction = ProjectTransaction(
            ProjectStore(redis, project), redis.pipeline(transaction=False), triggers
        )
        yield transaction
        transaction.queue_changes()
        if transaction.due:
            schedule.enqueue(transaction.writes, project, *transaction.due)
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
