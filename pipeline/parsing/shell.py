"""A command line as the simple commands in it. It reads what agents type, not all of bash."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from thrice.pipeline.parsing import programs

MAX_COMMANDS = 24
MAX_WORDS = 40

Role = Literal["read", "edit", "chore", "run"]

_HEREDOC = re.compile(r"<<-? ?['\"]?([A-Za-z_]\w{0,40})['\"]?([^\n]{0,400}+)\n")
_TOKEN = re.compile(
    r"""(?P<word>(?![#]|\d?[<>])(?>(?:[^\s'"\\;&|<>()]++|'[^']*+'|"(?>(?:[^"\\]++|\\.)*)"|\\[^\n])+))"""
    r"|(?P<write>1?>>?+(?!&))|(?:\d?>&[\d-]|\d>>?+ ?[^\s;&|]*+|&>>?+ ?[^\s;&|]*+|\\\n)"
    r"|(?P<end>&&|\|\||[;&|\n])|[#][^\n]*+",
    re.DOTALL,
)
_SPECIAL = re.compile(r"""['"\\;&|<>()#\n]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w{0,60}=")
_VERSIONED = re.compile(r"(python|pip)[\d.]*(?:\.exe)?")
_DURATION = re.compile(r"[\d.]{1,9}[smh]?|-\S*")
_ASKS_STATE = (("nc", "-z"), ("nc", "-zv"), ("systemctl", "status"))
_BODY = "\0"
"""Stands for a here-document while the line around it is split."""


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

    @property
    def text(self) -> str:
        return " ".join((*self.env, *self.words))

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if word[0] != "-"]

    @property
    def is_probe(self) -> bool:
        if self.program == "git":
            return not programs.GIT_PROBES.isdisjoint(self.words[1:3])
        if self.program in programs.PACKAGE_MANAGERS:
            return (
                not programs.PACKAGE_PROBES.isdisjoint(self.words[1:3]) and "run" not in self.words
            )
        return self.asks_state or (self.role == "read" and self.program in programs.PROBES)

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
    def judges_code(self) -> bool:
        return not programs.CHECKERS.isdisjoint((self.program, *self.words))

    @property
    def asks_version(self) -> bool:
        return self.words[-1] in ("--version", "-version", "--help")


def parse(line: str) -> tuple[Command, ...]:
    if "<<" not in line:
        return _split(line)
    bodies: list[str] = []
    commands = _split(_without_heredocs(line, bodies))
    return tuple(
        replace(command, body=bodies.pop(0)) if command.body == _BODY and bodies else command
        for command in commands
    )


def basename(path: str) -> str:
    return unquoted(path).rstrip("/").rpartition("/")[2]


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0] else word


def _split(line: str) -> tuple[Command, ...]:
    """Agents type the same short lines again and again, so those are remembered."""
    return _split_remembered(line) if len(line) <= 200 else _tokenise(line)


def _tokenise(line: str) -> tuple[Command, ...]:
    if not _SPECIAL.search(line):
        return (_command(plain, "", ""),) if (plain := line.split()[:MAX_WORDS]) else ()
    commands: list[Command] = []
    words: list[str] = []
    target = body = ""
    writing = False
    for text, redirection, end in _TOKEN.findall(line + "\n"):
        if text:
            if text == _BODY:
                body = _BODY
            elif writing:
                target, writing = "" if text == "/dev/null" else unquoted(text), False
            elif len(words) < MAX_WORDS:
                words.append(text)
        elif redirection:
            writing = True
        elif end and words:
            commands += _unwrapped(_command(words, target, body))
            words, target, body = [], "", ""
            if len(commands) >= MAX_COMMANDS:
                break
    return tuple(commands)


def _unwrapped(command: Command) -> tuple[Command, ...]:
    """`bash -c '…'` is the commands in its quotes."""
    words = command.words
    if len(words) == 3 and words[1] in ("-c", "-lc") and command.program in programs.SHELLS:
        inner = unquoted(words[2])
        return (inner != words[2] and not command.env and _split(inner)) or (command,)
    return (command,)


_split_remembered = lru_cache(maxsize=4096)(_tokenise)


def _without_heredocs(line: str, bodies: list[str]) -> str:
    kept, start = [], 0
    while len(bodies) < MAX_COMMANDS and (opening := _HEREDOC.search(line, start)):
        end = line.find("\n" + opening[1], opening.end() - 1)
        end = len(line) if end < 0 else end
        kept.append(f"{line[start : opening.start()]} {_BODY} {opening[2]}")
        bodies.append(line[opening.end() : end])
        start = end + 1 + len(opening[1])
    return "".join(kept) + line[start:]


def _command(words: list[str], target: str, body: str) -> Command:
    env = []
    while len(words) > 1:
        if "=" in words[0] and _ASSIGNMENT.match(words[0]):
            env.append(words.pop(0))
        elif words[0] in programs.WRAPPERS:
            del words[0]
            while len(words) > 1 and _DURATION.fullmatch(words[0]):
                del words[0]
        else:
            break
    # A project's own `bin/test` is not the system's `test`.
    local = "/" in words[0] and not words[0].startswith(("/bin/", "/usr/"))
    program = words[0] if words[0].isalnum() else basename(words[0])
    if program.startswith("p") and (versioned := _VERSIONED.fullmatch(program)):
        program = versioned[1]
    role = "run" if local else _role(program, words)
    if role == "read" and program == "tee":
        target = unquoted(words[-1])
    if role == "read" and target and (body or program in ("echo", "printf")):
        role, body = "edit", body or unquoted(words[-1])
    elif role == "edit":
        target, body = unquoted(words[-1]), body or " ".join(words[1:-1])
    elif program in programs.INTERPRETERS and len(words) > 2 and words[1] in ("-c", "-e"):
        body = unquoted(words[2])
    script = _script(program, words) if role == "run" and body in ("", _BODY) else ""
    return Command(tuple(words), tuple(env), program, role, script, target, body)


def _script(program: str, words: list[str]) -> str:
    if program not in programs.INTERPRETERS and words[:2] != ["go", "run"]:
        return program if "/" in words[0] else ""
    if "-m" in words:
        return ""
    files = (word for word in words[1:] if word[0] != "-" and ("." in word or "/" in word))
    return basename(next(files, ""))


def _role(program: str, words: list[str]) -> Role:
    if program in ("sed", "perl") and any(word.startswith(("-i", "-pi")) for word in words):
        return "edit"
    if program in programs.READERS or _ASSIGNMENT.match(words[0]):
        return "read"
    if program == "git":
        verbs = words[1:3]
        if not programs.GIT_CHORES.isdisjoint(verbs):
            return "chore"
        return "run" if programs.GIT_READERS.isdisjoint(verbs) else "read"
    if program in programs.REMOTES and not programs.REMOTE_READS.isdisjoint(words[1:6]):
        return "read"
    if program in programs.EDITORS:
        return "read" if words[1:2] == ["view"] else "edit"
    return "chore" if program in programs.CHORES else "run"
