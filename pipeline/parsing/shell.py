"""The commands of a shell line: what each runs, and whether it reads, edits or does work."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.syntax import Simple, simple_commands

Role = Literal["read", "edit", "chore", "run"]

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w{0,60}=")
_VERSIONED = re.compile(r"(python|pip)[\d.]*(?:\.exe)?")
_DURATION = re.compile(r"[\d.]{1,9}[smh]?")
_ASKS_STATE = (("nc", "-z"), ("nc", "-zv"), ("systemctl", "status"))
_REMEMBERED = 300


class Command(Struct, frozen=True, gc=False):
    words: tuple[str, ...]
    """As typed, without wrappers, variables and redirections. Never empty."""
    env: tuple[str, ...]
    program: str
    role: Role
    script: str
    """The name of the file that it runs, if it runs one."""
    target: str = ""
    """The file that it writes."""
    body: str = ""
    """The text that it writes, or the code that it is handed."""
    masked: bool = False
    """The line's exit code may be 0 though this command failed, as in `make | tail`."""
    filters: bool = False
    """It reads from a pipe."""
    background: bool = False
    wrappers: tuple[str, ...] = ()
    """Programs such as `timeout`, which stood before the words."""

    @property
    def text(self) -> str:
        return " ".join((*self.env, *self.words))

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if word[0] != "-"]

    @property
    def is_probe(self) -> bool:
        """Whether its exit code 1 is an answer."""
        if self.program == "git":
            return git_verb(self.words) in programs.GIT_PROBES
        if self.program in programs.PACKAGE_MANAGERS:
            return (
                not programs.PACKAGE_PROBES.isdisjoint(self.words[1:3]) and "run" not in self.words
            )
        compares = self.words[1:2] == ("diff",)
        return (
            compares or self.asks_state or (self.role == "read" and self.program in programs.PROBES)
        )

    @property
    def asks_state(self) -> bool:
        words = self.words[:3]
        return not programs.STATE_PROBES.isdisjoint(words) or words[:2] in _ASKS_STATE

    @property
    def only_lists(self) -> bool:
        """Whether it shows what there is, as `docker ps` and a bare `npm run` do."""
        given = self.words[1:]
        if self.program == "kubectl":
            return "get" in given or "describe" in given
        if given in (("run",), ("run-script",)):
            return self.program in programs.PACKAGE_MANAGERS
        return self.asks_state or not programs.LISTINGS.isdisjoint(given[:2])

    @property
    def asks_version(self) -> bool:
        return self.words[-1] in ("--version", "-version", "--help")


def parse(line: str) -> tuple[Command, ...]:
    """The commands of a shell line. Short lines are cached, as agents repeat them often."""
    return _parse_remembered(line) if len(line) <= _REMEMBERED else _parse(line)


def basename(path: str) -> str:
    return path if path.isalnum() else unquoted(path).rstrip("/").rpartition("/")[2]


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0] else word


def git_verb(words: tuple[str, ...] | list[str]) -> str:
    """Git's subcommand, such as `diff` in `git -C api diff`."""
    rest = iter(words[1:])
    for word in rest:
        if word in ("-C", "-c", "--git-dir", "--work-tree"):
            next(rest, "")
        elif word[0] != "-" and word != "git":
            return word
    return ""


def _parse(line: str) -> tuple[Command, ...]:
    simples = [inner for simple in simple_commands(line) for inner in _unwrapped(simple)]
    commands, masked = [], False
    for index in reversed(range(len(simples))):
        simple = simples[index]
        masked = masked or (index < len(simples) - 1 and simple.operator != "&&")
        filters = index > 0 and simples[index - 1].operator == "|"
        commands.append(_command(simple, masked, filters))
    return tuple(reversed(commands))


_parse_remembered = lru_cache(maxsize=8192)(_parse)


