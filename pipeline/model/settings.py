"""A project's settings. They live in Redis, so every worker decides alike."""

from msgspec import Struct, field

from thrice.pipeline.model.overrides import Overrides
from thrice.producers.redact.personal import KINDS

FORMATS = ("agents-md", "claude-md", "cursorrules", "plain")


class Target(Struct, frozen=True):
    """A rule file. `path` is relative to its folder, or absolute."""

    path: str
    format: str


class Folder(Struct, omit_defaults=True):
    """A folder attached to a project: where its rule files and records are written."""

    path: str
    targets: list[Target] = []
    failures_dir: str = "memory/failures"
    learnings_dir: str = ".learnings"


class Settings(Struct, omit_defaults=True):
    min_count: int = 3
    count_every_occurrence: bool = False
    review: bool = False
    """Hold every new rule until a person approves it."""
    max_rules: int = 25
    max_bytes: int = 4096
    populations: int = 0
    """How many example databases compete; 0 turns database curation off."""
    best_example_only: bool = True
    """Of the successes that share a task id, serve the one with the highest Q."""
    infer_successes: bool = True
    """Make examples of tasks that have no stated outcome, and show the signs of success."""
    mask: tuple[str, ...] = KINDS
    """The kinds of personal data that are masked."""
    detect: Overrides = field(default_factory=Overrides)
