"""A pattern is one cause of failure. It has a variant for each fingerprint."""

from collections import Counter
from typing import Literal, NamedTuple

from msgspec import Struct, field

from thrice.pipeline.model.evidence import Evidence, Observation
from thrice.pipeline.model.record import Record

Reason = Literal["below_threshold", "work", "transient", "no_remedy", "held", "ignored"]

Origin = Literal["request", "note", "reflection"]

MERGED_BY_A_PERSON = "a person merged them"


class Quote(Struct, frozen=True):
    event: str
    episode: str
    time: float
    text: str


class Variant(Struct, omit_defaults=True, kw_only=True):
    """The records that share a fingerprint. It is never divided, so a merge can be undone."""

    first: Record
    last_seen: float
    first_seen: float
    occurrences: int = 0
    joined: str = ""
    """Why it is in this pattern, in words; empty for the variant that began it."""
    evidence: Evidence = field(default_factory=Evidence)

    @property
    def fingerprint(self) -> str:
        return self.first.fingerprint


class Pattern(Struct, omit_defaults=True, kw_only=True):
    id: str
    project: str
    variants: list[Variant]
    runs: int = 0
    """Distinct runs over all variants."""
    count: int = 0
    """What the threshold sees: `runs`, unless the project counts every occurrence."""
    version: int = 1
    """The `LEARNER_VERSION` that last added evidence."""

    # Decided by `eligibility.evaluate`.
    text: str = ""
    """The lesson: one or two plain sentences."""
    fix: str = ""
    """What identifies the fix seen in the runs, such as a command's name; empty if none is."""
    fix_terms: list[str] = []
    """What several runs had in common in getting past it, best first."""
    remedies: list[str] = []
    """Names for its proven remedies. Patterns that share one are merged."""
    reason: Reason | None = "below_threshold"
    """Why it gets no rule; None if it deserves one."""
    why: str = ""
    """The reason in words, for people."""
    idle: bool = False
    """As the evidence stands, no count would earn it a rule."""
    servable: bool = False
    """Whether lookups may return it, with or without a rule."""

    # Decided by `requests`, from what people typed.
    suggested: bool = False
    """It is offered to people as a rule, though it has not earned one."""
    origin: Origin | None = None
    """For a pattern that has no records: where its lesson comes from."""
    quotes: list[Quote] = []
    """With an origin, the words that it rests on: a quote from each recent conversation."""
    replaces: list[str] = []
    """The suggestions that it puts in better words."""

    # Decided by people, or by a language model.
    ignored: bool = False
    accepted: bool = False
    """A person promoted it, whatever its count and category."""
    apart: list[str] = []
    """Fingerprints that a person split from this pattern, never to be merged again."""
    worded: str = ""
    """A language model's wording of `worded_from`."""
    worded_from: str = ""

    @property
    def first(self) -> Record:
        return self.variants[0].first

    @property
    def type(self) -> str:
        return self.first.type

    @property
    def fingerprints(self) -> list[str]:
        return [variant.fingerprint for variant in self.variants]

    @property
    def observations(self) -> list[Observation]:
        """One for each run, whichever variants it met."""
        if len(self.variants) == 1:
            return list(self.variants[0].evidence.observations.values())
        runs: dict[str, Observation] = {}
        for variant in self.variants:
            for run, seen in variant.evidence.observations.items():
                earlier = runs.get(run, Observation(seen.category))
                attempts, dropped = earlier.attempts + seen.attempts, earlier.dropped + seen.dropped
                runs[run] = Observation(earlier.category, attempts, dropped)
        return list(runs.values())

    @property
    def jobs(self) -> list[str]:
        """What the failing calls did, the commonest first."""
        runs: Counter[str] = Counter()
        for variant in self.variants:
            runs.update(variant.evidence.jobs or variant.evidence.commands)
        return [job for job, _ in runs.most_common() if job]

    @property
    def given_lesson(self) -> str:
        """The lesson in a person's or an agent's own words, if one gave it."""
        lessons = (each.evidence.lesson or each.first.lesson for each in self.variants)
        return next(filter(None, lessons), "")

    @property
    def is_minor(self) -> bool:
        """Whether, with no rule, it may be evicted from Redis: it has no decision and no merge."""
        return not (self.ignored or self.accepted or self.apart or len(self.variants) > 1)

    @property
    def is_nearing(self) -> bool:
        """Whether it lacks only repeats to become a rule."""
        return self.reason == "below_threshold" and not self.idle

    @property
    def teaches(self) -> bool:
        """Whether it has a proven remedy or its reporter's lesson, and so helps without a rule."""
        reported = self.first.source == "report"
        return bool(self.fix) or (
            reported and any(variant.evidence.lesson for variant in self.variants)
        )

    @property
    def occurrences(self) -> int:
        return sum(variant.occurrences for variant in self.variants)

    @property
    def first_seen(self) -> float:
        return min(variant.first_seen for variant in self.variants)

    @property
    def last_seen(self) -> float:
        return max(variant.last_seen for variant in self.variants)


class PatternChange(NamedTuple):
    """A new version of a pattern, to be indexed in Qdrant."""

    id: str
    version: int
    pattern: Pattern | None
    """None if it is gone."""
    indexed: int = 0
    """The last version that went through the whole of the `group` stage."""
