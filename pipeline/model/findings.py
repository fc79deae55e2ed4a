"""What watching an episode yields, besides records."""

from typing import Literal

from msgspec import Struct, field

from thrice.pipeline.model.record import Record

FixKind = Literal[
    "instead",  # another command, or another flag or variable
    "runner",  # the same job, started in another way
    "without",  # the same call, less a word
    "argument",  # a tool's argument, added or changed
    "swap",  # one name for another
    "first",  # a preparation
    "formatter",  # a preparation that rewrites the code
    "code",  # a line added to the agent's own script
    "path",  # another path to the same file
    "folder",  # the same call, from another folder
    "permission",  # the same call, outside the sandbox
    "then",  # only in format 1: whatever worked next
]
CHANGED_CALL = ("instead", "runner", "without")
"""The kinds in which one command replaces another."""
Result = Literal["passed", "failed", "noise"]
"""`noise`: it passed and printed the failure's line all the same, so that line is no cause."""


class FixCandidate(Struct, frozen=True, array_like=True):
    """One thing that a try did, and the failing call had not."""

    kind: FixKind
    term: str
    """A key that is equal for retries which did the same thing."""
    quote: str
    """The command or line that holds it."""
    detail: str = ""
    """For a command, its other words, which a rule states only if all runs agree on them.

    For a folder, the one that the shell was in.
    """
    early: bool = False
    """For code: it stands above the line at which the script had stopped."""
    direct: bool = False
    """It is the only change to the call, so one success is strong evidence."""

    @property
    def is_call(self) -> bool:
        return f"{self.term}(" in self.quote


class Attempt(Struct, frozen=True, omit_defaults=True):
    """One more try at a job that had failed. With no field but `result`, it is a plain retry."""

    result: Result
    candidates: tuple[FixCandidate, ...] = ()
    edited: bool = False
    """The project was edited in between."""
    varied: bool = False
    """The call, or what came before it, was not quite the same."""


class ObservedAttempt(Struct, tag="recovery", tag_field="kind"):
    """A retry, with the fingerprint and the run of the failure that it follows."""

    fingerprint: str
    run: str
    attempt: Attempt


class SuccessfulCommand(Struct, tag="sample", tag_field="kind", omit_defaults=True):
    """A job that worked. Each is reported once a run."""

    run: str
    job: str = field(name="command", default="")
    time: float = 0


class Format1Clue(Struct, frozen=True, array_like=True):
    kind: FixKind
    term: str
    quote: str
    early: bool = False

    def candidate(self, quote: str = "") -> FixCandidate:
        return FixCandidate(self.kind, self.term, quote or self.quote, early=self.early)


class Format1Sequel(Struct, tag="sequel", tag_field="kind"):
    """What a worker of format 1 left on a stream in place of a `ObservedAttempt`."""

    fingerprint: str
    run: str
    clues: list[Format1Clue] = []
    studied: bool = False

    @property
    def attempt(self) -> Attempt:
        return Attempt("passed", tuple(clue.candidate() for clue in self.clues), self.studied)


Finding = Record | ObservedAttempt | SuccessfulCommand | Format1Sequel
