"""A guardrail is a lesson that `guard` may return, with the terms by which it is found."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from thrice.pipeline.grouping.merge import meaning
from thrice.pipeline.guardrails.invocation import SQL, Invocation, invocations
from thrice.pipeline.guardrails.purposes import languages, purposes
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import NAMED_CHECKS, Source
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.instruction import instruction_of
from thrice.pipeline.safety.screen import plain
from thrice.pipeline.text.concepts import concepts, names

MAX_KEYS = 32
MAX_GOALS = 4
MAX_CALLS = 6
_READ = 400
_PLACEHOLDER = re.compile(r"<\w+>")


@dataclass(frozen=True)
class Guardrail:
    pattern: Pattern
    rule: Rule | None
    """None for a pattern that is still below the threshold."""

    @property
    def text(self) -> str:
        return self.rule.text if self.rule else self.pattern.text

    @property
    def instruction(self) -> str:
        """A mined text without its reason. Words of a person, an agent or a model stay whole."""
        pattern = self.pattern
        is_reworded = self.text != pattern.text or self.text == plain(pattern.worded)
        is_mined = self.source == "tool" and not (pattern.given_lesson or is_reworded)
        return (instruction_of(self.text) if is_mined else "") or self.text

    @property
    def source(self) -> Source:
        return self.pattern.first.source

    @property
    def established(self) -> bool:
        """Whether it is a rule or a user's correction. These are matched more readily."""
        return self.rule is not None or self.source == "user"

    @property
    def subject(self) -> str:
        """What is missing or refused."""
        return self.pattern.first.subject.lower()

    @property
    def missing(self) -> str | None:
        """The program or module that is not there."""
        return self.subject if self.pattern.first.diagnosis == "missing" else None

    @property
    def description(self) -> str:
        """The text to embed. Unless `established`, it is what grouping has already embedded."""
        if not self.established:
            return meaning(self.pattern)
        cause = meaning(self.pattern) if self.source == "report" else ""
        uses = ", ".join(self.uses)
        return f"{cause} {self.text}".strip()[:_READ] + (f" For {uses}." if uses else "")

    @cached_property
    def goals(self) -> list[str]:
        """The goals of the episodes that had the failure. Empty for a linter's finding."""
        if self.pattern.first.diagnosis in NAMED_CHECKS:
            return []
        goals = (goal for variant in self.pattern.variants for goal in variant.evidence.goals)
        return list(dict.fromkeys(goals))[:MAX_GOALS]

    @cached_property
    def calls(self) -> list[Invocation]:
        """The calls that failed."""
        shapes: Counter[str] = Counter()
        for variant in self.pattern.variants:
            shapes.update(variant.evidence.commands)
        # A shape's placeholder would be read as a redirection.
        typed = [
            shape.replace("<path>", "a/b").replace("<url>", "a://b")
            for shape, _ in shapes.most_common(MAX_CALLS)
        ]
        if not any(typed):
            return [call for call in invocations(self.pattern.first.action) if call.program == SQL]
        return [call for text in typed for call in invocations(text)]

    @cached_property
    def topics(self) -> frozenset[str]:
        return concepts(self._wording).union(*map(concepts, self.uses))

    @cached_property
    def uses(self) -> list[str]:
        """What the failing tools are for. Tools that appear only in the fix are left out."""
        fix = concepts(self.pattern.fix) - concepts(self.pattern.first.command)
        return purposes(concepts(self._wording) - fix)

    @cached_property
    def languages(self) -> set[str]:
        return languages(self._wording)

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
        first = self.pattern.first
        parts = [self.text]
        if self.source == "report":
            parts += [first.cause, first.title, first.situation]
        elif self.source == "tool" and not (self.rule and self.rule.edited):
            # Without thrice's own phrases, which every such rule shares.
            parts = [meaning(self.pattern), _PLACEHOLDER.sub("", first.command), self.pattern.fix]
        return ". ".join(part[:_READ] for part in dict.fromkeys(parts))


def guardrail(pattern: Pattern | None, rule: Rule | None) -> Guardrail | None:
    """The guardrail for a pattern and its rule, or None if it may not be served."""
    if pattern and (rule.status == "active" if rule else pattern.servable and pattern.teaches):
        return Guardrail(pattern, rule)
    return None
