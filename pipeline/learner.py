"""The learner: findings in; patterns, rules and the baseline out.

It reads what is known through `Knowledge`, writes nothing, and gathers all that it decides in
`changes`. The workers store those in Redis; previews, `relearn` and tests keep them in memory.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import structlog
from msgspec.structs import replace

from thrice.pipeline.grouping.counting import (
    CountedRecord,
    add_record,
    join_patterns,
    new_pattern,
    variant_of,
)
from thrice.pipeline.grouping.remedies import shared_remedy
from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.findings import Finding, SuccessfulCommand
from thrice.pipeline.model.ids import numeric_hash
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.requests.suggestions import Choice
from thrice.pipeline.rules import promotion
from thrice.pipeline.rules.eligibility import evaluate

MAX_REMEDIES = 300

log = structlog.get_logger()


class Knowledge(Protocol):
    """One project as it stood before the learner's changes. Runs are given as their hashes."""

    def settings(self) -> Settings: ...

    def baseline(self) -> Baseline: ...

    def remedies(self) -> dict[str, str]:
        """The pattern that last showed each remedy."""

    def rules(self) -> dict[str, Rule]: ...

    def resolve(self, fingerprints: Iterable[str]) -> dict[str, str]: ...

    def patterns(self, ids: Iterable[str]) -> dict[str, Pattern]: ...

    def runs(self, pattern: str) -> set[str]: ...

    def counted(self, runs: Mapping[str, list[str]]) -> set[tuple[str, str]]:
        """Those of each pattern's runs that it has counted."""


@dataclass
class Changes:
    """Keyed by pattern id, but for `aliases`. None stands for something that is gone."""

    patterns: dict[str, Pattern | None] = field(default_factory=dict)
    rules: dict[str, Rule | None] = field(default_factory=dict)
    aliases: dict[str, str | None] = field(default_factory=dict)
    """A fingerprint's pattern, where their ids differ."""
    cleared_runs: set[str] = field(default_factory=set)
    new_runs: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    records: list[CountedRecord] = field(default_factory=list)
    baseline: Baseline | None = None
    remedies: dict[str, str] | None = None


