"""Parsing the command line, running the command, and turning its errors into exit codes."""

import io
import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from difflib import get_close_matches

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.producers.events import BadEvent, check_project
from thrice.workers.cli.commands import COMMANDS
from thrice.workers.cli.output import emit, has_emitted
from thrice.workers.lazy import resolve

Run = Callable[[Namespace], int | None]

_COMMANDS = {name: entry for group in COMMANDS.values() for name, entry in group.items()}
_ABOUT = "When AI agents make a mistake a third time, thrice turns it into a rule in AGENTS.md."


class WrongUsage(Exception):
    """The arguments are invalid or conflict. The exit code is 2."""


def at_least_0(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("must be a whole number, 0 or more")
    return int(text)


def dispatch(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A command that runs on, such as `up`, must show its lines in a pipe or a log at once.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    name = _take_name(words)
    if name not in _COMMANDS:
        return _without_command(name, words)
    parser, run = parser_for(name)
    args = parser.parse_args(words, Namespace(project=None, json=False))
    has_emitted.set(False)
    try:
        code = run(args) or 0
        sys.stdout.flush()
        return code
    except WrongUsage as error:
        parser.error(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InvalidRequest, Unavailable, BadEvent, OSError) as error:
        _fail(error, args.json)
        return 1
    except KeyboardInterrupt:
        return 130


def _fail(error: Exception, as_json: bool) -> None:
    reason = str(error)
    if isinstance(error, OSError) and error.filename and error.strerror:
        reason = f"{error.filename}: {error.strerror.lower()}"
    print(f"thrice: {reason}", file=sys.stderr)
    if as_json and not has_emitted.get():
        emit({"error": reason})


def parser_for(name: str) -> tuple[ArgumentParser, Run]:
    function, summary = _COMMANDS[name]
    parser = ArgumentParser(f"thrice {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    return parser, resolve("cli.commands", function)(add_common(parser))


def add_common(parser: ArgumentParser) -> ArgumentParser:
    """The options of every command. A subcommand's parser gets them too, so either place works."""
    parser.add_argument(
        "--project", type=_project, default=SUPPRESS, help="default: that of the current folder"
    )
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
    return parser


def _project(name: str) -> str:
    try:
        return check_project(name)
    except BadEvent as error:
        raise ArgumentTypeError(str(error)) from None


def _take_name(words: list[str]) -> str | None:
    for at, word in enumerate(words):
        if not word.startswith("-") and words[at - 1 : at] != ["--project"]:
            return words.pop(at)
    return None


def _without_command(name: str | None, words: list[str]) -> int:
    if name is None and "--version" in words:
        from importlib.metadata import version

        print(f"thrice {version('thrice')}")
        return 0
    if name not in (None, "help"):
        hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, _COMMANDS, 1))
        print(
            f"thrice: there is no command {name!r}{hint or '; see thrice --help'}", file=sys.stderr
        )
        return 2
    asked = name == "help" or not {"-h", "--help"}.isdisjoint(words)
    lines = ["usage: thrice COMMAND [--project NAME] [--json] [--help] ...", "", _ABOUT]
    for heading, group in COMMANDS.items():
        lines += ["", f"{heading}:"]
        lines += [f"  {command:<14}{summary}" for command, (_, summary) in group.items()]
    print("\n".join(lines), file=sys.stdout if asked else sys.stderr)
    return 0 if asked else 2
