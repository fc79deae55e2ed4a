"""Layer 4: a lesson that may be served, and all by which it can be found."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from thrice.pipeline.guardrails.invocation import SQL, Invocation, invocations
from thrice.pipeline.guardrails.purposes import with_purposes
from thrice.pipeline.patterns.concepts import concepts, names
from thrice.pipeline.patterns.kinship import meaning
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.rules.rule import Rule

MAX_KEYS = 32
MAX_GOALS = 4
_READ = 400


@dataclass(frozen=True)
class Guardrail:
    id: str
    text: str
    pattern: Pattern | None
    """None for a rule that a person added."""
    rule: Rule | None
    """None under the threshold."""

    @property
    def count(self) -> int:
        return self.pattern.count if self.pattern else 0

    @property
    def type(self) -> str:
        return self.pattern.type if self.pattern else "CORRECTION"

    @property
    def detected(self) -> bool:
        """Whether its words are a program's. Those of people and agents say more about it."""
        return self.pattern is not None and self.pattern.first.source == "tool"

    @property
    def established(self) -> bool:
        """Whether it is a rule or a person's standing wish, and so worth more embeddings."""
        return bool(self.rule or (self.pattern and self.pattern.first.source == "user"))

    @property
    def subject(self) -> str:
        """What is missing or refused."""
        return self.pattern.first.subject.lower() if self.pattern else ""

    @property
    def is_missing(self) -> bool:
        """Whether `subject` is a program or module that is not there."""
        return self.pattern is not None and self.pattern.first.diagnosis == "missing"

    def spares(self, call: Invocation) -> bool:
        """Whether the failure takes an option or a name that this call does not have."""
        needs = self.pattern and self.pattern.first.diagnosis in ("unknown option", "missing task")
        return bool(needs) and self.subject not in call.text.lower()

    @property
    def description(self) -> str:
        """The text to embed. Most causes never recur, so theirs is the one that grouping embeds."""
        if self.pattern is None or (self.established and self.pattern.first.source != "report"):
            return self.text[:_READ]
        return (
            f"{meaning(self.pattern)} {self.text}"[:_READ] if self.rule else meaning(self.pattern)
        )

    @cached_property
    def goals(self) -> list[str]:
        """What agents were trying to do when it struck."""
        variants = self.pattern.variants if self.pattern else []
        goals = dict.fromkeys(goal for variant in variants for goal in variant.evidence.goals)
        return list(goals)[:MAX_GOALS]

    @cached_property
    def calls(self) -> list[Invocation]:
        """The calls that failed."""
        shapes: Counter[str] = Counter()
        for variant in self.pattern.variants if self.pattern else []:
            shapes.update(variant.evidence.commands)
        # A shape's placeholder would be read as a redirection.
        typed = [shape.replace("<path>", "a/b") for shape, _ in shapes.most_common(6) if shape]
        calls = [call for text in typed for call in invocations(text)]
        if self.pattern and not typed:
            return [call for call in invocations(self.pattern.first.action) if call.program == SQL]
        return calls

    @cached_property
    def topics(self) -> frozenset[str]:
        return with_purposes(concepts(self._wording))

    @cached_property
    def names(self) -> frozenset[str]:
        return names(self._wording) | ({self.subject} - {""})

    @property
    def keys(self) -> list[str]:
        """Exact terms for the index, the most telling first."""
        programs = [call.program.lower() for call in self.calls if call.program]
        goal = concepts(self.goals[0]) if self.goals else frozenset()
        keys = [*programs, *sorted(self.names), *sorted(self.topics), *sorted(goal)]
        return list(dict.fromkeys(keys))[:MAX_KEYS]

    @cached_property
    def _wording(self) -> str:
        if self.pattern is None or self.pattern.first.source in ("user", "customer"):
            return self.text[:_READ]
        first = self.pattern.first
        if self.detected:
            edited = self.text if self.rule and self.rule.edited else ""
            return f"{meaning(self.pattern)} {first.command} {self.pattern.fix} {edited}"[:_READ]
        parts = (self.text, first.cause, first.title, first.situation)
        return ". ".join(part[:_READ] for part in dict.fromkeys(parts))


def guardrail(id: str, pattern: Pattern | None, rule: Rule | None) -> Guardrail | None:
    """What may be served, if anything. Once there is a rule, the rule decides."""
    if rule is not None:
        return Guardrail(id, rule.text, pattern, rule) if rule.status == "active" else None
    if pattern is not None and pattern.servable and pattern.text:
        return Guardrail(id, pattern.text, pattern, None)
    return None
