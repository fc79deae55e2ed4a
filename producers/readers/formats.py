"""The table of formats. The first reader that recognises a record reads its file."""

from collections.abc import Iterator

from thrice.producers.readers.atif import Atif
from thrice.producers.readers.chat import MessageList
from thrice.producers.readers.claude_code import ClaudeCode
from thrice.producers.readers.codex import Codex
from thrice.producers.readers.copilot import Copilot
from thrice.producers.readers.cursor import Cursor
from thrice.producers.readers.gemini import Gemini
from thrice.producers.readers.mini_swe_agent import MiniSweAgent
from thrice.producers.readers.opencode import OpenCode
from thrice.producers.readers.reader import Json, Reader, run_name
from thrice.producers.readers.swe_agent import SweAgent
from thrice.producers.readers.tau_bench import TauBench
from thrice.producers.readers.traces import TraceFile

_KINDS = ("task", "step", "message", "failure", "outcome")


class Events(Reader):
    name = "event file"
    is_foreign = False

    _position = ""

    @staticmethod
    def recognises(record: Json) -> bool:
        return record.get("kind") in _KINDS

    def feed(self, record: Json) -> Iterator[Json]:
        """An event with no id is known by all that led up to it, so a file can be read again."""
        origin = "" if record.get("episode") or record.get("time") else self.stem
        self._position = run_name("event", [self._position, origin, record])
        yield record if record.get("id") not in (None, "") else {**record, "id": self._position}


READERS: tuple[type[Reader], ...] = (
    Events,
    ClaudeCode,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    OpenCode,
    MiniSweAgent,
    SweAgent,
    Atif,
    TauBench,
    TraceFile,
    MessageList,
)