def _unwrapped(simple: Simple) -> list[Simple]:
    """For `bash -c '…'`, the commands in the quotes; else the command itself."""
    words = simple.words
    is_shell = (
        len(words) == 3 and words[1] in ("-c", "-lc") and basename(words[0]) in programs.SHELLS
    )
    if is_shell and (inner := simple_commands(unquoted(words[2]))):
        inner[-1].operator = simple.operator
        return inner
    return [simple]


def _command(simple: Simple, masked: bool, filters: bool) -> Command:
    env, wrappers, words = _without_wrappers(simple.words)
    # `sudo` stays among the words, since dropping it may be the remedy.
    named = _after_sudo(words) if words[0] == "sudo" else words
    # A project's own `bin/test` is not the system's `test`.
    local = "/" in named[0] and not named[0].startswith(("/bin/", "/usr/"))
    program = basename(named[0])
    if program.startswith("p") and (versioned := _VERSIONED.fullmatch(program)):
        program = versioned[1]
    role = "run" if local else _role(program, named)
    target, body = unquoted(simple.target), simple.body
    if role == "read" and program == "tee":
        target = unquoted(words[-1])
    if role == "read" and target and (body or program in ("echo", "printf")):
        role, body = "edit", body or unquoted(words[-1])
    elif role == "edit":
        target, body = unquoted(words[-1]), body or " ".join(words[1:-1])
    elif role == "run" and not body and ("-c" in words or "-e" in words):
        body = _inline_code(words)
    script = _script(program, named) if role == "run" and not body else ""
    background = simple.operator == "&"
    return Command(
        tuple(words),
        tuple(env),
        program,
        role,
        script,
        target,
        body,
        masked,
        filters,
        background,
        tuple(wrappers),
    )


def _after_sudo(words: list[str]) -> list[str]:
    at = 1
    while at < len(words) and words[at][0] == "-":
        at += 1 + (words[at] in ("-u", "-g"))
    return words[at:] or words


def _without_wrappers(words: list[str]) -> tuple[list[str], list[str], list[str]]:
    """The variables that are set, the wrappers, and the words from the program on."""
    env, wrappers, at, last = [], [], 0, len(words) - 1
    while at < last:
        if "=" in words[at] and _ASSIGNMENT.match(words[at]):
            env.append(words[at])
            at += 1
        elif (valued := programs.WRAPPERS.get(words[at])) is not None:
            wrappers.append(words[at])
            at += 1
            while at < last and (words[at][0] == "-" or _DURATION.fullmatch(words[at])):
                at = min(last, at + 1 + (words[at] in valued))
        else:
            break
    return env, wrappers, words[at:]


def _inline_code(words: list[str]) -> str:
    """What follows `python -c` or `node -e`, whatever starts the interpreter."""
    for interpreter, flag, code in zip(words, words[1:], words[2:], strict=False):
        name = basename(interpreter).rstrip("0123456789.")
        if flag in ("-c", "-e") and name in programs.INTERPRETERS:
            return unquoted(code)
    return ""


def _script(program: str, words: list[str]) -> str:
    if program not in programs.INTERPRETERS and words[:2] != ["go", "run"]:
        return program if "/" in words[0] else ""
    if "-m" in words or words[1:2] == ["test"]:
        return ""
    files = (word for word in words[1:] if word[0] != "-" and ("." in word or "/" in word))
    return basename(next(files, ""))


def _role(program: str, words: list[str]) -> Role:
    if program in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in words):
        return "edit"
    if words[:2] == ["open", "-a"]:  # on macOS it starts an application
        return "run"
    if program in programs.READERS or _ASSIGNMENT.match(words[0]):
        return "read"
    if program == "git":
        verb = git_verb(words)
        if verb in programs.GIT_CHORES:
            return "chore"
        return "read" if verb in programs.GIT_READERS else "run"
    if program in programs.REMOTES and not programs.REMOTE_READS.isdisjoint(words[1:6]):
        return "read"
    if program in programs.EDITORS:
        return "read" if words[1:2] == ["view"] else "edit"
    return "chore" if program in programs.CHORES else "run"
