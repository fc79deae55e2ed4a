"""Learning a project again from its events, while rules' ids and people's decisions carry over.

Fingerprints may change from one learner to the next, but events do not. So an old pattern's heir
is the new one that took most of its events.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import structlog
from msgspec import msgpack
from msgspec.structs import replace

from thrice.pipeline.grouping.counting import CountedRecord, new_pattern
from thrice.pipeline.grouping.remedies import SAME_REMEDY, are_kept_apart
from thrice.pipeline.learner import Learner
from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.findings import Finding
from thrice.pipeline.model.ids import digest, numeric_hash
from thrice.pipeline.model.pattern import MERGED_BY_A_PERSON, Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.rules import promotion
from thrice.producers.events import Event, clean

BATCH = 2000
OPEN_EPISODES = 20_000

OldRules = list[tuple[Rule, Pattern]]

_NO_EPISODE = {"episode": None} | dict.fromkeys(
    ("event", "goal", "action", "situation", "words"), ""
)
_FINDINGS = msgpack.Decoder(list[Finding])

log = structlog.get_logger()


class Difference(NamedTuple):
    added: list[Rule]
    reworded: list[tuple[Rule, Rule]]
    withdrawn: list[tuple[Rule, str]]
    """Each withdrawn rule, with the reason."""


class Relearning:
    """`observe` all events, then `learn` once, then `carry_over` once."""

    def __init__(self, settings: Settings) -> None:
        self.project = MemoryProject(settings)
        self._observed: set[str] = set()
        self._findings: list[bytes] = []
        self._records: list[bytes] = []
        self._first: dict[str, Record] = {}
        self._fingerprints: dict[tuple[str, bool], list[str]] = defaultdict(list)
        self._heirs: dict[str, Counter[str]] = defaultdict(Counter)
        """For each old fingerprint, how many of its events each new one took."""

    def observe(self, events: Iterable[Event]) -> None:
        found: list[Finding] = []
        episodes = self.project.episodes
        for event in events:
            if (id := numeric_hash(event["id"])) in self._observed:
                continue
            self._observed.add(id)
            if (episode := event.get("episode")) in episodes:
                episodes[episode] = episodes.pop(episode)
            try:
                # An earlier release knew fewer forms of secrets.
                found += self.project.observe(clean(event))
            except Exception:  # its old records then stand, as those of an event that is gone do
                log.exception("detection failed", project=event["project"], id=event["id"])
                self._observed.discard(id)
            if len(episodes) > OPEN_EPISODES:
                del episodes[next(iter(episodes))]
        self._keep(found)

    def learn(
        self, records: Iterable[Record], patterns: list[Pattern], rules: dict[str, Rule]
    ) -> set[str]:
        """Learn again, given the present state. Return the ids of obsolete records."""
        gone = self._match(records)
        self._keep_apart(patterns)
        decided = [p for p in patterns if p.ignored or (p.id in rules and rules[p.id].is_decided)]
        for old in decided:
            self._protect(old, rules.get(old.id))
        findings = (each for data in self._findings for each in _FINDINGS.decode(data))
        while batch := list(islice(findings, BATCH)):
            tallied = self.project.learn(batch)
            gone -= {item.record.id for item in tallied}
            self._records.append(msgpack.encode(tallied))
        self.project.rules().clear()
        for pattern in patterns:
            self._merge_again(pattern, by_remedy_too=pattern in decided)
        return gone

    def records(self) -> Iterator[CountedRecord]:
        for data in self._records:
            yield from msgpack.decode(data, type=list[CountedRecord])

    def carry_over(self, patterns: list[Pattern], rules: dict[str, Rule]) -> Difference:
        self.project.rules().clear()
        by_heir: dict[str, OldRules] = defaultdict(list)
        with self.project.learner() as learner:
            for old in patterns:
                heir, rule = self._heir(old), rules.get(old.id)
                if heir:
                    heir.ignored |= old.ignored
                    heir.accepted |= old.accepted
                    heir.suggested |= old.suggested and heir.first.lasting
                    if old.worded:
                        heir.worded, heir.worded_from = old.worded, old.worded_from
                if rule and heir:
                    by_heir[heir.id].append((rule, old))
                elif rule or (old.ignored and not heir):
                    self._keep_without_records(learner, rule, old)
            for id, old_rules in by_heir.items():
                for rule, old in _transfer_rule(learner, self.project.by_id[id], old_rules):
                    self._keep_without_records(learner, rule, old)
            learner.update(*sorted(self.project.by_id.values(), key=lambda each: -each.count))
        before = [rules[old.id] for old in patterns if old.id in rules]
        return _difference(before, list(self.project.rules().values()))

    def _keep(self, findings: list[Finding]) -> None:
        """Keep findings for `learn`, encoded to save memory."""
        for record in findings:
            if isinstance(record, Record):
                self._first.setdefault(record.fingerprint, record)
                self._fingerprints[_event_of(record)].append(record.fingerprint)
        self._findings.append(msgpack.encode(findings))

    def _match(self, records: Iterable[Record]) -> set[str]:
        """Match old fingerprints to new ones by their events, and return the old records' ids.

        A record whose event is not in the archive is counted again as it is.
        """
        ids, orphans = set(), []
        for record in records:
            ids.add(record.id)
            if numeric_hash(record.event) in self._observed:
                self._heirs[record.fingerprint].update(
                    self._fingerprints.get(_event_of(record), ())
                )
            else:
                self._heirs[record.fingerprint][record.fingerprint] += 1
                orphans.append(record)
        self._keep([*orphans])
        self._findings.insert(0, self._findings.pop())
        return ids

    def _successor(self, fingerprint: str) -> str | None:
        took = self._heirs[fingerprint]
        best = max(took, key=lambda new: (took[new], new == fingerprint), default=fingerprint)
        return best if best in self._first else None

    def _protect(self, old: Pattern, rule: Rule | None) -> None:
        """Give the learner a person's decision in advance, so that no merge overrides it."""
        if id := self._successor(old.id):
            self.project.by_id.setdefault(id, new_pattern(self._first[id])).ignored = old.ignored
            if rule:
                self.project.rules()[id] = replace(rule, pattern=id)

    def _keep_without_records(self, learner: Learner, rule: Rule | None, old: Pattern) -> None:
        """Keep a rule or an ignored pattern that has no records left, in case its failure returns.

        Details of the episode are removed, since `forget` finds patterns only through their
        records.
        """
        free = [each for each in old.variants if each.fingerprint not in self._first]
        firsts = [each.first for each in free]
        firsts = firsts or [replace(old.first, fingerprint=digest("kept", old.id))]
        if old.occurrences:
            firsts = [replace(first, **_NO_EPISODE) for first in firsts]
        variants = [
            Variant(first=first, first_seen=old.first_seen, last_seen=old.last_seen)
            for first in firsts
        ]
        pattern = replace(old, id=firsts[0].fingerprint, variants=variants, apart=[])
        if old.occurrences:
            pattern.runs, pattern.version = 0, 0  # an earlier learner's words stand
        if rule:
            learner.set_rule(replace(rule, pattern=pattern.id))
        learner.set_variants(pattern)
        learner.update(pattern)

    def _heir(self, old: Pattern) -> Pattern | None:
        runs: Counter[str] = Counter()
        for variant in old.variants:
            if successor := self._successor(variant.fingerprint):
                runs[self.project.aliases.get(successor, successor)] += variant.occurrences
        return next((self.project.by_id[id] for id, _ in runs.most_common(1)), None)

    def _keep_apart(self, patterns: list[Pattern]) -> None:
        """Create split patterns in advance, so that the learner keeps them apart."""
        for old in (each for each in patterns if each.apart):
            own = {self._successor(variant.fingerprint) for variant in old.variants}
            others = {each for each in map(self._successor, old.apart) if each and each not in own}
            for id in filter(None, own):
                self.project.by_id.setdefault(id, new_pattern(self._first[id])).apart += sorted(
                    others
                )

    def _merge_again(self, old: Pattern, by_remedy_too: bool) -> None:
        """Repeat the merges made by a person or by meaning. The learner repeats those by remedy."""
        for variant in old.variants[1:]:
            one, other = (
                self._heir(replace(old, variants=[v])) for v in (old.variants[0], variant)
            )
            is_made = variant.joined.startswith(SAME_REMEDY) and not by_remedy_too
            if not one or not other or one is other or is_made:
                continue
            alike = one.first.category == other.first.category and not are_kept_apart(one, other)
            if alike or variant.joined == MERGED_BY_A_PERSON:
                with self.project.learner() as learner:
                    learner.merge(one, other, variant.joined)


