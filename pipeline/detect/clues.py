"""What differs between a call that failed and what the agent did next."""

import re
from collections.abc import Iterator
from typing import Any

from rapidfuzz.fuzz import ratio

from thrice.pipeline.detect.calls import Draft
from thrice.pipeline.detect.findings import Clue
from thrice.pipeline.detect.shell import Command, basename

MAX_CLUES = 16
MAX_QUOTE = 100

# A name that is called, assigned or declared.
_TERM = re.compile(
    r"(?<![\w.])(?:class (?=\w+:))?[A-Za-z_][\w.-]{2,60}+(?=[\"']? ?(?:\(|=(?!=)|:(?!:)))"
)
_SUBSTITUTION = re.compile(r"s([/|#])((?:[^/|#\\]|\\.){0,400}+)\1(.{0,2000})\1")
_INCIDENTAL = (
    "#",
    "//",
    "*",
    "-",
    "print",
    "console.",
    "assert",
    "def ",
    "if ",
    "fmt.Print",
    "echo ",
)
_COMMON = frozenset(
    """try except else elif finally for while with not and return print len str int list dict set
    range open isinstance super name main func function catch switch err nil self lambda
    http https const let var""".split()  # noqa: SIM905
)
_CLOSERS = {"(": "…)", "[": "…]", "{": "…}"}
_NAME = re.compile(r"[\w.]+")


def code_clues(draft: Draft, before: str, stopped_at: str) -> list[Clue]:
    """The lines of a draft that call or set something which `before` did not."""
    text, before = draft.text, before + draft.replaced
    if not draft.whole and (edit := _SUBSTITUTION.search(text[:3000])):
        text, before = edit[3].replace("\\n", "\n"), before + edit[2]
    clues: dict[str, Clue] = {}
    early = bool(stopped_at) and stopped_at in text
    for line in text[:6000].split("\n"):
        line = line.strip()
        early = early and line != stopped_at
        if line in before or line.startswith(_INCIDENTAL):
            continue
        for term in _TERM.findall(line[:200]):
            if term not in before and term not in _COMMON:
                clues.setdefault(term, Clue("code", term, _closed(line), early))
    return sorted(clues.values(), key=lambda clue: not clue.is_call)[:MAX_CLUES]


def preparation(command: Command, subject: str) -> Clue:
    """A command that was run before the failing one was tried again."""
    text = general(command.text, subject)
    words = [word for word in text.split() if word[0] != "-"]
    term = " ".join([command.program, *words[len(command.env) + 1 :][:2]])
    return Clue("first", term[:MAX_QUOTE], text[:MAX_QUOTE])


def swap(failed: str, worked: str, subject: str) -> list[Clue]:
    """The one name that was changed in a query."""
    old, new = (set(_NAME.findall(text[:2000].lower())) for text in (failed, worked))
    if len(old - new) != 1 or len(new - old) != 1:
        return []
    (wrong,), (right,) = old - new, new - old
    if subject and wrong.rpartition(".")[2] != subject.lower().rpartition(".")[2]:
        return []
    return [Clue("swap", f"{wrong} {right}"[:MAX_QUOTE], f"{wrong} {right}"[:MAX_QUOTE])]


def fields(arguments: Any) -> dict[str, str]:
    """A call's arguments as short text by name, with long numbers blanked."""
    flat: dict[str, str] = {}
    for name, value in _leaves("input", arguments):
        flat[name[:40]] = re.sub(r"\d[\d-]{3,}", lambda m: re.sub(r"\d", "N", m[0]), value[:80])
        if len(flat) == MAX_CLUES:
            break
    return flat


def argument_clues(failed: dict[str, str], worked: dict[str, str], error: str) -> list[Clue]:
    """What was added, dropped or put right. Asking about something else puts nothing right."""
    error = error.lower()
    not_found = any(words in error for words in ("not found", "no such", "not exist", "404"))
    clues = [Clue("without", name, name) for name in failed if name not in worked]
    for name, value in worked.items():
        old, pair = failed.get(name), f"{name}: {value}"
        if old is None:
            clues.append(Clue("argument", name, pair))
        elif value != old:
            blamed = any(word in error for word in re.findall("[a-z]{4,}", f"{name} {old}".lower()))
            if alike(old, value) or (blamed and not not_found):
                clues.append(Clue("argument", pair, pair))
    return clues if len(clues) <= 3 else []


def general(text: str, subject: str) -> str:
    return text.replace(subject, "<name>") if len(subject) > 2 else text


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(str(key), item)
    elif not isinstance(value, list) and value not in (None, ""):
        yield name, str(value)


def alike(one: str, other: str) -> bool:
    """Whether two names are spellings of one thing, as `forms` and `forms_tests` are."""
    one, other = (basename(name).rsplit(".", 1)[0].lower() for name in (one, other))
    if one == other:
        return True
    shorter, longer = sorted((one, other), key=len)
    return (len(shorter) > 3 and longer.startswith(shorter)) or ratio(one, other) >= 85


def _closed(line: str) -> str:
    """A line that opens a call, as a whole call."""
    line = line.rstrip(",;\\ ")
    if len(line) > MAX_QUOTE and "(" in line:
        line = line.partition("(")[0] + "("
    return (line + _CLOSERS.get(line[-1:], ""))[:MAX_QUOTE]
