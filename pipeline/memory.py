"""A project kept in memory: the same observer and learner as the workers', with no stack."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from thrice.pipeline.grouping.counting import CountedRecord
from thrice.pipeline.learner import Learner
from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.findings import Finding
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.observer import EpisodeState, observe
from thrice.producers.environment.masking import masked
from thrice.producers.events import Event

T = TypeVar("T")


class MemoryProject:
    """It does all that the `drain` and `count` stages do. Grouping by meaning is left out."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._baseline = Baseline()
        self._remedies: dict[str, str] = {}
        self._rules: dict[str, Rule] = {}
        self._runs: dict[str, set[str]] = defaultdict(set)
        self.aliases: dict[str, str] = {}
        self.by_id: dict[str, Pattern] = {}
        self.episodes: dict[str, EpisodeState] = defaultdict(EpisodeState)

    def observe(self, event: Event) -> list[Finding]:
        state = self.episodes[event["episode"]] if event.get("episode") else EpisodeState()
        return observe(state, masked(event, self._settings.mask), self._settings.detect)

    def learn(self, findings: list[Finding]) -> list[CountedRecord]:
        with self.learner() as learner:
            learner.apply(findings)
        return learner.changes.records

    @contextmanager
    def learner(self) -> Iterator[Learner]:
        """A learner whose changes are kept when the block ends."""
        learner = Learner(self, time.time())
        yield learner
        changes = learner.changes
        _update(self.by_id, changes.patterns)
        _update(self._rules, changes.rules)
        _update(self.aliases, changes.aliases)
        for id in changes.cleared_runs:
            self._runs.pop(id, None)
        for id, runs in changes.new_runs.items():
            self._runs[id] |= runs

    def settings(self) -> Settings:
        return self._settings

    def baseline(self) -> Baseline:
        return self._baseline

    def remedies(self) -> dict[str, str]:
        return self._remedies

    def rules(self) -> dict[str, Rule]:
        return self._rules

    def resolve(self, fingerprints: Iterable[str]) -> dict[str, str]:
        return {name: self.aliases.get(name, name) for name in fingerprints}

    def patterns(self, ids: Iterable[str]) -> dict[str, Pattern]:
        return {id: self.by_id[id] for id in ids if id in self.by_id}

    def runs(self, pattern: str) -> set[str]:
        return self._runs.get(pattern, set())

    def counted(self, runs: Mapping[str, list[str]]) -> set[tuple[str, str]]:
        return {(id, run) for id, asked in runs.items() for run in asked if run in self.runs(id)}


def _update(kept: dict[str, T], changes: Mapping[str, T | None]) -> None:
    for key, value in changes.items():
        if value is None:
            kept.pop(key, None)
        else:
            kept[key] = value