def _event_of(record: Record) -> tuple[str, bool]:
    return record.event, record.type == "RETRY_EXCEEDED"


def _transfer_rule(learner: Learner, heir: Pattern, old_rules: OldRules) -> OldRules:
    """Give the new pattern one of the old rules, which absorbs the undecided others.

    Return the others that a person has decided on.
    """
    old_rules.sort(key=lambda each: (each[0].status != "active", not each[0].is_decided))
    (rule, old), *others = old_rules
    fresh = promotion.new_rule(heir, rule.promoted)
    rule = replace(rule, pattern=heir.id, absorbed=[*rule.absorbed])
    if old.id != heir.id:
        rule.type, rule.title, rule.cause = fresh.type, fresh.title, fresh.cause
    for other, _ in others:
        if not other.is_decided:
            rule.absorbed += [other.id, *other.absorbed]
            rule.keys = [*rule.keys, *other.keys]
    learner.set_rule(rule)
    return [each for each in others if each[0].is_decided]


def _difference(before: list[Rule], after: list[Rule]) -> Difference:
    """The active or held rules that were added, reworded and withdrawn."""
    was = {rule.id: rule for rule in before if rule.status != "retired"}
    now = {rule.id: rule for rule in after}
    heirs = {id: rule.id for rule in after for id in rule.absorbed}
    added = [rule for rule in after if rule.status != "retired" and rule.id not in was]
    difference = Difference(added, [], [])
    for id, old in was.items():
        if id not in now:
            why = (
                f"it is now part of rule {heirs[id]}"
                if id in heirs
                else "it is no longer suggested"
            )
            difference.withdrawn.append((old, why))
        elif now[id].status == "retired":
            difference.withdrawn.append((old, now[id].why))
        elif now[id].proposed not in ("", old.proposed):
            waiting = replace(now[id], text=now[id].proposed, why="the new words wait for review")
            difference.reworded.append((old, waiting))
        elif now[id].text != old.text or now[id].status != old.status:
            difference.reworded.append((old, now[id]))
    return difference
