"""What watching an episode yields, besides records."""

from typing import Literal

from msgspec import Struct

from thrice.pipeline.model.record import Record

Way = Literal["instead", "without", "first", "code", "argument", "swap", "then"]
"""How a run got past a failure: by another command `instead`, the same one `without` a word,
something done `first`, added `code`, another `argument`, the `swap` of a name, or merely by going
on with something that `then` worked."""


class Clue(Struct, frozen=True, array_like=True):
    """One thing that a run did, and had not done before, on its way past a failure."""

    way: Way
    term: str
    """What runs that did the same have in common."""
    quote: str
    """The command or line that holds it."""
    early: bool = False
    """For code: it stands above the line at which the script had stopped."""

    @property
    def is_call(self) -> bool:
        return f"{self.term}(" in self.quote


class Sequel(Struct, tag="sequel", tag_field="kind", omit_defaults=True):
    """What an agent did soon after a failure."""

    fingerprint: str
    run: str
    clues: list[Clue] = []
    studied: bool = False
    """It went to the project's code, as one does after reproducing a bug."""


class Sample(Struct, tag="sample", tag_field="kind", omit_defaults=True):
    """A command that worked in the ordinary course of a run. Each is told once a run."""

    run: str
    command: str = ""
    time: float = 0
    opens: bool = False
    """It is the run's first sample."""


Finding = Record | Sequel | Sample
