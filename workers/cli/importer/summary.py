"""Prints the result of `thrice learn`, or gives it as JSON."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from thrice.pipeline.rules.audit import StaleLine
from thrice.workers.cli.importer.reading import Reading
from thrice.workers.cli.output import say, some

if TYPE_CHECKING:  # the operations are slow to import
    from thrice.workers.operations.results import PatternView, RuleView

MAX_RULES = 25
MAX_OFFERS = 8
MAX_NEAR = 5


@dataclass
class Learned:
    """A project after learning. `patterns` and `rules` are as their commands list them."""

    project: str
    failures: int
    new_failures: int
    patterns: list[PatternView]
    rules: list[RuleView]
    new_rules: list[str]
    files: list[str] = field(default_factory=list)
    record_folders: list[str] = field(default_factory=list)
    """The folders, such as `memory/failures`, in which this run wrote records or summaries."""
    stale_lines: list[StaleLine] = field(default_factory=list)

    @property
    def active(self) -> list[RuleView]:
        return [rule for rule in self.rules if rule["status"] == "active"]

    @property
    def suggestions(self) -> list[RuleView]:
        return sorted((r for r in self.rules if r["suggested"]), key=lambda rule: -rule["count"])

    @property
    def near(self) -> list[PatternView]:
        return [p for p in self._with_reason("below_threshold") if p["count"] > 1 and p["servable"]]

    @property
    def open_problems(self) -> list[PatternView]:
        return self._with_reason("no_remedy")

    def _with_reason(self, reason: str) -> list[PatternView]:
        return [pattern for pattern in self.patterns if pattern["reason"] == reason]


def as_json(reading: Reading, learned: list[Learned]) -> dict[str, Any]:
    return {
        "files": reading.formats.total(),
        "episodes": len(reading.episodes),
        "events": reading.events,
        "failures": sum(project.failures for project in learned),
        "rules": sum(len(project.active) for project in learned),
        "new_failures": sum(project.new_failures for project in learned),
        "new_rules": sum(len(project.new_rules) for project in learned),
        "suggestions": sum(len(project.suggestions) for project in learned),
        "open_problems": sum(len(project.open_problems) for project in learned),
        "stale_lines": sum(len(project.stale_lines) for project in learned),
        "skipped": reading.skipped,
        "skipped_by_reason": dict(reading.skipped_by_reason.most_common()),
        "refused": reading.refused,
        "projects": [project.project for project in learned],
    }


def tell_reading(reading: Reading) -> None:
    files = ", ".join(some(count, name) for name, count in reading.formats.most_common())
    episodes = some(len(reading.episodes), "episode")
    say(f"Read {files or 'nothing'}: {episodes}, {some(reading.events, 'event')}.")
    if reading.refused:
        say(f"Left out {some(reading.refused, 'line')} that could not be read.")


def tell_skipped(reading: Reading) -> None:
    """Print how many files were skipped for each reason."""
    if reading.skipped < 2:  # a single file was named with its reason when it was skipped
        return
    rows = ((f"{count:>4}x", reason) for reason, count in reading.skipped_by_reason.most_common())
    _section(f"Skipped {some(reading.skipped, 'file')}:", rows, 0)


def tell_learned(learned: Learned, option: str, dry_run: bool) -> None:
    """Print one project's result. `option` is the `--project` flag for suggested commands."""
    failures = some(learned.failures, "failure")
    if learned.new_failures != learned.failures:
        failures += f" ({learned.new_failures or 'none'} new)"
    has = "would have" if dry_run else "has"
    say(f"\nProject {learned.project} {has} {failures} and {some(len(learned.active), 'rule')}.")
    rules = sorted(learned.active, key=lambda r: (r["id"] not in learned.new_rules, -r["count"]))
    where = f" in {', '.join(learned.files)}" if any(r["in_file"] for r in rules) else ""
    _section(
        f"Rules{where}:",
        ((f"{rule['count']:>4}x", rule["text"]) for rule in rules[:MAX_RULES]),
        len(rules) - MAX_RULES,
    )
    _section(
        "Seen more than once, but not yet often enough for a rule:",
        ((f"{p['count']:>4}x", p["text"]) for p in learned.near[:MAX_NEAR]),
        len(learned.near) - MAX_NEAR,
    )
    _section(
        "Open problems, which recur and get no rule, since no run has shown a remedy to work:",
        ((f"{p['count']:>4}x", p["text"]) for p in learned.open_problems[:MAX_NEAR]),
        len(learned.open_problems) - MAX_NEAR,
    )
    _section(
        "Lines of your own rule files that the runs contradict (see `thrice audit`):",
        (
            (f"{each.count:>4}x", f"{each.file}:{each.line}: {each.text.strip()[:160]}")
            for each in learned.stale_lines[:MAX_NEAR]
        ),
        len(learned.stale_lines) - MAX_NEAR,
    )
    _section(
        "Suggestions, from what people said. No agent sees one until it is accepted:",
        ((f"{rule['count']:>4}x", rule["text"]) for rule in learned.suggestions[:MAX_OFFERS]),
        len(learned.suggestions) - MAX_OFFERS,
    )
    if held := sum(rule["status"] == "held" and not rule["suggested"] for rule in learned.rules):
        say(f"\n{some(held, 'rule')} held for review; `thrice rules{option}` says why.")
    if learned.record_folders:
        say(f"\nRecords of the failures were written in {' and '.join(learned.record_folders)}.")


def _section(heading: str, rows: Iterable[tuple[str, str]], more: int) -> None:
    width = min(shutil.get_terminal_size().columns, 120) if sys.stdout.isatty() else sys.maxsize
    for number, (label, text) in enumerate(rows):
        if number == 0:
            say(f"\n{heading}")
        indents = f"{label}  ", " " * (len(label) + 2)
        say(textwrap.TextWrapper(width, *indents, break_on_hyphens=False).fill(text))
    if more > 0:
        say(f"  and {more:,} more")
