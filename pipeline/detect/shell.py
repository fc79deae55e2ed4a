"""A command line as the simple commands in it. It reads what agents type, not all of bash."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from thrice.pipeline.detect import programs

MAX_COMMANDS = 24
MAX_WORDS = 40

Role = Literal["read", "edit", "chore", "run"]

_HEREDOC = re.compile(r"<<-? ?['\"]?([A-Za-z_]\w{0,40})['\"]?([^\n]*+)\n")
_TOKEN = re.compile(
    r"""(?P<word>(?![#]|\d?[<>])(?:[^\s'"\\;&|<>()]++|'[^']*+'|"(?:[^"\\]++|\\.)*+"|\\[^\n])++)"""
    r"|(?P<write>1?>>?+(?!&))|(?:\d?>&[\d-]|\d>>?+ ?[^\s;&|]*+|&>>?+ ?[^\s;&|]*+|\\\n)"
    r"|(?P<end>&&|\|\||[;&|\n])|[#][^\n]*+",
    re.DOTALL,
)
_SPECIAL = re.compile(r"""['"\\;&|<>()#\n]""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w{0,60}=")
_VERSIONED = re.compile(r"(python|pip)[\d.]*(?:\.exe)?")
_DURATION = re.compile(r"[\d.]{1,9}[smh]?|-\S*")
_BODY = "\0"


class Command(Struct, frozen=True, gc=False):
    words: tuple[str, ...]
    """As typed, without wrappers, variables and redirections. Never empty."""
    env: tuple[str, ...]
    program: str
    role: Role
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
    def script(self) -> str:
        """The name of the file that it runs, if it runs one."""
        if self.program not in programs.INTERPRETERS and self.words[:2] != ("go", "run"):
            return self.program if "/" in self.words[0] else ""
        if "-m" in self.words:
            return ""
        return next((basename(word) for word in self.operands if "." in word or "/" in word), "")

    @property
    def is_probe(self) -> bool:
        if self.program == "git":
            return not programs.GIT_PROBES.isdisjoint(self.words[1:3])
        return self.role == "read" and self.program in programs.PROBES

    @property
    def asks_version(self) -> bool:
        return self.words[-1] in ("--version", "-version", "--help")


def parse(line: str) -> tuple[Command, ...]:
    return _parse_short(line) if len(line) <= 200 else _parse(line)


def basename(path: str) -> str:
    return unquoted(path).rstrip("/").rpartition("/")[2]


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0] else word


def _parse(line: str) -> tuple[Command, ...]:
    if not _SPECIAL.search(line):
        return (_command(plain, "", ""),) if (plain := line.split()[:MAX_WORDS]) else ()
    bodies: list[str] = []
    if "<<" in line:
        line = _without_heredocs(line, bodies)
    commands: list[Command] = []
    words: list[str] = []
    target = body = ""
    writing = False
    for text, redirection, end in _TOKEN.findall(line + "\n"):
        if text:
            if text == _BODY:
                body = bodies.pop(0) if bodies else ""
            elif writing:
                target, writing = "" if text == "/dev/null" else unquoted(text), False
            elif len(words) < MAX_WORDS:
                words.append(text)
        elif redirection:
            writing = True
        elif end and words:
            commands.append(_command(words, target, body))
            words, target, body = [], "", ""
            if len(commands) == MAX_COMMANDS:
                break
    return tuple(commands)


_parse_short = lru_cache(maxsize=4096)(_parse)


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
    return Command(tuple(words), tuple(env), program, role, target, body)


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
    if program in programs.EDITORS:
        return "read" if words[1:2] == ["view"] else "edit"
    return "chore" if program in programs.CHORES else "run"
