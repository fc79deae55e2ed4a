"""Runs and conversations: listing, searching and showing them."""

from itertools import islice
from typing import Annotated, Any, Literal

from msgspec import Meta

from thrice.pipeline.model.errors import Refused
from thrice.pipeline.stores.archive.browse import EpisodeSummary
from thrice.producers.events import clean_text
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.listings import Count, Limit, Words, iso, record_view

EVENTS = 500
_SHORTEST_PREFIX = 4

Outcome = Literal["success", "inferred", "failure", "unknown"]


def episodes(
    keeper: Keeper,
    project: str,
    words: Words = "",
    outcome: Outcome | None = None,
    limit: Limit = 20,
) -> list[dict[str, Any]]:
    """The last to begin first. Each word must be in its id, agent, goal, turns or failures."""
    catch_up(keeper, project)
    found = keeper.archive.browse.episodes(project, limit, None, words, outcome or "")
    return [episode_view(keeper, project, each) for each in found]


def show(
    keeper: Keeper, project: str, episode: Annotated[str, Meta(max_length=500)], after: Count = 0
) -> dict[str, Any]:
    """One episode, by its id or the start of it, with a page of its events and its failures."""
    catch_up(keeper, project)
    archive, summary = keeper.archive, find(keeper, project, episode)
    events = list(islice(archive.episodes.events(project, summary.episode), after, after + EVENTS))
    records = archive.browse.records_of(project, summary.episode, (each["id"] for each in events))
    ids = keeper.project(project).resolve({record.fingerprint for record in records})
    return episode_view(keeper, project, summary) | {
        "items": events,
        "next": after + EVENTS if len(events) == EVENTS else None,
        "records": [record_view(record, ids[record.fingerprint]) for record in records],
    }


def find(keeper: Keeper, project: str, name: str) -> EpisodeSummary:
    """A conversation's subagents have ids that start with its own."""
    browse = keeper.archive.browse
    ids = browse.episode_ids(project, name) if len(name) >= _SHORTEST_PREFIX else []
    ids = [id for id in ids if not id.startswith(f"{ids[0]}/")]
    if summary := browse.episode(project, name) or (
        len(ids) == 1 and browse.episode(project, ids[0])
    ):
        return summary
    problem = "several episodes that start with" if ids else "no episode"
    raise Refused(
        f"project {project} has {problem} {clean_text(name, 60)!r}; see `thrice episodes`"
    )


def episode_view(keeper: Keeper, project: str, summary: EpisodeSummary) -> dict[str, Any]:
    outcome = {True: "success", False: "failure", None: "unknown"}[summary.success]
    if summary.success is None and keeper.archive.attempts.inferred(project, summary.episode):
        outcome = "inferred"
    names = ("episode", "agent", "goal", "events", "failures", "success")
    times = {"started": iso(summary.started), "ended": iso(summary.ended)}
    return {name: getattr(summary, name) for name in names} | times | {"outcome": outcome}
