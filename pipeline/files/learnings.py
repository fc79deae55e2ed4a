"""The summaries of patterns in `.learnings/`, in agent-failure-loop's layout.

The same patterns always give the same bytes, so a team can commit the folder.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from pathlib import Path

import orjson
from msgspec import Struct
from msgspec.structs import replace

from thrice.pipeline.files import disk
from thrice.pipeline.files.journal.journal import one_line
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Totals
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.pattern_keys import pattern_key
from thrice.pipeline.rules.shown import shown_rule
from thrice.pipeline.safety.private import shown
from thrice.pipeline.safety.screen import risk
from thrice.producers.events import FAILURE_TYPES
from thrice.producers.redact.personal import KINDS

LISTED = 1000
"""How many patterns of each type are listed, the most frequent first."""
NAMES = (
    *("summary.json", "promotable.json", "repeated-patterns.md"),
    *(f"by-type/{type.lower()}.md" for type in FAILURE_TYPES),
)

_LISTED_VARIANTS = 10
_UNSHOWN = "(risky text; see `thrice patterns`)"
_WITHHELD = "(held for review; see `thrice patterns show {}`)"


class Summary(Struct, frozen=True):
    """As much of a pattern as the files show."""

    id: str
    key: str
    type: str
    count: int
    occurrences: int
    title: str
    cause: str
    lesson: str
    first_seen: float
    last_seen: float
    sightings: tuple[str, ...]

    @classmethod
    def of(cls, pattern: Pattern) -> "Summary":
        first = pattern.first
        lessons = (variant.first.lesson for variant in pattern.variants)
        sightings = (
            f"{_period(each.first_seen, each.last_seen)}, {each.occurrences}x: "
            + one_line(each.first.title)
            for each in pattern.variants[:_LISTED_VARIANTS]
        )
        summary = cls(
            id=pattern.id,
            key=pattern_key(first.type, first.cause),
            type=first.type,
            count=pattern.count,
            occurrences=pattern.occurrences,
            title=first.title,
            cause=first.cause,
            lesson=next(filter(None, lessons), pattern.text),
            first_seen=pattern.first_seen,
            last_seen=pattern.last_seen,
            sightings=tuple(sightings),
        )
        return summary._withheld() if pattern.reason == "held" else summary

    @classmethod
    def screened(cls, pattern: Pattern) -> "Summary":
        """The summary without risky or untrusted text.

        Agents read these files, and a pattern below the threshold has not been screened yet.
        """
        summary = cls.of(pattern)
        untrusted = (v.first.source == "customer" or v.first.forged for v in pattern.variants)
        if any(untrusted) and not pattern.accepted:
            return summary._withheld()
        titles = (variant.first.title for variant in pattern.variants[:_LISTED_VARIANTS])
        if not risk("\n".join(dict.fromkeys((*titles, summary.cause, summary.lesson)))):
            return summary
        lesson = pattern.text if pattern.servable else ""
        return replace(summary, title=_UNSHOWN, cause=_UNSHOWN, lesson=lesson, sightings=())

    def shown(self, mask: tuple[str, ...]) -> "Summary":
        title, cause, lesson, *sightings = (
            shown(text, mask) for text in (self.title, self.cause, self.lesson, *self.sightings)
        )
        return replace(self, title=title, cause=cause, lesson=lesson, sightings=tuple(sightings))

    def _withheld(self) -> "Summary":
        note = _WITHHELD.format(self.id)
        return replace(self, title="Held for review", cause=note, lesson=note, sightings=())


def render(
    patterns: Iterable[Pattern],
    rules: list[Rule],
    min_count: int,
    totals: Totals,
    crossed: int,
    mask: tuple[str, ...] = KINDS,
) -> dict[str, bytes]:
    """Each file's name and content. `totals` and `crossed` also count what is not listed."""
    by_key = keyed(Summary.screened(pattern).shown(mask) for pattern in patterns)
    repeated = {key: each for key, each in by_key.items() if each.count >= min_count}
    active = {rule.pattern: shown_rule(rule, mask) for rule in rules if rule.status == "active"}
    summary = {
        "last_sync": datetime.fromtimestamp(totals.newest).isoformat(timespec="seconds"),
        "total_failures": sum(totals.by_type.values()),
        "by_type": dict(sorted(totals.by_type.items())),
        "repeated_pattern_count": crossed,
        "patterns": {key: {"count": each.count, "type": each.type} for key, each in by_key.items()},
    }
    promotable = [
        _promotable(key, each, active[each.id]) for key, each in by_key.items() if each.id in active
    ]
    files = {"summary.json": as_json(summary), "promotable.json": as_json(promotable)}
    files["repeated-patterns.md"] = _page("Repeated failure patterns", repeated, sightings=True)
    for type in FAILURE_TYPES:
        of_type = {key: each for key, each in by_key.items() if each.type == type}
        files[f"by-type/{type.lower()}.md"] = _page(f"{type} patterns", of_type, sightings=False)
    return files


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace those of the files that differ."""
    disk.make_record_folder(folder)
    (folder / "by-type").mkdir(exist_ok=True)
    with disk.locked(folder):
        for name, data in files.items():
            if disk.read_bytes(folder / name) != data:
                disk.replace_file(folder / name, data)


def as_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def keyed(patterns: Iterable[Summary]) -> dict[str, Summary]:
    """The summaries by key, most frequent first. A colliding key ends in its pattern's id."""
    by_key: dict[str, Summary] = {}
    for pattern in sorted(patterns, key=lambda each: (each.first_seen, each.id)):
        by_key[f"{pattern.key}-{pattern.id}" if pattern.key in by_key else pattern.key] = pattern
    return dict(sorted(by_key.items(), key=lambda pair: -pair[1].count))


def _promotable(key: str, pattern: Summary, rule: Rule) -> dict[str, object]:
    return {
        "pattern_key": key,
        "type": pattern.type,
        "count": pattern.count,
        "title": pattern.title,
        "cause": pattern.cause,
        "lesson": pattern.lesson,
        "first_seen": date.fromtimestamp(pattern.first_seen),
        "last_seen": date.fromtimestamp(pattern.last_seen),
        "suggested_rule": rule.text,
        "rule": rule.id,
    }


def _page(title: str, patterns: Mapping[str, Summary], *, sightings: bool) -> bytes:
    head = f"# {title}\n\n<!-- thrice:summary v1 (generated; edits are lost) -->\n"
    sections = (line for pair in patterns.items() for line in _section(*pair, sightings))
    return (head + "".join(sections)).encode()


def _section(key: str, pattern: Summary, sightings: bool) -> Iterator[str]:
    yield (
        f"\n## {one_line(pattern.title)} ({pattern.count}x)\n\n"
        f"- **Pattern key:** `{key}`\n"
        f"- **Count:** {pattern.count}\n"
        f"- **Period:** {_period(pattern.first_seen, pattern.last_seen)}\n"
        f"- **Cause:** {one_line(pattern.cause)}\n"
    )
    if pattern.lesson:
        yield f"- **Lesson:** {one_line(pattern.lesson)}\n"
    if sightings:
        yield f"- **Occurrences:** {pattern.occurrences}\n"
        yield from (f"  - {sighting}\n" for sighting in pattern.sightings)


def _period(first: float, last: float) -> str:
    return f"{date.fromtimestamp(first)} to {date.fromtimestamp(last)}"
