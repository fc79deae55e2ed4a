"""A command as program, subcommand and shape, so that `npm run lint -- src/` matches `npm run
lint`.
"""

from typing import NamedTuple

from thrice.pipeline.guardrails.purposes import TESTING, purposes, with_purposes
from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.calls import call_from_text, is_path, shape
from thrice.pipeline.parsing.shell import Command, basename
from thrice.pipeline.text.concepts import concepts
from thrice.pipeline.text.words import terms

SQL = "<sql>"

_MANY_PURPOSES = frozenset(
    {"git", "gh", "go", "cargo", "make", "just", "mise", "npm", "pnpm", "yarn", "bun", "uv"}
)
_INSTALLS = frozenset({"install", "add", "ci", "sync"})
_SHORT_FORMS = {"i": "install", "t": "test"}
_TAKES_A_NAME = frozenset({"run", "exec", "compose"})


class Invocation(NamedTuple):
    program: str
    """What really runs: `pytest` in `python -m pytest`. Empty for code that is typed in."""
    head: str
    """The program with its subcommand."""
    shape: str
    launchers: tuple[str, ...] = ()
    """What starts the program, such as `python`."""
    only_reads: bool = False
    """It only reads, as `grep` does, so its arguments are mentioned and not used."""
    text: str = ""
    targets: tuple[str, ...] = ()
    """The plain words after the head, such as a remote and a branch."""

    @property
    def purpose(self) -> frozenset[str]:
        """What it does: `git commit` is about committing, and `pytest` about pytest and tests."""
        program, _, subcommand = self.head.partition(" ")
        if program in _MANY_PURPOSES and subcommand:
            return concepts(subcommand)
        return with_purposes(concepts(self.head.removesuffix(".py").removesuffix(".sh")))

    @property
    def jobs(self) -> list[str]:
        """What it is for. That of `npm` depends on its subcommand."""
        program, *subcommand = self.head.split(" ")
        if "test" in (program, *subcommand):
            return [TESTING]
        if program in programs.PACKAGE_MANAGERS and not _INSTALLS.intersection(subcommand):
            return []
        return purposes(concepts(program))

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.program if self.only_reads else self.text[:300]))


def invocations(action: str) -> list[Invocation]:
    call = call_from_text(action)
    if call.kind == "sql":
        return [Invocation(SQL, SQL, SQL, text=action)]
    if call.kind == "http":
        request = call.shape()
        return [Invocation(request.rpartition("/")[0], request, request, text=action)]
    return [_invocation(command) for command in call.commands]


def _invocation(command: Command) -> Invocation:
    words = [command.program, *command.words[1:]]
    if words[0] in programs.RUNNERS:
        words = words[1:]
    elif " ".join(words[:2]) in programs.RUNNERS:
        words = words[2:]
    if words and words[0] in programs.INTERPRETERS:
        words = _interpreted(words)
    program = basename(words[0]) if words else ""
    plain = [word for word in words[1:] if word[0].isalpha() and not is_path(word)]
    if plain and program in programs.PACKAGE_MANAGERS:
        plain[0] = _SHORT_FORMS.get(plain[0], plain[0])
    is_nested = program in programs.NESTED or (plain and plain[0] in _TAKES_A_NAME | _MANY_PURPOSES)
    depth = 2 if is_nested else 1
    return Invocation(
        program,
        " ".join([program, *plain[:depth]]) if program else "",
        shape(command),
        () if command.program == program else (command.program, basename(command.words[0])),
        command.role == "read",
        " ".join(word for word in command.words if word[0] not in "'\""),
        tuple(plain[depth:]),
    )


def _interpreted(words: list[str]) -> list[str]:
    """From the module or script that an interpreter is given."""
    for index, word in enumerate(words[1:], 1):
        if word in ("-c", "-e", "-"):
            break
        if word[0] != "-":
            return words[index:]
    return []
