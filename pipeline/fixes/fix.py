"""A remedy with the evidence on both sides, and the failure in words that its sentence needs."""

from typing import NamedTuple

from thrice.pipeline.model.findings import FixKind
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.safety.screen import quote


class Fix(NamedTuple):
    kind: FixKind
    term: str
    quotes: list[str]
    """One command or line, or two that go together, in the order of their use."""
    worked: int
    """The runs in which it worked."""
    tried: int
    direct: bool = False
    early: bool = False
    """For code: most runs put it above the line that had failed."""
    detail: str = ""


class Fact(NamedTuple):
    """A failure, worded for a rule: its text is quoted, and has nothing specific to one run."""

    pattern: Pattern
    record: Record
    """A typical record of the pattern."""
    call: str
    """The failing call; empty for queries and for the agent's own scripts."""
    error: str
    statement: str
    """The whole fact, as a clause: what fails, and how."""
    usually_works: bool

    @property
    def unless_done(self) -> str:
        """The fact, as it follows an instruction."""
        is_result = self.statement.endswith(f"with {self.error}")
        return f"otherwise {self.statement}" if is_result else self.statement


def listed(names: list[str], limit: int = 40) -> str:
    """As in "`a`, `b` and `c`"."""
    *others, last = [quote(name, limit) for name in names] or [""]
    return f"{', '.join(others)} and {last}" if others else last
