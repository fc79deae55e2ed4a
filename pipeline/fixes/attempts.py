"""Whether a command is another attempt at the job of one that failed, and how it differs."""

import re
from typing import NamedTuple

from thrice.pipeline.fixes.clues import MAX_QUOTE, alike, general
from thrice.pipeline.model.findings import Clue
from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.calls import is_path, shape
from thrice.pipeline.parsing.shell import Command, basename, unquoted

_NOISE = frozenset({"-v", "-vv", "-q", "-x", "-s", "--verbose", "--quiet", "-m", "--", "run"})
# With one of these a command succeeds by not doing its job.
_IDLE = frozenset({"--dry-run", "--collect-only", "--co", "--list", "--no-run", "py_compile", "-h"})

# With one of these a test run passes by running less, or by expecting something else.
_SELECTS = re.compile(
    r"-[kmtgu]$|--?(?:run$|run=|short|skip|grep|filter|ignore|exclude|deselect|update|lf|last|only"
    r"|pass|test-?[nNpP]|no-|co$|collect|dry|exit-zero)|-Dtest|-Dskip"
)
_ADDS = frozenset({"install", "add", "i"})
_PREPARES = re.compile(r"[:-](?:seed|setup|prepare|migrate|init|up|reset|db)$")
_LINTS = re.compile(r"(?:lint|\bcheck|\bvet|typecheck|\btest_\w++\.py)(?!.{0,80}fix)\b")
_LABEL = re.compile(r"""['"]([a-z]{2,12})(?:\([^)]{1,40}\))?!?: """)


class Failed(NamedTuple):
    command: Command
    error: str
    subject: str
    missing: bool
    """The subject is something that is not installed."""
    made_up: str
    """The subject, if it differs from run to run."""

    def changes_in(self, tried: Command) -> list[Clue] | None:
        """How `tried` does this job in another way, or None if it does another job."""
        failed = self.command
        if (label := _label(tried)) and failed.operands[:1] == ["commit"] and not _label(failed):
            return [Clue("instead", ": …", f'git commit -m "{label}: …"')]
        if not _IDLE.isdisjoint(tried.words) or not self._same_job(tried):
            return None
        old, new = _words(failed), _words(tried)
        added = [word for word in new if word not in old]
        if not added and (tried.words[0] == failed.words[0] or self._drops_prefix(tried)):
            dropped = (word for word in old if word not in new)
            return [Clue("without", w, w) for w in dropped if w[0] == "-" or w == self.subject]
        quote = general(shape(tried), self.made_up)
        respelled = self.subject == failed.words[0] and alike(self.subject, tried.words[0])
        if respelled and tried.words[1:] == failed.words[1:]:
            quote = tried.words[0]
        terms = [general(word, self.made_up) for word in added if not _is_detail(word, tried)]
        if not terms and failed.words[0].startswith("/usr/bin/") and "/" not in tried.words[0]:
            terms = ["PATH"]
        elif not terms and tried.words[0] != failed.words[0]:
            terms = [f"plain {self.subject}" if self.subject in new else tried.words[0]]
        if not terms:
            quote = tried.text
            terms = [word for word in added if is_path(word)]
        return [Clue("instead", term[:MAX_QUOTE], quote[:MAX_QUOTE]) for term in terms[:4]]

    def conditions_in(self, tried: Command) -> list[Clue] | None:
        """For a red test or build: how `tried` runs all of the same under other conditions."""
        failed = self.command
        old, new = _test_runner(failed), _test_runner(tried)
        if old and new and old != new and not _installs(tried):
            return [Clue("instead", new, shape(tried))]
        if not set(failed.words) <= set(tried.words):
            return None
        added = [word for word in tried.words if word not in failed.words]
        if added and (added[0][0] != "-" or any(map(_SELECTS.match, added))):
            return None
        flags = [word for word in added if word[0] == "-" and word not in _NOISE]
        return [Clue("instead", word[:MAX_QUOTE], shape(tried)) for word in (*tried.env, *flags)]

    def other_task_in(self, tried: Command) -> list[Clue] | None:
        """For a task that does not exist: the one that `tried` gives the same runner instead."""
        old, new = ({*each.operands} - {"run"} for each in (self.command, tried))
        if tried.program != self.command.program or _installs(tried):
            return None
        if old - new != {self.subject} or len(new - old) != 1:
            return None
        return [Clue("instead", min(new - old)[:MAX_QUOTE], shape(tried))]

    @property
    def _lacks_program(self) -> bool:
        return self.missing and self.subject in map(basename, self.command.words)

    def _drops_prefix(self, tried: Command) -> bool:
        return self.subject == self.command.words[0] and tried.words[0] in self.command.words[1:2]

    def _same_job(self, tried: Command) -> bool:
        failed = self.command
        old, new = _test_runner(failed), _test_runner(tried)
        if old and new and tried.role == "run" and (self._lacks_program or old != new):
            return not _installs(tried)
        if new and not old and _is_test_file(failed):
            return True
        if self._lacks_program:
            return self._stands_in(tried)
        if tried.role != failed.role or not self._is_related(tried):
            return False
        return all(self._offers(tried, word) for word in failed.operands if word != "run")

    def _is_related(self, tried: Command) -> bool:
        """The same program, one that the error names, or a package manager in its place."""
        failed = self.command
        names = {*map(basename, tried.words), tried.program}
        if failed.program in names or tried.program in self.error.split():
            return True
        if failed.script in names and _test_runner(tried):
            return True
        runs_it = {"run", failed.script} <= names
        managers = programs.PACKAGE_MANAGERS
        return tried.program in managers and (runs_it or failed.program in managers)

    def _stands_in(self, tried: Command) -> bool:
        """Whether `tried` takes the place of a program that is not there."""
        failed = self.command
        if self._drops_prefix(tried) or alike(self.subject, tried.program):
            return True
        if self.subject in map(basename, tried.words):
            return tried.role == "run" and not _installs(tried)
        if tried.program in programs.INTERPRETERS and tried.script in map(basename, failed.words):
            return False
        can_read = failed.role == "read" or (
            tried.program in programs.STAND_INS and not _test_runner(failed)
        )
        if tried.role != "run" and not can_read:
            return False
        wanted = [word for word in failed.operands if word not in (self.subject, "run")]
        shared = [word for word in wanted if word in tried.words]
        return bool(shared) and (shared == wanted or any(map(is_path, shared)))

    def _offers(self, tried: Command, operand: str) -> bool:
        """An operand may be respelled only if the error was about it."""
        if operand in tried.words or (operand in _ADDS and not _ADDS.isdisjoint(tried.words)):
            return True
        return basename(operand) in self.error and any(alike(operand, w) for w in tried.words)


