"""A record is one failure."""

from typing import Literal

from msgspec import Struct, field

LEARNER_VERSION = 3
"""Raise it when the same events would give other records or evidence. `status` then suggests
`thrice relearn`."""

NAMED_CHECKS = ("check", "compiler check")
"""The diagnoses of a finding that is known by its id: a linter's, and a compiler's."""
RECURRING_CHECKS = ("check", "commit check", "reformatting hook")
"""The diagnoses that make a rule by recurring, though each is mended and the job usually works."""

Category = Literal["mistake", "work", "transient"]
Source = Literal["tool", "report", "user", "customer"]


class Record(Struct, tag="record", tag_field="kind", omit_defaults=True, kw_only=True):
    id: str
    """`digest(project, event id, type)`."""
    event: str
    project: str
    episode: str | None = None
    time: float
    type: str
    title: str
    situation: str = ""
    cause: str
    lesson: str = ""
    fingerprint: str
    """16 hex digits, equal for exact repeats. The first in a pattern is also the pattern's id."""
    run: str
    """What counts once: the episode, or for a report or with no episode the record's own id."""
    category: Category = field(name="nature", default="mistake")
    """The first classification. Evidence from retries can overrule it."""
    source: Source = "tool"
    tool: str = ""
    action: str = ""
    """The failing call as short text."""
    command: str = ""
    """The call without its paths and values; empty for a script that the agent wrote itself."""
    words: str = ""
    """The command that failed, as typed; empty for other calls and for the agent's own code."""
    job: str = ""
    """What the call does, such as `uv run pytest`; see `parsing.jobs`."""
    diagnosis: str = ""
    """The name of the known error that it is; empty for one that thrice knows nothing about."""
    subject: str = ""
    """What is missing or refused, such as a module."""
    loader: str = ""
    """The file that failed to import a module by name."""
    template: str = field(name="gist", default="")
    """The cause with what varies masked."""
    forged: bool = False
    """The output imitated thrice's own markers."""
    goal: str = ""
    """The start of the episode's goal."""
    lasting: bool = False
    """For a correction: whether it would hold for later tasks."""
    to_remember: bool = False
    """A person said to remember it, which makes it a rule at once."""


class Totals(Struct):
    """A project's records, added up as far as a place in their order of arrival."""

    place: int = 0
    newest: float = 0
    by_type: dict[str, int] = {}