class Learner:
    def __init__(self, known: Knowledge, now: float) -> None:
        self._known, self._now = known, now
        self.changes = Changes()

    @cached_property
    def settings(self) -> Settings:
        return self._known.settings()

    @cached_property
    def baseline(self) -> Baseline:
        return self._known.baseline()

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Every rule by the id of its pattern, with the changes so far."""
        return dict(self._known.rules())

    def apply(self, findings: list[Finding]) -> None:
        """Count the findings. The record that crosses the threshold makes the rule."""
        successes = [each for each in findings if isinstance(each, SuccessfulCommand)]
        failures = [each for each in findings if not isinstance(each, SuccessfulCommand)]
        ids = self._known.resolve({each.fingerprint for each in failures})
        patterns = self._known.patterns({*ids.values(), *self._add_successes(successes)})
        asked: dict[str, list[str]] = defaultdict(list)
        for each in failures:
            if isinstance(each, Record) and ids[each.fingerprint] in patterns:
                asked[ids[each.fingerprint]].append(numeric_hash(each.run))
        counted = self._known.counted(asked)

        for each in failures:
            id = ids[each.fingerprint]
            if isinstance(each, Record):
                pattern = patterns.get(id) or patterns.setdefault(id, new_pattern(each))
                run, new_runs = numeric_hash(each.run), self.changes.new_runs[id]
                is_new = (id, run) not in counted and run not in new_runs
                new_runs.add(run)
                self.changes.records.append(add_record(pattern, each, is_new))
            elif id in patterns:
                variant = variant_of(patterns[id], each.fingerprint)
                variant.evidence.add_attempt(each.run, each.attempt, variant.first.category)
        self._evaluate(patterns.values())
        for id, pattern in patterns.items():
            if self.changes.patterns[id]:
                self._merge_by_remedy(pattern)
        self._promote_changed()

    def forget(self, successes: Iterable[SuccessfulCommand]) -> None:
        """Take successes out of the baseline again."""
        for success in successes:
            self.baseline.remove(success)
            self.changes.baseline = self.baseline

    def update(self, *patterns: Pattern) -> None:
        """Evaluate patterns that were changed elsewhere, and update their rules."""
        self._evaluate(patterns)
        for pattern in patterns:
            self._promote(pattern)

    def suggest(self, choice: Choice) -> None:
        """Offer and withdraw suggestions, keeping any newer decisions and counts."""
        known = self._known.patterns(each.id for each in (*choice.offered, *choice.withdrawn))
        for pattern in choice.withdrawn:
            rule = self.rules.get(pattern.id)
            if rule and rule.is_open_suggestion and pattern.origin:
                self.remove(pattern)
            elif rule and rule.is_open_suggestion:
                self.update(replace(known[pattern.id], suggested=False))
        for pattern in choice.offered:
            before = known.get(pattern.id)
            if (after := self._with_evidence(before, pattern)) and after != before:
                self.update(after)

    def _with_evidence(self, before: Pattern | None, found: Pattern) -> Pattern | None:
        if before is None:
            return found if found.origin else None
        if not found.origin:
            return replace(before, suggested=True)
        rule = self.rules.get(before.id)
        if rule and not rule.is_open_suggestion:  # its words stay put
            return replace(before, runs=found.runs, quotes=found.quotes)
        new = {name: getattr(found, name) for name in ("variants", "runs", "quotes", "suggested")}
        new["replaces"] = found.replaces
        return replace(before, **new)

    def set_rule(self, rule: Rule) -> None:
        self.rules[rule.pattern] = self.changes.rules[rule.pattern] = rule

    def merge(self, one: Pattern, other: Pattern, why: str) -> Pattern:
        """Make two patterns one, under the older's id. The count is the union of their runs."""
        merged = self._merge(one, other, why)
        self._promote(merged)
        return merged

    def may_merge(self, one: Pattern, other: Pattern) -> bool:
        """Whether an automatic merge is allowed.

        It must not undo a person's decision, or extend a rejection to another job.
        """
        rules = [rule for pattern in (one, other) if (rule := self.rules.get(pattern.id))]
        if len(rules) == 2 and all(rule.is_decided for rule in rules):
            return False
        is_vetoed = one.ignored or other.ignored or any(rule.dismissed for rule in rules)
        if not is_vetoed or one.first.source != "tool":
            return True
        return len(rules) < 2 and not set(one.jobs).isdisjoint(other.jobs)

    def set_runs(self, pattern: Pattern, runs: Iterable[str]) -> None:
        """Replace the set of runs that the pattern has counted."""
        self.changes.cleared_runs.add(pattern.id)
        self.changes.new_runs[pattern.id] = hashes = {numeric_hash(run) for run in runs}
        pattern.runs = len(hashes)

    def set_variants(self, pattern: Pattern) -> None:
        """Map each of the pattern's fingerprints to it."""
        for variant in pattern.variants:
            is_own = variant.fingerprint == pattern.id
            self.changes.aliases[variant.fingerprint] = None if is_own else pattern.id

    def remove(self, pattern: Pattern) -> None:
        """Delete a pattern and its rule."""
        changes = self.changes
        changes.patterns[pattern.id] = None
        changes.cleared_runs.add(pattern.id)
        changes.new_runs.pop(pattern.id, None)
        changes.aliases |= dict.fromkeys(variant.fingerprint for variant in pattern.variants)
        if self.rules.pop(pattern.id, None):
            changes.rules[pattern.id] = None

    def _add_successes(self, successes: list[SuccessfulCommand]) -> list[str]:
        """Add to the baseline. Return the patterns whose rules these successes may refute."""
        if not successes:
            return []
        self.changes.baseline = self.baseline
        for success in successes:
            self.baseline.add(success)
        jobs = {success.job for success in successes}
        return [id for id, rule in self.rules.items() if not jobs.isdisjoint(rule.watches)]

    def _evaluate(self, patterns: Iterable[Pattern]) -> None:
        baseline, settings = self.baseline, self.settings
        for pattern in patterns:
            self.changes.patterns[pattern.id] = pattern
            try:
                evaluate(pattern, baseline, settings)
            except Exception:  # one pattern that cannot be judged must not stop the counting
                log.exception("evaluation failed", project=pattern.project, pattern=pattern.id)

    def _promote_changed(self) -> None:
        """Promote changed patterns, most frequent first, so that the rarer of two in conflict is
        held.
        """
        changed = [pattern for pattern in self.changes.patterns.values() if pattern]
        for pattern in sorted(changed, key=lambda pattern: -pattern.count):
            self._promote(pattern)

    def _promote(self, pattern: Pattern) -> None:
        before = self.rules.get(pattern.id)
        is_due = pattern.reason in (None, "held") or promotion.is_suggestion(pattern)
        if not is_due and before and before.is_open_suggestion:
            self.changes.rules[self.rules.pop(pattern.id).pattern] = None
        if not is_due and pattern.id not in self.rules:
            return
        others = [rule for rule in self.rules.values() if rule is not before]
        rule = promotion.promote(pattern, before, others, self.settings, self._now)
        if rule is not None and rule != before:
            self.set_rule(rule)

    def _merge_by_remedy(self, pattern: Pattern) -> None:
        if not pattern.remedies:
            return
        if self.changes.remedies is None:
            self.changes.remedies = self._known.remedies()
        index = self.changes.remedies
        for key in list(pattern.remedies):
            other = self._current(index.pop(key, pattern.id), pattern)
            why = other is not pattern and other and shared_remedy(pattern, other)
            if why and other and self.may_merge(pattern, other):
                pattern = self._merge(pattern, other, why)
            index[key] = pattern.id
        while len(index) > MAX_REMEDIES:
            del index[next(iter(index))]

    def _current(self, id: str, known: Pattern) -> Pattern | None:
        """The pattern that now has this id or has absorbed it, unless it is gone or cold."""
        if id == known.id:
            return known
        id = self.changes.aliases.get(id) or self._known.resolve([id])[id]
        if id in self.changes.patterns:
            return self.changes.patterns[id]
        return self._known.patterns([id]).get(id)

    def _merge(self, one: Pattern, other: Pattern, why: str) -> Pattern:
        older, newer = sorted((one, other), key=lambda pattern: (pattern.first_seen, pattern.id))
        changes = self.changes
        runs = self._known.runs(newer.id) | changes.new_runs[newer.id]
        shared = {run for _, run in self._known.counted({older.id: list(runs)})}
        older.runs += len(runs - shared - changes.new_runs[older.id])
        changes.new_runs[older.id] |= runs
        rules = [rule for id in (older.id, newer.id) if (rule := self.rules.get(id))]
        self.remove(newer)
        self.set_variants(join_patterns(older, newer, why))
        if rule := promotion.merged(rules):
            rule.pattern = older.id
            self.set_rule(rule)
        self._evaluate([older])
        return older
