"""A step's call, whatever the tool: what kind it is, what it writes and what it looks like."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from thrice.pipeline.parsing import programs
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.parsing.shell import Command, basename, parse
from thrice.producers.events import Event
from thrice.producers.events.ids import command_of

Kind = Literal["shell", "code", "sql", "http", "edit", "read", "function"]

INLINE = "<inline>"
"""The name of code that is run without being saved."""

_REQUEST = re.compile(r"(?:(GET|POST|PUT|PATCH|DELETE|HEAD) +)?(https?://\S+|(?<= )/\S*)")
_PATH = re.compile(r"[/\\]|\.\w{1,4}(?:::|$)|^\w+(?:\.\w+){2}")
_ID_SEGMENT = re.compile(r"(?<!/)/(?!v\d|\w+2/)[^/\d]{0,40}+\d[^/]*+")
_PATH_FIELDS = ("file_path", "filePath", "path", "target_file", "notebook_path", "filename", "file")
_WHOLE_FIELDS = ("content", "contents", "file_text")
_NEW_FIELDS = (*_WHOLE_FIELDS, "new_string", "newString", "new_str", "code_edit", "new_source")
_PATCH_FIELDS = ("patch", "patchText", "input", "command")
_PATCH = ("*** Begin Patch", "--- ", "diff ")
_PATCHED = re.compile(r"(?m)^(?:\*\*\* (?:Add|Update) File:|\+\+\+) (\S{1,300})")
_SHAPE_WORDS = 8
_WEIGHTS = {"read": 0, "edit": 1, "chore": 2, "run": 3}
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class FileWrite(Struct, frozen=True, gc=False):
    """Text that the agent wrote to a file."""

    name: str
    text: str
    replaced: str = ""
    whole: bool = False
    names: tuple[str, ...] = ()
    """For a patch, every file that it changes."""

    @property
    def patches(self) -> bool:
        """Whether it is a script that edits other files."""
        rewrites = ".replace(" in self.text or ".readlines(" in self.text
        return self.whole and rewrites and ".write" in self.text


class Call(Struct, frozen=True):
    kind: Kind
    tool: str
    text: str
    """The command line, the query or the request; empty when only `arguments` tell."""
    arguments: Any = None
    commands: tuple[Command, ...] = ()

    @property
    def action(self) -> str:
        if self.text:
            return self.text
        given = self.arguments
        shown = given if isinstance(given, str) else _as_json(given)
        return f"{self.tool} {shown}".strip()

    @property
    def only_reads(self) -> bool:
        if self.kind == "shell":
            commands = self.commands
            return not commands or (
                commands[-1].role == "read" and all(each.role == "read" for each in commands)
            )
        if self.kind == "sql":
            return first_word(self.text) in ("select", "with", "show", "describe", "desc", "pragma")
        if self.kind == "http":
            return self.text.startswith(("GET", "HEAD"))
        name = self.tool.rpartition("__")[2].lower()
        return self.kind == "read" or name.partition("_")[0] in programs.FETCH_VERBS

    @property
    def path(self) -> str:
        """The file or folder that a reading or editing tool is given."""
        return _field(self.arguments, _PATH_FIELDS)

    @property
    def options(self) -> dict[str, Any]:
        """A shell tool's arguments, if it was given more than a line."""
        return self.arguments if self.kind == "shell" and isinstance(self.arguments, dict) else {}

    def main(self) -> Command | None:
        """The last command that does the most."""
        if len(self.commands) < 2:
            return self.commands[0] if self.commands else None
        return max(reversed(self.commands), key=lambda command: _WEIGHTS[command.role])

    def feeders(self, command: Command) -> tuple[Command, ...]:
        """The commands before this one in its pipeline."""
        start = end = self.commands.index(command) if command.filters else 0
        while self.commands[start].filters:
            start -= 1
        return self.commands[start:end]

    def shape(self) -> str:
        """The call without what differs from task to task."""
        if command := self.main():
            return shape(command)
        if self.kind == "http":
            return route(self.text)
        return "" if self.kind in ("sql", "code", "shell") else self.tool

    def writes(self) -> list[FileWrite]:
        if self.kind == "code":
            return [FileWrite(INLINE, self.text, whole=True)]
        if self.kind == "edit":
            return [_edited(self.arguments)]
        return [write for command in self.commands if (write := write_of(command))]


