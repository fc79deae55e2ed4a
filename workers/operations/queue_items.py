"""The items of the review queue and their order. `thrice review` adds its own stale lines."""

from collections.abc import Iterable
from typing import Literal, NotRequired

from thrice.pipeline.model.ids import digest
from thrice.pipeline.rules.audit import StaleLine
from thrice.pipeline.rules.explanation import Explanation

Kind = Literal["suggestion", "held rule", "rewording", "open problem", "stale line", "relearn"]
Decision = Literal["accept", "edit", "reject"]


class Item(Explanation):
    kind: Kind
    id: str
    version: str
    text: str
    count: int
    unit: Literal["run", "conversation"]
    why: str
    quotes: list[str]
    decisions: list[Decision]
    rule: str | None
    pattern: str | None
    warning: str | None
    was: NotRequired[str | None]
    """The present words, where new ones are proposed."""
    in_file: NotRequired[bool]

    # Only for a stale line.
    file: NotRequired[str]
    line: NotRequired[int]
    replacement: NotRequired[str | None]

    # Only for a change that `relearn` proposes.
    change: NotRequired[Literal["added", "reworded", "withdrawn"]]


def item(kind: Kind, id: str, text: str, count: int, why: str) -> Item:
    """An item with the fields that every kind has."""
    return {
        "kind": kind,
        "id": id,
        "version": digest(text)[:10],
        "text": text,
        "count": count,
        "unit": "run",
        "why": why,
        "for": [],
        "against": [],
        "quotes": [],
        "decisions": ["accept", "edit", "reject"],
        "rule": None,
        "pattern": None,
        "warning": None,
    }


def stale_item(line: StaleLine) -> Item:
    return item("stale line", line.id, line.text, line.count, line.why) | {
        "version": digest(line.text, line.replacement or "")[:10],
        "for": [f"{line.count} runs contradict the line"],
        "against": [] if line.replacement else ["no run shows what is right"],
        "quotes": line.quotes,
        "decisions": ["accept", "edit", "reject"] if line.replacement else ["edit", "reject"],
        "file": line.file,
        "line": line.line,
        "replacement": line.replacement,
    }


def in_order(items: Iterable[Item]) -> list[Item]:
    """The most frequent first. Open problems have no remedy to accept, so they come later.

    Changes that `relearn` proposes stay together at the end, since accepting one makes them all.
    """
    later = {"open problem": 1, "relearn": 2}
    return sorted(items, key=lambda each: (later.get(each["kind"], 0), -each["count"]))
