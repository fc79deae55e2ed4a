"""The contents of the daily or weekly report."""

from typing import Literal

from msgspec import Struct

from thrice.pipeline.reports.skills import Candidate
from thrice.pipeline.rules.effect.verdict import Effect

Span = Literal["daily", "weekly"]

SECONDS: dict[Span, int] = {"daily": 86400, "weekly": 7 * 86400}


class Activity(Struct):
    """Episodes that began in a period, and failures that happened in it."""

    episodes: int
    succeeded: int
    failed: int
    failures: dict[str, int]
    """By type."""


class RuleLine(Struct):
    id: str
    text: str
    count: int
    why: str
    effect: Effect | None


class PatternLine(Struct):
    id: str
    type: str
    title: str
    count: int
    why: str
    """Why it has no rule; empty if it has one."""


class PeriodicReport(Struct):
    project: str
    span: Span
    since: float
    until: float
    activity: Activity
    earlier: Activity
    """The period before."""
    threshold: int
    promoted: list[RuleLine]
    held: list[RuleLine]
    active: list[RuleLine]
    frequent: list[PatternLine]
    """Here `count` is the period's records."""
    nearing: list[PatternLine]
    open_problems: list[PatternLine]
    candidates: list[Candidate]
    successes: int
    """How many successful episodes were searched for candidates."""
