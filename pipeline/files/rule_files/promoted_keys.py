"""`.learnings/promoted.json`: the keys of the patterns that were ever promoted in a folder."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from thrice.pipeline.files import disk
from thrice.pipeline.files.learnings import as_json
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.lifecycle import DELETED_BY_HAND, restore

NAME = "promoted.json"
PROMOTED_BEFORE = "promoted.json lists it; `thrice promote --force` adds it again"

_KEY = re.compile(r'"([A-Z_]{1,40}:[0-9a-f]{8}[\w-]{0,40})"')
_UPDATED = re.compile(r'"last_updated" ?: ?"([^"]{1,40})"')


@dataclass(frozen=True)
class PromotedKeys:
    keys: frozenset[str]
    updated: float | None

    def released(self, rule: Rule) -> bool:
        """Whether a person removed the rule's key. A list older than the rule does not count."""
        is_older = self.updated is not None and self.updated < rule.promoted
        return rule.written and bool(rule.keys) and self.keys.isdisjoint(rule.keys) and not is_older


def read(folder: Path) -> PromotedKeys | None:
    """Read the file by searching for keys, so that broken JSON or a merge conflict loses none."""
    data = disk.read_bytes(folder / NAME)
    if data is None:
        return None
    text = disk.decode(data)
    try:
        updated = max(datetime.fromisoformat(t).timestamp() for t in _UPDATED.findall(text))
    except (ValueError, OverflowError):
        updated = None
    return PromotedKeys(frozenset(_KEY.findall(text)), updated)


def add(folder: Path, keys: Iterable[str], now: float) -> None:
    """Add keys, and never drop one."""
    disk.make_record_folder(folder)
    with disk.locked(folder):
        listed = read(folder)
        union = {*keys, *(listed.keys if listed else ())}
        if listed is None or union != listed.keys:
            updated = datetime.fromtimestamp(now).astimezone().isoformat()
            content = {"last_updated": updated, "promoted_keys": sorted(union)}
            disk.replace_file(folder / NAME, as_json(content))


def remove(folder: Path, keys: Iterable[str]) -> None:
    """Remove keys. Only `forget` does, so that what was forgotten can be learned again."""
    if (listed := read(folder)) and (left := listed.keys - set(keys)) != listed.keys:
        updated = datetime.fromtimestamp(listed.updated or 0).astimezone().isoformat()
        with disk.locked(folder):
            content = {"last_updated": updated, "promoted_keys": sorted(left)}
            disk.replace_file(folder / NAME, as_json(content))


def readmitted(rules: Iterable[Rule], lists: Iterable[PromotedKeys], force: bool) -> list[Rule]:
    """Restore the deleted rules whose keys a person removed from a list; with `force`, all."""
    lists = list(lists)
    return [
        restore(rule)
        for rule in rules
        if (rule.why == DELETED_BY_HAND and (force or any(each.released(rule) for each in lists)))
        or (force and rule.left_out == PROMOTED_BEFORE)
    ]
