"""What the miners are given: a failure, and a later try at the same job."""

from typing import NamedTuple

from msgspec import Struct

from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.model.record import Category
from thrice.pipeline.parsing.calls import Call
from thrice.pipeline.parsing.shell import Command, basename

MAX_QUOTE = 100
PAIR = " → "
"""Stands between what was wrong and what was right, in one candidate."""
NAME = "<name>"


class Failure(Struct, omit_defaults=True, kw_only=True):
    fingerprint: str
    run: str
    kind: str
    tool: str
    category: Category
    diagnosis: str = ""
    error: str = ""
    subject: str = ""
    command: Command | None = None
    """The command that failed, without its text for files and interpreters."""
    beside: list[str] = []
    """The other commands of the failing line."""
    folder: str = ""
    """Where it ran, from the root."""
    moved: bool = False
    """The line chose that folder itself."""
    escalated: bool = False
    """It ran outside the sandbox."""
    text: str = ""
    """The query or the request."""
    digest: str = ""
    """A hash of the whole call, or of the path that it reads or edits."""
    fields: dict[str, str] = {}
    script: str = ""
    """The agent's own script, if that is what failed."""
    source: str = ""
    """What the script held."""
    stopped_at: str = ""

    @property
    def lacks_program(self) -> bool:
        """Whether what is missing is a word of the command."""
        words = self.command.words if self.command else ()
        return self.diagnosis == "missing" and self.subject in map(basename, words)

    @property
    def is_query(self) -> bool:
        by_client = self.diagnosis in ("unknown table", "unknown column") and not self.script
        return self.kind == "sql" or by_client

    @property
    def is_understood(self) -> bool:
        """Whether it is a known fault of the call or the environment, which no edit explains."""
        return self.category == "mistake" and self.diagnosis not in ("", "silent", "own script")

    def general(self, text: str) -> str:
        """The text with a module name that the agent chose replaced by a placeholder."""
        made_up = self.diagnosis == "unloadable" and len(self.subject) > 2
        return text.replace(self.subject, "<name>") if made_up else text


class Retry(NamedTuple):
    call: Call
    command: Command | None = None
    folder: str = ""
    path: str = ""
    """For a wrong path, the one that was then found."""
    between: tuple[Command, ...] = ()
    """The commands that changed something since the failure."""
    lookups: tuple[str, ...] = ()
    """The tools that were called, and the schemas that were read, since."""
    added: tuple[FixCandidate, ...] = ()
    """What the agent's own script has gained."""
