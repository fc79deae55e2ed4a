"""Following an agent after a failure, to see each try at the same job and how it ended."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from thrice.pipeline.detection.outcome import Outcome, reports_success
from thrice.pipeline.detection.workspace import Workspace
from thrice.pipeline.fixes import miners
from thrice.pipeline.fixes.failure import Failure, Retry
from thrice.pipeline.fixes.miners import added_code, changed_request, preparation, wrong_path
from thrice.pipeline.fixes.same_job import does_same_job
from thrice.pipeline.model.findings import CHANGED_CALL, Attempt, FixCandidate, Result
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.record import NAMED_CHECKS, Record
from thrice.pipeline.parsing.calls import INLINE, Call, FileWrite, write_of
from thrice.pipeline.parsing.shell import Command

MAX_STEPS = 30
"""How many steps are followed after a failure, not counting reads."""
MAX_FIX_DISTANCE = 10
"""A change counts as a candidate fix only within this many steps of the failure."""
_READS = 8
_MAX_BETWEEN = 3
_MAX_ADDED = 32
_SHELL = ("(eval):", "zsh:", "bash:", "sh:")
_RAN = ("red test", "bug", "own script", "reproduction", "compile error", "check", "compiler check")
"""Diagnoses which show that the job did at least start."""


class ObservedStep(NamedTuple):
    call: Call
    outcome: Outcome
    output: str
    workspace: Workspace
    records: tuple[Record, ...] = ()
    blamed: Command | None = None


class RecoveryTracker(Struct, omit_defaults=True):
    failure: Failure
    steps: int = 0
    reads: int = 0
    edited: bool = False
    """The project has been edited since the failure."""
    between: list[Command] = []
    lookups: list[str] = []
    added: list[FixCandidate] = []
    bypass: Command | None = None
    """A changed call that passed. If the first call then passes too, this one was no remedy."""
    over: bool = False

    @property
    def follows_reads(self) -> bool:
        """Whether a read could be the retry: after a wrong path, a failed read or a missing
        program.
        """
        failure = self.failure
        reader = failure.command is not None and failure.command.role == "read"
        wanted = reader or failure.diagnosis == "wrong path" or failure.lacks_program
        return wanted and self.reads < _READS and not self.bypass

    def follow(self, step: ObservedStep) -> Attempt | None:
        call = step.call
        if call.only_reads and call.kind in ("shell", "read"):
            follows = self.follows_reads
            self.reads += 1
            if not follows:
                self.over = self.failure.kind == "read"
                return None
        else:
            self.steps += 1
        self.over = self.steps >= MAX_STEPS
        if self.failure.diagnosis == "refusal":
            return self._follow_refused(step)
        if self.failure.diagnosis == "wrong path" and (found := self._follow_path(step)):
            return found
        if call.kind == "shell" and self.failure.command:
            return self._follow_shell(step)
        for write in call.writes():
            self._note_write(write)
        if call.kind == self.failure.kind == "code":
            return self._attempt(step, Retry(call), varied=True)
        if self.failure.kind in ("sql", "http", "function") and call.kind not in ("edit", "read"):
            return self._follow_tool(step)
        return None

    def _follow_refused(self, step: ObservedStep) -> Attempt | None:
        """Watch for the same call passing within two steps, in which case the hook only warns."""
        failure, call = self.failure, step.call
        same = call.tool == failure.tool and failure.digest == digest(call.path or call.action)
        is_retry = same and step.outcome == "succeeded" and self.steps <= 2
        self.over = is_retry or self.steps > 2
        return Attempt("passed") if is_retry else None

    def _follow_path(self, step: ObservedStep) -> Attempt | None:
        if step.outcome != "succeeded" or self.steps + self.reads > MAX_FIX_DISTANCE:
            return None
        path = wrong_path.found_instead(self.failure, step.call, step.workspace)
        return self._attempt(step, Retry(step.call, path=path), varied=True) if path else None

    def _follow_shell(self, step: ObservedStep) -> Attempt | None:
        failure, workspace = self.failure, step.workspace
        follows_reads = failure.lacks_program or not (
            failure.command and failure.command.role != "read"
        )
        went_well = step.outcome == "succeeded" or step.blamed is not None
        for command in step.call.commands:
            went_well = went_well and command is not step.blamed
            if write := write_of(command):
                self._note_write(write)
                if self.over:
                    break
            if command.role == "read" and not follows_reads:
                continue
            if failure.is_query and (lookup := preparation.schema_lookup(command.text)):
                self._note_lookup(lookup)
            elif does_same_job(failure, command, workspace.own_code(command)):
                retry = Retry(step.call, command, workspace.folder_of(step.call, command))
                # What is piped into the retry is part of it, and no preparation.
                fed = [compact(each) for each in step.call.feeders(command)]
                self.between = [each for each in self.between if each not in fed]
                same = failure.command and _spelled(failure.command) == _spelled(compact(command))
                # An error of the shell's is about the whole line, so compare whole lines.
                if failure.error.startswith(_SHELL):
                    same = changed_request.is_unchanged(failure, step.call)
                return self._attempt(step, retry, varied=not same or bool(failure.script))
            elif preparation.rewrites_expectations(failure, command):
                self.edited = True
            elif went_well and preparation.prepares(failure, command, workspace):
                self.between = [*self.between, compact(command)][: _MAX_BETWEEN + 1]
        return None

    def _follow_tool(self, step: ObservedStep) -> Attempt | None:
        call = step.call
        if self.failure.is_query and (lookup := preparation.schema_lookup(call.text)):
            self._note_lookup(lookup)
        elif changed_request.is_retry(self.failure, call):
            same = changed_request.is_unchanged(self.failure, call)
            return self._attempt(step, Retry(call), varied=not same)
        elif step.outcome == "succeeded" and not (call.commands and call.only_reads):
            self._note_lookup(call.shape())
        return None

    def _note_lookup(self, name: str) -> None:
        if name and name not in self.lookups:
            self.lookups = [*self.lookups, name][: _MAX_BETWEEN + 1]

    def _note_write(self, write: FileWrite) -> None:
        failure = self.failure
        if failure.script and not write.patches and (write.whole or write.name == failure.script):
            held = {candidate.term for candidate in self.added}
            new = added_code.added_lines(failure, write)
            self.added = [*self.added, *(c for c in new if c.term not in held)][:_MAX_ADDED]
        elif write.name != INLINE or write.patches:
            self.edited = True
            # An edit explains any later success of a test or a check, so stop following.
            is_finding = failure.category == "work" or failure.diagnosis in NAMED_CHECKS
            is_open = self.bypass or failure.diagnosis in ("wrong path", "hook")
            self.over = self.over or (is_finding and not is_open)

    def _attempt(self, step: ObservedStep, retry: Retry, varied: bool) -> Attempt | None:
        failure, result = self.failure, self._result(step, retry.command)
        if result is None:
            return None
        if self.bypass:
            return self._after_bypass(self.bypass) if result == "passed" and not varied else None
        candidates: tuple[FixCandidate, ...] = ()
        if self.steps <= MAX_FIX_DISTANCE and (
            failure.is_understood or retry.path or not self.edited
        ):
            retry = retry._replace(added=tuple(self.added))
            if not self.edited:
                # Of many things done in between, none can be credited.
                retry = retry._replace(
                    between=tuple(self.between) if len(self.between) <= _MAX_BETWEEN else (),
                    lookups=tuple(self.lookups) if len(self.lookups) <= _MAX_BETWEEN else (),
                )
            root = step.workspace.root
            candidates = tuple(_from_root(each, root) for each in miners.candidates(failure, retry))
        if result != "failed":
            changed = any(each.kind in CHANGED_CALL for each in candidates)
            if changed and retry.command and not failure.is_understood:
                self.bypass = compact(retry.command)
            self.over = self.over or not self.bypass
        varied = varied or bool(self.between or self.lookups)
        return Attempt(result, candidates, self.edited and not candidates, varied)

    def _after_bypass(self, bypass: Command) -> Attempt:
        """The attempt to record when the original call passes after a changed one did.

        The changed call was then no fix. It counts as a preparation, unless it only added words or
        an edit came between.
        """
        self.over, failed = True, self.failure.command
        if self.edited:
            return Attempt("passed", edited=True)
        if failed and not set(failed.words) <= set(bypass.words):
            return Attempt("passed", (preparation.preparation(self.failure, bypass, True),))
        return Attempt("passed")

    def _result(self, step: ObservedStep, command: Command | None) -> Result | None:
        failure = self.failure
        if step.outcome not in ("succeeded", "failed") or (command and command.background):
            return None
        if step.outcome == "succeeded":
            is_telling = len(failure.error) >= 12 and failure.diagnosis != "no tests"
            if not is_telling or failure.error not in step.output:
                return None if command and _hides_result(command, step) else "passed"
            return "failed" if command and command.masked else "noise"
        if any(record.fingerprint == failure.fingerprint for record in step.records):
            return "failed"
        if command and step.blamed and step.blamed is not command:
            commands = step.call.commands
            return "passed" if commands.index(command) < commands.index(step.blamed) else None
        if failure.error in step.output or not step.records:
            return "failed"
        new = step.records[0]
        if failure.diagnosis in NAMED_CHECKS and new.diagnosis in _RAN:
            return "passed"
        # It got further: the tests ran at last, or the script stopped at a later line.
        started = failure.category != "work" or failure.diagnosis == "no tests"
        further = new.diagnosis in _RAN or (bool(failure.script) and new.category == "mistake")
        return "passed" if started and further and not self.edited else "failed"


def _hides_result(command: Command, step: ObservedStep) -> bool:
    """Whether both exit code and output are hidden, as in `make > log || true`."""
    is_hidden = command.masked and (command.target or "||" in step.call.text)
    return bool(is_hidden) and not (reports_success(step.output) or "$?" in step.call.text)


def _spelled(command: Command) -> tuple[str, ...]:
    return "|" * command.filters, *command.wrappers, *command.env, *command.words


def _from_root(candidate: FixCandidate, root: str) -> FixCandidate:
    """The candidate with paths in the repository made relative to its root."""
    if not root or root not in candidate.quote:
        return candidate
    term, quote, detail = (
        text.replace(root + "/", "") for text in (candidate.term, candidate.quote, candidate.detail)
    )
    return replace(candidate, term=term, quote=quote, detail=detail)


def compact(command: Command) -> Command:
    """The command with long words and its body cut, to be stored between events."""
    if not command.body and all(len(word) <= 120 for word in command.words):
        return command
    words = tuple(word[:120] for word in command.words)
    return replace(command, words=words, body=command.body[:1])
