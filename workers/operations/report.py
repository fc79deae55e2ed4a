"""The daily or weekly report."""

import time
from collections import Counter
from itertools import islice
from typing import Annotated

from msgspec import Meta, structs

from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.reports import markdown, skills
from thrice.pipeline.reports.periodic import SECONDS, PatternLine, PeriodicReport, RuleLine, Span
from thrice.workers.context import Keeper
from thrice.workers.effects import measure
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.dashboard import nearing

SUCCESSES = 500
"""Skill candidates come from this many of the newest successes, whatever the report's period."""
_EVENTS = 1000
_PATTERNS = 10

Moment = Annotated[float, Meta(ge=0, le=253_402_214_400)]


class Report(PeriodicReport):
    markdown: str
    candidates_markdown: str


def report(
    keeper: Keeper, project: str, span: Span = "weekly", until: Moment | None = None
) -> Report:
    catch_up(keeper, project)
    store, history = keeper.project(project), keeper.archive.history
    until = time.time() if until is None else until
    since = until - SECONDS[span]
    threshold, effects = store.settings().min_count, measure(keeper, project)
    lines = [
        (rule, RuleLine(rule.id, rule.text, rule.count, rule.why, effects.get(rule.id)))
        for rule in sorted(store.rules().values(), key=lambda rule: -rule.count)
    ]
    active = [(rule, line) for rule, line in lines if rule.status == "active"]
    routines = _routines(keeper, project, until)
    review = PeriodicReport(
        project=project,
        span=span,
        since=since,
        until=until,
        activity=history.activity(project, since, until),
        earlier=history.activity(project, since - SECONDS[span], since),
        threshold=threshold,
        promoted=[line for rule, line in active if since < rule.promoted <= until],
        held=[line for rule, line in lines if rule.status == "held"],
        active=[line for _, line in active],
        frequent=_frequent(keeper, project, since, until),
        nearing=[_line(each, each.count) for each in nearing(keeper, project, _PATTERNS)],
        open_problems=[
            _line(each, each.count)
            for each in keeper.archive.browse.patterns(project, _PATTERNS, reason="no_remedy")
        ],
        candidates=skills.candidates(routines, threshold),
        successes=len(routines),
    )
    return Report(
        **structs.asdict(review),
        markdown=markdown.report_page(review),
        candidates_markdown=markdown.candidates_page(review),
    )


def _frequent(keeper: Keeper, project: str, since: float, until: float) -> list[PatternLine]:
    found = keeper.archive.history.fingerprints(project, since, until)
    counts: Counter[str] = Counter()
    for fingerprint, id in keeper.project(project).resolve(found).items():
        counts[id] += found[fingerprint]
    top = dict(counts.most_common(_PATTERNS))
    patterns = keeper.archive.patterns.get(project, top)
    return [_line(patterns[id], count) for id, count in top.items() if id in patterns]


def _line(pattern: Pattern, count: int) -> PatternLine:
    return PatternLine(pattern.id, pattern.type, pattern.first.title, count, pattern.why)


def _routines(keeper: Keeper, project: str, until: float) -> list[skills.Routine]:
    tables, episodes = keeper.project(project).settings().detect, keeper.archive.episodes
    return [
        skills.Routine(goal, skills.steps_of(islice(episodes.events(project, id), _EVENTS), tables))
        for id, goal in keeper.archive.history.successes(project, until, SUCCESSES).items()
    ]
