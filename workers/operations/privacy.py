"""Masks secrets and personal data in every operation's result."""

from functools import cached_property
from typing import Any

from thrice.pipeline.safety.private import shown
from thrice.pipeline.stores.redis.project import ProjectStore
from thrice.producers.events.values import structure
from thrice.producers.redact import redact
from thrice.producers.redact.personal import KINDS, mask, mask_value

# Records of what happened keep their random-looking values, most of which are ids.
_EVIDENCE = ("records", "episodes", "dashboard.episode", "dashboard.failures")
# What is sent back to find things, what is run, and where files are.
_UNTOUCHED_FIELDS = frozenset(
    {"id", "event", "alias", "episode", "project", "pattern", "rule", "fingerprint", "time"}
    | {"next", "file", "files", "path", "left", "run", "enforced", "requires", "task"}
    | {"unwritten", "not_written", "notices", "kept_lines"}
)
_OWNERS_LINE = _UNTOUCHED_FIELDS | {"text", "replacement", "was"}
# Any other operation is screened, so a new one is safe unless it is added here.
_UNTOUCHED_OPERATIONS = frozenset(
    # These have had the last look already, and their text is compared with files.
    {"rules.wanted", "audit"}
    # These speak only of thrice itself.
    | {"status", "wait", "projects", "folders", "attach", "detach", "look", "wake", "totals"}
    | {"tokens", "tokens.create", "tokens.revoke", "curation", "curate", "rules.files"}
    | {"backup", "restore", "repair", "prune", "reindex", "dashboard.standing", "dashboard.stages"}
    | {"forget.episode", "forget.project", "forget.text"}
    # Dead letters belong to no project, and are masked as they are stored.
    | {"dead_letters", "dead_letters.replay", "dead_letters.clear"}
)


def screened(operation: str, answer: Any, store: ProjectStore) -> Any:
    """An operation's JSON answer, masked. One that holds no user's text is left alone."""
    if operation in _UNTOUCHED_OPERATIONS:
        return answer
    return _Screen(store, operation.startswith(_EVIDENCE)).value(answer)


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
