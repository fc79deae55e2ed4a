"""Following an agent for a few steps after a failure, to see how it gets past.

Clues are held back until the failing thing works, so that what merely came next is not taken for
a fix.
"""

from typing import Literal

from msgspec import Struct

from thrice.pipeline.detection import signatures
from thrice.pipeline.fixes import clues
from thrice.pipeline.fixes.attempts import Failed, is_inspection
from thrice.pipeline.model.findings import Clue, Sequel
from thrice.pipeline.parsing.calls import INLINE, Call, Draft, draft_of, first_word, route, shape
from thrice.pipeline.parsing.shell import Command, basename, parse

STEPS = 10
_NEXT_STEPS = 3
_PENDING = 2 * clues.MAX_CLUES

# The error names a word of the call, so that changing this word alone is a fix.
_MISNAMED = ("unknown branch", "unknown table", "unknown column")

Ending = Literal["worked", "went further", "failed"]
"""A step that went further failed too, but later and for another reason."""


class Trail(Struct, omit_defaults=True, kw_only=True):
    fingerprint: str
    run: str
    kind: str
    tool: str
    call: str = ""
    """The failing command or query."""
    beside: list[str] = []
    """The other commands of the failing call."""
    fields: dict[str, str] = {}
    error: str = ""
    subject: str = ""
    script: str = ""
    """The agent's own script, if that is what failed."""
    before: str = ""
    """What the script held up to the failure."""
    stopped_at: str = ""
    diagnosis: str = ""
    work: bool = False
    """It looks like ordinary work, so a change to the code explains any later success."""
    steps: int = 0
    looks: int = 0
    """How many of the steps only read."""
    mended: bool = False
    """The project's source has been edited since."""
    studied: bool = False
    pending: list[Clue] = []
    over: bool = False

    @property
    def heeds_looks(self) -> bool:
        """A look matters only where it may stand in for a command that failed."""
        return not (self.work or self.script) and self.kind == "shell"

    def follow(self, call: Call, ending: Ending, own: str, habits: list[str]) -> Sequel | None:
        """Take in a step, where `own` names the agent's script if the step runs one."""
        self.steps += 1
        if ending == "went further" and self.work and not self.script:
            ending = "failed"  # one red test after another shows nothing
        found: list[Clue] = []
        if call.kind == "shell" and self.kind in ("shell", "code"):
            found = self._follow_shell(call, ending, own, habits)
        elif call.kind in ("edit", "code"):
            self._note_draft(call.drafts()[0])
            found = self._proven([]) if call.kind == self.kind and ending != "failed" else []
        elif self.work:
            self.over = not call.only_reads
        elif ending == "worked" and call.kind != "read":
            found = self._follow_tool(call)
        self.looks += call.only_reads
        studied = not (self.studied or self.diagnosis) and self._shows_a_bug()
        self.studied = self.studied or studied
        self.over = self.over or self.steps == STEPS
        return Sequel(self.fingerprint, self.run, found, studied) if found or studied else None

    def _shows_a_bug(self) -> bool:
        """Whether the agent takes an unknown error for a fault in the project's code."""
        if self.script:
            return self.mended or self.looks == self.steps == _NEXT_STEPS
        return (
            self.mended
            and self.over
            and (signatures.is_bug(self.error) or signatures.is_check(self.call))
        )

    def _follow_shell(self, call: Call, ending: Ending, own: str, habits: list[str]) -> list[Clue]:
        failed = next(iter(parse(self.call)), None)
        for command in call.commands:
            if draft := draft_of(command):
                self._note_draft(draft)
            is_look = command.role == "read" and command.program != "cd"
            if command.role == "edit" or command.asks_version or (is_look and not self.heeds_looks):
                continue
            if command.only_lists and not (failed and failed.only_lists):
                continue
            changes = self._changes(failed, command, own) if failed else None
            if changes is None and self.diagnosis in _MISNAMED:
                changes = clues.swap(self.call, command.text, self.subject) or None
            if changes is not None:
                return [] if ending == "failed" else self._proven(changes)
            if ending != "failed" and self._prepares(command):
                self._hold([clues.preparation(command, self._made_up)])
        main = call.main()
        if ending == "worked" and main and not own and self._may_replace(failed, main, habits):
            return [Clue("then", shape(main), shape(main))]
        return []

    @property
    def _made_up(self) -> str:
        return self.subject if self.diagnosis == "unloadable" else ""

    @property
    def _has_moved(self) -> bool:
        return any(clue.term.startswith("cd ") for clue in self.pending)

    def _changes(self, failed: Command, command: Command, own: str) -> list[Clue] | None:
        """What is different about this attempt at the same job; None if it is no such attempt."""
        if (command.env, command.words) == (failed.env, failed.words):
            return []
        if self._has_moved and _names(command) == _names(failed):
            return []
        if own and command.role == "run" and (command.script == own or command.body):
            if not self.script:
                return None
            if (command.env, command.words[0]) == (failed.env, failed.words[0]):
                return []
        attempt = Failed(
            failed, self.error, self.subject, self.diagnosis == "missing", self._made_up
        )
        if self.work:
            return attempt.conditions_in(command)
        changes = attempt.changes_in(command)
        if changes is None and self.diagnosis == "missing task":
            return attempt.other_task_in(command)
        return changes

    def _prepares(self, command: Command) -> bool:
        if command.text in self.beside or command.body:
            return False
        if self.work and (command.program == "git" or is_inspection(command)):
            return False
        return command.role == "run" or command.program == "cd"

    def _may_replace(self, failed: Command | None, command: Command, habits: list[str]) -> bool:
        if self.work or self.script or self.steps > _NEXT_STEPS or command.role != "run":
            return False
        if command.only_lists:
            return False
        if failed and failed.program == command.program:
            return bool(command.operands) and not command.script and command.text in self.error
        return shape(command) not in habits and not command.asks_version

    def _follow_tool(self, call: Call) -> list[Clue]:
        if call.kind == "sql" and self.kind == "sql":
            if lookup := _schema_lookup(call.text):
                self._hold([Clue("first", lookup, lookup)])
                return []
            return self._proven(clues.swap(self.call, call.text, self.subject))
        if call.tool == self.tool and call.kind == self.kind and self._is_retry(call):
            if call.kind == "http" and route(call.text) != route(self.call):
                return self._proven([clues.rerouted(route(self.call), route(call.text))])
            worked = clues.fields(call.arguments)
            return self._proven(clues.argument_clues(self.fields, worked, self.error))
        if (call.kind != "shell" or not call.only_reads) and (done := call.shape()):
            self._hold([Clue("first", done, done)])
        return []

    def _is_retry(self, call: Call) -> bool:
        """Every request goes through one tool, so a retry is known by the end of its route."""
        if call.kind != "http":
            return True
        reads_instead = call.only_reads and not self.call.startswith(("GET", "HEAD"))
        return _resource(self.call) == _resource(call.text) and not reads_instead

    def _note_draft(self, draft: Draft) -> None:
        if self.work and not (self.diagnosis == "bug" and self.script == draft.name != ""):
            self.over = True
        elif draft.patches and draft.name != self.script:
            self.mended = True
        elif self.script or draft.name != INLINE:
            in_project = not draft.whole and draft.name != self.script
            self.mended = self.mended or (in_project and signatures.is_source(draft.name))
            if len(self.pending) < _PENDING:
                self._hold(clues.code_clues(draft, self.before, self.stopped_at))

    def _hold(self, found: list[Clue]) -> None:
        held = {clue.term for clue in self.pending}
        self.pending += [clue for clue in found if clue.term not in held]
        del self.pending[_PENDING:]

    def _proven(self, changes: list[Clue]) -> list[Clue]:
        if self.over:
            return []
        self.over = True
        return changes + self.pending


def _names(command: Command) -> list[str]:
    return [basename(word) for word in (*command.env, *command.words)]


def _resource(request: str) -> str:
    return route(request).replace("/<id>", " <id>").rpartition("/")[2]


def _schema_lookup(query: str) -> str:
    verb, lowered = first_word(query), query[:200].lower()
    if verb in ("describe", "desc") or lowered.startswith("show columns"):
        return "DESCRIBE <table>"
    if verb == "show":
        return " ".join(query.upper().rstrip(";").split()[:2])[:40]
    if verb == "pragma":
        return "PRAGMA table_info(<table>)"
    catalogues = ("information_schema.tables", "information_schema.columns", "sqlite_master")
    return next((f"SELECT … FROM {name}" for name in catalogues if name in lowered), "")
