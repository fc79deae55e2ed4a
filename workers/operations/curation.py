"""Showing and changing how examples are curated."""

from typing import TypedDict

from thrice.pipeline.examples.contest import Checkpoint
from thrice.pipeline.examples.exemplars import rated
from thrice.pipeline.examples.screen import is_example, screened
from thrice.pipeline.examples.trajectory import Step, trajectories
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.settings_merge import GivenSettings
from thrice.pipeline.stores.curator import curating, curation_of
from thrice.pipeline.stores.redis import schedule
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.listings import Count
from thrice.workers.operations.projects import attach
from thrice.workers.operations.results import Page

PAGE = 200


class DatabaseView(TypedDict):
    database: int
    leader: bool
    attempts: int
    recent_success: float | None
    examples: int
    served: int
    rated: int


class CurationView(TypedDict):
    attempts: int
    successes: int
    best_example_only: bool
    examples: int
    served: int
    rated: int
    databases: list[DatabaseView]
    next_checkpoint: int | None
    checkpoints: list[Checkpoint]


class StoredExample(TypedDict):
    episode: str
    task: str | None
    seed: bool
    inferred: bool
    goal: str
    plan: str | None
    steps: list[Step]
    length: int
    cut: bool
    retrievals: int
    quality: float
    rated: bool
    served: bool


class EpisodeOutcome(TypedDict):
    known: bool
    success: bool | None
    example: bool


def curation(keeper: Keeper, project: str) -> CurationView:
    state = curation_of(keeper.archive, project)
    contest, examples = state.contest, keeper.archive.examples
    counts = [examples.census(project, at) for at in range(len(contest.databases))]
    databases: list[DatabaseView] = [
        {
            "database": at,
            "leader": at == contest.leader,
            "attempts": form.attempts,
            "recent_success": form.rate if form.recent else None,
            "examples": counts[at].examples,
            "served": counts[at].served,
            "rated": counts[at].rated,
        }
        for at, form in enumerate(contest.databases)
    ]
    leader = examples.census(project, contest.leader)
    return {
        "attempts": state.attempts,
        "successes": state.successes,
        "best_example_only": state.exemplars,
        "examples": leader.examples,
        "served": leader.served,
        "rated": leader.rated,
        "databases": databases if contest.is_on else [],
        "next_checkpoint": contest.next_checkpoint if contest.is_on else None,
        "checkpoints": contest.checkpoints,
    }


def curate(
    keeper: Keeper,
    project: str,
    populations: int | None = None,
    best_example_only: bool | None = None,
    checkpoint: bool = False,
    pool: bool = False,
) -> CurationView:
    """Change either setting, hold a checkpoint now, or give every database what any holds."""
    given = {"populations": populations, "best_example_only": best_example_only}
    if values := {name: value for name, value in given.items() if value is not None}:
        attach(keeper, project, GivenSettings(values))
    settings = keeper.project(project).settings()
    if (checkpoint or pool) and settings.populations < 2:
        raise InvalidRequest(
            "database curation is off; `thrice curate --populations 5` turns it on"
        )
    with keeper.lock("index"), curating(keeper.archive, project, settings) as curator:
        if checkpoint:
            curator.replace_worst(curator.state.contest.judge())
        if pool:
            curator.pool()
    schedule.enqueue(keeper.redis, project, "index")
    return curation(keeper, project)


def all_examples(
    keeper: Keeper, project: str, after: Count = 0, steps: bool = True
) -> Page[StoredExample, int]:
    """Every example, served or not, oldest first and a page at a time."""
    state = curation_of(keeper.archive, project)
    page = keeper.archive.examples.page(project, after, PAGE)
    items: list[StoredExample] = []
    for row in page:
        attempt = keeper.archive.attempts.trajectory(project, row.id)
        items.append(
            {
                "episode": row.episode,
                "task": attempt.task or None,
                "seed": attempt.seed,
                "inferred": attempt.inferred,
                "goal": attempt.goal,
                "plan": attempt.plan or None,
                "steps": attempt.steps if steps else [],
                "length": attempt.length,
                "cut": attempt.cut,
                "retrievals": row.credit.uses,
                "quality": rated(row.credit.quality, state.success_rate),
                "rated": row.credit.quality is not None,
                "served": bool(row.serves >> state.contest.leader & 1),
            }
        )
    return {"items": items, "next": page[-1].seq if len(page) == PAGE else None}


def episode_outcome(keeper: Keeper, project: str, episode: str) -> EpisodeOutcome:
    """Whether the episode is known, and the outcome of its latest trajectory."""
    catch_up(keeper, project)
    found = list(trajectories(keeper.archive.episodes.events(project, episode)))
    if not found:
        return {"known": False, "success": None, "example": False}
    last = screened(found[-1])
    return {"known": True, "success": last.success, "example": is_example(last)}