def _words(command: Command) -> list[str]:
    first = command.words[0].removeprefix("./")
    program = basename(first) if first.startswith("/usr/") else first
    rest = [unquoted(word).removeprefix("./") for word in command.words[1:]]
    return [program, *(word.partition("=")[0] for word in command.env), *filter(None, rest)]


def _is_detail(word: str, command: Command) -> bool:
    """Whether a word belongs to the task at hand, not to the way of doing it."""
    if word in _NOISE or " " in word or word in ("python", "python3"):
        return True
    return is_path(word) and basename(word) not in (command.script, basename(command.words[0]))


def _label(command: Command) -> str:
    """The type that opens a commit's message, such as `fix`."""
    if command.words[:2] != ("git", "commit"):
        return ""
    return next((match[1] for match in map(_LABEL.match, command.words) if match), "")


def _installs(command: Command) -> bool:
    asks = not {*_ADDS, "show", "list", "get"}.isdisjoint(command.words)
    return asks or command.words[:2] == ("npm", "ci")


def _is_test_file(command: Command) -> bool:
    """Whether the command runs a file of the project's tests as if it were a script."""
    return command.script.startswith("test") and any("tests/" in w for w in command.operands[:1])


def is_inspection(command: Command) -> bool:
    """Tests and linters change nothing, so they prepare nothing."""
    return bool(_test_runner(command)) or _LINTS.search(command.text) is not None


def _test_runner(command: Command) -> str:
    """What runs the tests, if the command runs any: `pytest`, `runtests.py`, `npm test`."""
    for word in (command.script or command.program, *command.operands[:2]):
        named = "test" in word or word in ("jest", "mocha", "rspec", "tox", "nox")
        if (
            named
            and not _PREPARES.search(word)
            and not word.startswith("test_")
            and (word == command.script or not is_path(word))
        ):
            is_verb = word.startswith("test") and word != command.script
            return f"{command.script or command.program} {word}" if is_verb else word
    return ""
