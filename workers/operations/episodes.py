"""Runs and conversations: listing, searching and showing them."""

from collections.abc import Callable
from itertools import islice
from typing import Annotated, Generic, Literal, TypedDict, TypeVar

from msgspec import Meta

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.archive.browse import EpisodeSummary
from thrice.producers.events import Event, clean_text
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.listings import Count, Limit, Words, iso, record_view
from thrice.workers.operations.results import Page, RecordView

EVENTS = 500
_SHORTEST_PREFIX = 4

Outcome = Literal["success", "inferred", "failure", "unknown"]
Time = TypeVar("Time", str, float)


class EpisodeView(TypedDict, Generic[Time]):
    episode: str
    agent: str
    goal: str
    events: int
    failures: int
    success: bool | None
    started: Time
    ended: Time
    outcome: Outcome


class EpisodeDetail(EpisodeView[str], Page[Event, int]):
    records: list[RecordView]


def episodes(
    keeper: Keeper,
    project: str,
    words: Words = "",
    outcome: Outcome | None = None,
    limit: Limit = 20,
) -> list[EpisodeView[str]]:
    """Latest first. Each of the words must be in the id, agent, goal, turns or failures."""
    catch_up(keeper, project)
    found = keeper.archive.browse.episodes(project, limit, None, words, outcome or "")
    return [episode_view(keeper, project, each, iso) for each in found]


def show(
    keeper: Keeper, project: str, episode: Annotated[str, Meta(max_length=500)], after: Count = 0
) -> EpisodeDetail:
    """One episode, by its id or the start of it, with a page of its events and its failures."""
    catch_up(keeper, project)
    archive, summary = keeper.archive, find(keeper, project, episode)
    events = list(islice(archive.episodes.events(project, summary.episode), after, after + EVENTS))
    records = archive.browse.records_of(project, summary.episode, (each["id"] for each in events))
    ids = keeper.project(project).resolve({record.fingerprint for record in records})
    return {
        **episode_view(keeper, project, summary, iso),
        "items": events,
        "next": after + EVENTS if len(events) == EVENTS else None,
        "records": [record_view(record, ids[record.fingerprint]) for record in records],
    }


def find(keeper: Keeper, project: str, name: str) -> EpisodeSummary:
    """Find an episode by its id or a prefix. Its subagents, whose ids extend it, do not count."""
    browse = keeper.archive.browse
    ids = browse.episode_ids(project, name) if len(name) >= _SHORTEST_PREFIX else []
    ids = [id for id in ids if not id.startswith(f"{ids[0]}/")]
    if summary := browse.episode(project, name) or (
        len(ids) == 1 and browse.episode(project, ids[0])
    ):
        return summary
    problem = "several episodes that start with" if ids else "no episode"
    raise InvalidRequest(
        f"project {project} has {problem} {clean_text(name, 60)!r}; see `thrice episodes`"
    )


def episode_view(
    keeper: Keeper, project: str, summary: EpisodeSummary, format_time: Callable[[float], Time]
) -> EpisodeView[Time]:
    outcome: Outcome = "success" if summary.success else "failure"
    if summary.success is None:
        is_inferred = keeper.archive.attempts.inferred(project, summary.episode)
        outcome = "inferred" if is_inferred else "unknown"
    return {
        "episode": summary.episode,
        "agent": summary.agent,
        "goal": summary.goal,
        "events": summary.events,
        "failures": summary.failures,
        "success": summary.success,
        "started": format_time(summary.started),
        "ended": format_time(summary.ended),
        "outcome": outcome,
    }