def call_of(event: Event) -> Call:
    tool, given = event["tool"], event["input"]
    name = tool.lower()
    if name in programs.READ_TOOLS:
        return Call("read", tool, "", given)
    if name in programs.EDIT_TOOLS:
        viewing = isinstance(given, dict) and given.get("command") == "view"
        return Call("read" if viewing else "edit", tool, "", given)
    line = command_of(given)
    if name in programs.SHELL_TOOLS and line is not None:
        return Call("shell", tool, line, given, parse(line))
    text = given if isinstance(given, str) else _field(given, ("query", "sql", "code", "url"))
    if name in programs.CODE_TOOLS and not text.startswith(name):
        return Call("code", tool, text)
    if is_query(text) or ("sql" in name and text and "exit_code" not in event):
        return Call("sql", tool, text.strip())
    if request := _REQUEST.match(text):
        method = request[1] or _field(given, ("method",)).upper() or "GET"
        return Call("http", tool, f"{method} {request[2]}", given)
    if line and ("exit_code" in event or isinstance(given, dict)):
        return Call("shell", tool, line, given, parse(line))
    return Call("function", tool, "", given)


def call_from_text(action: str) -> Call:
    """The call in an action that is known only as text."""
    return call_of({"tool": "", "input": action, "exit_code": 0})


def shape(command: Command) -> str:
    """The command without its paths, addresses and quoted values."""
    words = [*command.env, command.words[0]]
    script = command.script
    for word in command.words[1 : 2 * _SHAPE_WORDS]:
        if word[0] in "'\"" or len(word) > 100:
            word = "…"
        elif "://" in word and word[0] != "-":
            word = "<url>"
        elif is_path(word) and basename(word) != script:
            word = "<path>"
        if word != words[-1]:
            words.append(word)
    return " ".join(words[:_SHAPE_WORDS])[:160]


def route(request: str) -> str:
    """A request without its query and the ids in its path."""
    return _ID_SEGMENT.sub("/<id>", request[:400].partition("?")[0])[:100]


def is_path(word: str) -> bool:
    return word[0] != "-" and word != "./..." and _PATH.search(word) is not None


def write_of(command: Command) -> FileWrite | None:
    if command.role == "edit" and command.body.startswith(_PATCH):
        return _patched(command.body)
    if command.role == "edit":
        whole = command.program in ("cat", "echo", "printf", "tee")
        return FileWrite(basename(command.target), command.body, whole=whole)
    if command.body and job_of(command).program in programs.INTERPRETERS:
        return FileWrite(INLINE, command.body, whole=True)
    return None


def first_word(text: str) -> str:
    return "".join(text[:40].split(None, 1)[:1]).lower()


def is_query(text: str) -> bool:
    if first_word(text) not in programs.SQL_VERBS:
        return False
    start = text[:400].lower()
    return text.lstrip()[:3].isupper() or (start.startswith("select") and " from " in start)


def leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """The plain values among a call's arguments, each with its name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(str(key), item)
    elif not isinstance(value, list) and value not in (None, ""):
        yield name, str(value)


def _field(arguments: object, names: tuple[str, ...]) -> str:
    if isinstance(arguments, dict):
        for name in names:
            if name in arguments and isinstance(value := arguments[name], str):
                return value
    return ""


def _patched(patch: str) -> FileWrite:
    lines = patch.split("\n")
    added = "\n".join(line[1:] for line in lines if line.startswith("+"))
    context = "\n".join(line for line in lines if line.startswith((" ", "-")))
    created = patch.partition("*** Add File: ")[2].partition("\n")[0]
    names = [basename(name) for name in _PATCHED.findall(patch)] or [""]
    return FileWrite(basename(created) or names[0], added, context, bool(created), tuple(names))


def _edited(arguments: object) -> FileWrite:
    patch = arguments if isinstance(arguments, str) else _field(arguments, _PATCH_FIELDS)
    if patch.startswith(_PATCH) or isinstance(arguments, str):
        return _patched(patch)
    whole = _field(arguments, _WHOLE_FIELDS)
    return FileWrite(
        basename(_field(arguments, _PATH_FIELDS)),
        whole or _field(arguments, _NEW_FIELDS),
        _field(arguments, ("old_string", "oldString", "old_str")),
        bool(whole),
    )


def is_scratch(path: str, cwd: str) -> bool:
    """Whether a file is a temporary one or the agent's own, and so no part of the project."""
    inner = path.removeprefix(cwd) if cwd.count("/") > 1 else path
    return inner.startswith(("/tmp/", "/private/tmp/", "/dev/")) or any(
        folder in inner for folder in ("/.claude/", "/.codex/", "/.copilot/", "/.gemini/")
    )
