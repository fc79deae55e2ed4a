"""The last look at what an operation answers, whichever command, route, hook or tool asked."""

from functools import cached_property
from typing import Any

from thrice.pipeline.safety.private import shown
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.events.values import structure
from thrice.producers.redact import redact
from thrice.producers.redact.personal import KINDS, mask, mask_value

_ADVICE = (
    *("guard", "briefing", "denial", "examples", "all_examples", "reflect", "rules", "patterns"),
    *("review", "report", "fates", "relearn", "dashboard", "effects"),
)
# Records of what happened keep their random-looking values, most of which are ids.
_EVIDENCE = ("records", "episodes", "dashboard.episode", "dashboard.failures")
# What is sent back to find things, what is run, and where files are.
_UNTOUCHED_FIELDS = frozenset(
    {"id", "event", "alias", "episode", "project", "pattern", "rule", "fingerprint", "time"}
    | {"next", "file", "files", "path", "left", "run", "enforced", "requires", "task"}
    | {"unwritten", "not_written", "notices", "kept_lines"}
)
_OWNERS_LINE = _UNTOUCHED_FIELDS | {"text", "replacement", "was"}
# `wanted_in` has looked at the first, and the others speak only of thrice itself.
_UNTOUCHED_OPERATIONS = ("rules.wanted", "rules.files", "dashboard.standing", "dashboard.stages")


def screened(operation: str, answer: Any, store: ProjectStore) -> Any:
    """`answer` is JSON. Operations that pass on no agent's or person's text are left alone."""
    is_evidence = operation.startswith(_EVIDENCE)
    if operation in _UNTOUCHED_OPERATIONS or not (is_evidence or operation.startswith(_ADVICE)):
        return answer
    return _Screen(store, is_evidence).value(answer)


class _Screen:
    """Nearly all text holds nothing private, so the project is read only for text that does."""

    def __init__(self, store: ProjectStore, is_evidence: bool) -> None:
        self._store, self._is_evidence = store, is_evidence

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        if not isinstance(value, dict):
            return value
        untouched = _OWNERS_LINE if value.get("kind") == "stale line" else _UNTOUCHED_FIELDS
        return {
            key: item
            if key in untouched and not isinstance(item, dict)
            else self.value(self._arguments(item) if key == "input" else item)
            for key, item in value.items()
        }

    def _arguments(self, given: Any) -> Any:
        """In a tool's arguments, it may be the key that gives a value away."""
        return mask_value(structure("input", given), self._kinds)

    def _text(self, text: str) -> str:
        if self._shown(text, KINDS) == text:
            return text
        return redact(text) if text in self._written_by_people else self._shown(text, self._kinds)

    def _shown(self, text: str, kinds: tuple[str, ...]) -> str:
        return mask(redact(text), kinds) if self._is_evidence else shown(text, kinds)

    @cached_property
    def _kinds(self) -> tuple[str, ...]:
        return self._store.settings().mask

    @cached_property
    def _written_by_people(self) -> set[str]:
        rules = [rule for rule in self._store.rules().values() if rule.edited]
        earlier = {act.text for r in rules for act in r.history if act.action in ("add", "edit")}
        return earlier | {rule.text for rule in rules}
