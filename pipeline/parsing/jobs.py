"""What job a command does: `uv run pytest -x a.py` is the runner `uv run` and the job `pytest`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.shell import Command, basename, git_verb

Purpose = Literal["test", "check", "format", "install", ""]

_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]{0,40}")
_GRADLE_TASK = re.compile(r"(?::?[\w-]{1,40}:){0,6}([a-z]\w{0,60})")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PURPOSES: dict[Purpose, re.Pattern[str]] = {
    "install": re.compile(r"^\S+ (?:pip |mod )?(?:install|add|i|ci|sync|get|tidy|restore)$"),
    "format": re.compile(r"\b(?:fix|\w{0,8}fmt|format|black|isort|prettier|pint|spotless apply)\b"),
    "test": re.compile(
        r"(?:\b(?:py|vi|unit|nex|run_?|c|nose)?tests?|\b(?:jest|mocha|rspec|phpunit|tox|nox))"
        r"\b(?![:-](?:seed|setup|prepare|migrate|init|up|reset|db)\b)"
    ),
    "check": re.compile(
        r"lint|check|\b(?:vet|clippy|audit|verify|validate|analy[sz]e|flake8|mypy|pyright|tsc"
        r"|rubocop|ruff|credo|phpstan|detekt|biome|pre-commit|prek)\b"
    ),
}
_REWRITES = frozenset({"--fix", "--write", "--apply", "--autocorrect", "--auto-correct"})
_ONLY_REPORTS = ("--check", "-check", "--verify-no-changes", "--diff")


class Job(NamedTuple):
    runner: tuple[str, ...]
    """The words that start the program, such as `python -m`."""
    head: tuple[str, ...]
    """The program as typed, and its subcommands."""
    arguments: tuple[str, ...]
    purpose: Purpose

    @property
    def program(self) -> str:
        name = basename(self.head[0])
        return name.rstrip("0123456789.") if name.startswith(("python", "pip")) else name

    @property
    def name(self) -> str:
        """The job whatever starts it, such as `go test`."""
        return " ".join((self.program, *self.head[1:]))

    @property
    def text(self) -> str:
        return " ".join((*self.runner, *self.head))[:100]


def job_of(command: Command) -> Job:
    words = command.words
    if command.body and words[-1][0] in "'\"" and len(words) > 1:
        words = words[:-1]  # an interpreter's code is no argument
    return _job(words, command.role)


@lru_cache(maxsize=4096)
def _job(words: tuple[str, ...], role: str) -> Job:
    start = _program_at(words)
    runner, (program, *rest) = words[:start], words[start:]
    head = [program]
    if program == "git" and (verb := git_verb(words[start:])):
        head.append(verb)
        rest = rest[rest.index(verb) + 1 :]
    elif "gradle" in program and rest and (task := _GRADLE_TASK.fullmatch(rest[0])):
        purpose = _purpose([program, _HUMP.sub(" ", task[1]).lower()], rest)
        return Job(runner, (program, task[1]), tuple(rest[1:]), purpose)
    elif program in programs.TAKE_NAMES:
        return Job(runner, (program,), tuple(rest), "")
    elif role == "run" and not _PURPOSES["test"].search(basename(program)):
        depth = 2 if program in programs.NESTED else 1
        while rest and len(head) <= depth and _SUBCOMMAND.fullmatch(rest[0]):
            depth += rest[0] in ("run", "exec", "compose", "pip", "mod") and depth < 3
            head.append(rest.pop(0))
    return Job(runner, tuple(head), tuple(rest), _purpose(head, rest) if role == "run" else "")


def _program_at(words: tuple[str, ...]) -> int:
    at = 0
    while True:
        name = basename(words[at]).rstrip("0123456789.")
        if " ".join(words[at : at + 2]) in programs.RUNNERS:
            after = at + 2
        elif name in programs.RUNNERS or (
            name in programs.INTERPRETERS and _runs_file(words[at + 1 :])
        ):
            after = at + 1
        else:
            return at
        while after < len(words) and words[after][0] == "-":
            after += 1
        if after >= len(words):
            return at
        at = after


def _runs_file(arguments: tuple[str, ...]) -> bool:
    """Whether an interpreter is given a module or a script, and not code or a subcommand."""
    for word in arguments:
        if word[0] != "-" or word in ("-m", "-c", "-e", "-"):
            return word == "-m" or "." in word or "/" in word
    return False


def task_words(arguments: Sequence[str]) -> list[str]:
    """What a package manager is to run, without its own options."""
    pairs = zip(("", *arguments), arguments, strict=False)
    plain = (word for before, word in pairs if before not in programs.PACKAGE_SELECTORS)
    return [word for word in plain if _SUBCOMMAND.fullmatch(word) and word not in ("run", "exec")]


def _purpose(head: list[str], arguments: list[str]) -> Purpose:
    name = " ".join((basename(head[0]), *head[1:]))
    if name in programs.PACKAGE_MANAGERS:  # its task comes after options, as in `pnpm -r test`
        name += " " + " ".join(task_words(arguments)[:1])
    elif len(head) > 1 and arguments[:1] == ["test"]:  # as in `zig build test`
        name += " test"
    if any(word.startswith(_ONLY_REPORTS) for word in arguments) or (
        name == "pint" and "--test" in arguments
    ):
        return "check"
    if not _REWRITES.isdisjoint(arguments):
        return "format"
    for purpose, words in _PURPOSES.items():
        if words.search(name):
            return "check" if purpose == "format" and "check" in name else purpose
    return ""
