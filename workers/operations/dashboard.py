"""What the dashboard shows."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import TypedDict

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Category, Record
from thrice.pipeline.model.rule import Rule, Status
from thrice.pipeline.rules.effect.timeline import Slice
from thrice.pipeline.rules.effect.verdict import CAVEAT, Effect
from thrice.pipeline.stores.archive.browse import EpisodeSummary
from thrice.pipeline.stores.redis import event_streams
from thrice.producers.events import Event
from thrice.workers.context import Context, Keeper
from thrice.workers.effects import Measured, measure_with_plots
from thrice.workers.jobs import DRAIN, STAGES
from thrice.workers.operations.episodes import EpisodeView, Outcome, episode_view
from thrice.workers.operations.listings import (
    Count,
    Words,
    pattern_view,
    pattern_views,
    record_view,
)
from thrice.workers.operations.results import Page, PatternView, RecordView, RuleView
from thrice.workers.operations.rule_files import FileProblems, files
from thrice.workers.operations.rules import RuleDetail, flags, rule_view, show

PAGE = 25
STEPS = 100
_OVERVIEW_ROWS = 5
_CANDIDATES = 200


class Header(TypedDict):
    project: str
    threshold: int
    counts_runs: bool
    is_default: bool
    rules: dict[Status, int]


class RuleWithPlot(RuleView):
    plot: list[Slice]


class RulePage(RuleDetail):
    plot: list[Slice]
    caveat: str


class RulesPage(Page[RuleWithPlot, int]):
    statuses: dict[Status, int]
    caveat: str


class PatternsPage(Page[PatternView, tuple[int, str]]):
    reasons: dict[str, int]


class FailureView(RecordView):
    nature: Category
    """The category of this failure taken alone. If it recurs, it may get a rule regardless."""
    has_rule: bool


class EpisodeRow(EpisodeView[float]):
    seq: int
    finished: bool


class EpisodePage(EpisodeRow, Page[Event, int]):
    first: int
    previous: int | None
    records: list[FailureView]


class Overview(TypedDict):
    episodes: int
    records: int
    patterns: int
    statuses: dict[Status, int]
    working: int
    prevented: int
    rules: list[RuleWithPlot]
    files: FileProblems
    nearing: list[PatternView]
    failures: list[FailureView]
    caveat: str


def header(context: Context, project: str, confined: bool = False) -> Header:
    """The facts at the top of every page. It needs no keeper."""
    store = context.project(project)
    settings = store.settings()
    return {
        "project": project,
        "threshold": settings.min_count,
        "counts_runs": not settings.count_every_occurrence,
        "is_default": confined or project == event_streams.default_project(context.redis),
        "rules": _statuses(context, project),
    }


def stages(context: Context, project: str) -> list[str]:
    return [DRAIN, *STAGES]


def overview(keeper: Keeper, project: str) -> Overview:
    archive, measured = keeper.archive, measure_with_plots(keeper, project)
    effects = [each.effect for each in measured.values()]
    best = _most_useful_first(keeper, project, "active", measured)[:_OVERVIEW_ROWS]
    return {
        "episodes": archive.episodes.count(project),
        "records": archive.records.count(project),
        "patterns": sum(archive.browse.reasons(project).values()),
        "statuses": _statuses(keeper, project),
        "working": sum(effect.verdict == "working" for effect in effects),
        "prevented": sum(effect.prevented for effect in effects),
        "rules": _views(keeper, project, best, measured),
        "files": files(keeper, project),
        "nearing": [pattern_view(pattern) for pattern in nearing(keeper, project)],
        "failures": _failures(
            keeper, project, archive.browse.records(project, _OVERVIEW_ROWS).values()
        ),
        "caveat": CAVEAT,
    }


def nearing(keeper: Keeper, project: str, limit: int = _OVERVIEW_ROWS) -> list[Pattern]:
    """The patterns that are closest to a rule. Ordinary work never gets one, so it is left out."""
    found = keeper.archive.browse.patterns(project, _CANDIDATES, reason="below_threshold")
    rules = keeper.project(project).rules(pattern.id for pattern in found)
    mistakes = [
        p for p in found if p.is_nearing and p.first.category != "work" and p.id not in rules
    ]
    return sorted(mistakes, key=lambda pattern: (-pattern.count, -pattern.last_seen))[:limit]


def rules(keeper: Keeper, project: str, status: Status = "active", after: Count = 0) -> RulesPage:
    measured = measure_with_plots(keeper, project) if status == "active" else {}
    found = _most_useful_first(keeper, project, status, measured)
    return {
        "items": _views(keeper, project, found[after : after + PAGE], measured),
        "next": after + PAGE if len(found) > after + PAGE else None,
        "statuses": _statuses(keeper, project),
        "caveat": CAVEAT,
    }


def rule(keeper: Keeper, project: str, id: str) -> RulePage:
    view = show(keeper, project, id)
    effect, plot = _effect(measure_with_plots(keeper, project).get(view["id"]))
    return {**view, "effect": effect, "plot": plot, "caveat": CAVEAT}


def patterns(
    keeper: Keeper,
    project: str,
    reason: str = "",
    words: Words = "",
    after: tuple[Count, str] | None = None,
) -> PatternsPage:
    """For callers of the first release. The page asks `patterns.browse`."""
    found = keeper.archive.browse.patterns(project, PAGE + 1, after, reason, words.strip())
    return {
        "items": pattern_views(keeper.project(project), found[:PAGE]),
        "next": (found[-2].count, found[-2].id) if len(found) > PAGE else None,
        "reasons": keeper.archive.browse.reasons(project),
    }


def failures(keeper: Keeper, project: str, after: Count = 0) -> Page[FailureView, int]:
    found = keeper.archive.browse.records(project, PAGE + 1, after)
    return {
        "items": _failures(keeper, project, islice(found.values(), PAGE)),
        "next": list(found)[-2] if len(found) > PAGE else None,
    }


def episodes(
    keeper: Keeper,
    project: str,
    words: Words = "",
    outcome: Outcome | None = None,
    after: tuple[float, Count] | None = None,
) -> Page[EpisodeRow, tuple[float, int]]:
    found = keeper.archive.browse.episodes(project, PAGE + 1, after, words, outcome or "")
    return {
        "items": [_episode(keeper, project, each) for each in found[:PAGE]],
        "next": (found[-2].started, found[-2].seq) if len(found) > PAGE else None,
    }


def episode(
    keeper: Keeper, project: str, episode: str, after: Count = 0, event: str = ""
) -> EpisodePage:
    """Its events in order, and the failures found in them. `event` picks the page that holds it."""
    archive, summary = keeper.archive, keeper.archive.browse.episode(project, episode)
    if not summary:
        raise InvalidRequest(f"project {project} has no such episode")
    if event:
        places = enumerate(archive.episodes.events(project, episode))
        after = next((at - at % STEPS for at, each in places if each["id"] == event), 0)
    after = min(after, summary.events)
    events = list(islice(archive.episodes.events(project, episode), after, after + STEPS + 1))
    records = archive.browse.records_of(project, episode, (each["id"] for each in events))
    return {
        **_episode(keeper, project, summary),
        "items": events[:STEPS],
        "first": after,
        "previous": max(after - STEPS, 0) if after else None,
        "next": after + STEPS if len(events) > STEPS else None,
        "records": _failures(keeper, project, records),
    }


def _episode(keeper: Keeper, project: str, summary: EpisodeSummary) -> EpisodeRow:
    """A row of the list of episodes. Its times are numbers, as in the first release."""
    view = episode_view(keeper, project, summary, float)
    return {**view, "seq": summary.seq, "finished": summary.finished}


def _statuses(context: Context, project: str) -> Counter[Status]:
    return Counter(rule.status for rule in context.project(project).rules().values())


def _most_useful_first(
    keeper: Keeper, project: str, status: Status, measured: dict[str, Measured]
) -> list[Rule]:
    def usefulness(rule: Rule) -> int:
        return rule.count + (measured[rule.id].effect.prevented if rule.id in measured else 0)

    found = [rule for rule in keeper.project(project).rules().values() if rule.status == status]
    return sorted(found, key=usefulness, reverse=True)


def _views(
    keeper: Keeper, project: str, found: list[Rule], measured: dict[str, Measured]
) -> list[RuleWithPlot]:
    flagged = flags(keeper.project(project), found)
    return [
        {**rule_view(rule, flagged.get(rule.id), effect), "plot": plot}
        for rule in found
        for effect, plot in [_effect(measured.get(rule.id))]
    ]


def _effect(measured: Measured | None) -> tuple[Effect | None, list[Slice]]:
    """The figures and the plot, from the same measurement so that they agree."""
    return (measured.effect, measured.plot()) if measured else (None, [])


def _failures(keeper: Keeper, project: str, records: Iterable[Record]) -> list[FailureView]:
    found, store = list(records), keeper.project(project)
    ids = store.resolve({record.fingerprint for record in found})
    rules = store.rules(set(ids.values()))
    ruled = {pattern for pattern, rule in rules.items() if rule.status != "retired"}
    return [
        {
            **record_view(r, ids[r.fingerprint]),
            "nature": r.category,
            "has_rule": ids[r.fingerprint] in ruled,
        }
        for r in found
    ]
