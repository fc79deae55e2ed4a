"""Whether a call is one that an enforced rule forbids.

Hooks import this on every call, so it stays clear of everything but the standard library.
"""

import os
import re
import shlex

_MAX_COMMAND = 20_000
_SEPARATORS = "();&|\n"
_WRAPPERS = {"env", "time", "nice", "exec", "command", "then", "do", "else", "!", "{"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"]?[A-Za-z_]")


def forbids(enforced: str, command: str) -> bool:
    """Whether any command in the shell line starts with the words of `enforced`.

    A mention is not a call: `grep pytest setup.cfg` passes. So does whatever cannot be parsed.
    """
    wanted = next(iter(commands(enforced)), None)
    if not wanted:
        return False
    return any(words[: len(wanted)] == wanted for words in commands(command))


def commands(line: str) -> list[list[str]]:
    """The simple commands of a shell line, without assignments and wrappers such as `env`."""
    line = line[:_MAX_COMMAND].replace("\\\n", " ")
    # The lines after a here-document's opening are data.
    if document := _DOCUMENT.search(line):
        line = line[: document.start()]
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                found.append([])
            elif found[-1] or not (word in _WRAPPERS or _ASSIGNMENT.match(word)):
                found[-1].append(word)
    except ValueError:
        return []
    return [inner for words in found if words for inner in _unwrapped(words)]


def _unwrapped(words: list[str]) -> list[list[str]]:
    is_shell = os.path.basename(words[0]) in ("sh", "bash", "zsh")
    if is_shell and len(words) > 2 and words[1] in ("-c", "-lc"):
        return commands(words[2])
    return [words]
