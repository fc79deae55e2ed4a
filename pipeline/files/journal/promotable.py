"""Reading agent-failure-loop's `promotable.json`, when its records are not at hand."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from thrice.pipeline.files import disk
from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.events import FAILURE_TYPES

MAX_COUNT = 1000


class _Item(msgspec.Struct):
    pattern_key: str
    count: int
    type: str = "ERROR"
    title: str = ""
    cause: str = ""
    lesson: str = ""
    suggested_rule: str = ""
    first_seen: str | None = None
    last_seen: str | None = None
    rule: str = ""
    """Set only in items that thrice wrote, which are skipped."""


def events(folder: Path) -> Iterator[dict[str, Any]]:
    """A `failure` event for each count of each listed pattern."""
    path = folder / "promotable.json"
    data = disk.read_bytes(path) or b"[]"
    try:
        items = msgspec.convert(json.loads(data), list[_Item], strict=False)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise InvalidRequest(f"{path} cannot be read: {error}") from None
    for item in items:
        if item.rule:
            continue
        for number in range(min(item.count, MAX_COUNT)):
            yield {
                "kind": "failure",
                "id": f"promotable:{item.pattern_key}:{number + 1}",
                "time": (item.last_seen if number else item.first_seen) or None,
                "type": item.type if item.type in FAILURE_TYPES else "ERROR",
                "title": item.title,
                "cause": item.cause or item.title,
                "lesson": item.suggested_rule or item.lesson,
            }
