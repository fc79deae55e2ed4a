"""What differs between a call that failed and what the agent did next."""

import re
from collections.abc import Iterator
from typing import Any

from rapidfuzz.fuzz import ratio

from thrice.pipeline.detect.calls import Draft, is_path, shape
from thrice.pipeline.detect.findings import Clue
from thrice.pipeline.detect.shell import Command, basename, unquoted

MAX_CLUES = 16
MAX_QUOTE = 100

# A name that is called, assigned or declared.
_TERM = re.compile(
    r"(?<![\w.])(?:class (?=\w+:))?[A-Za-z_][\w.-]{2,60}+(?=[\"']? ?(?:\(|=(?!=)|:(?!:)))"
)
_SUBSTITUTION = re.compile(r"s([/|#])((?:[^/|#\\]|\\.){0,400}+)\1(.{0,2000})\1")
_INCIDENTAL = ("#", "//", "*", "-", "print", "console.", "assert", "def ", "fmt.Print", "echo ")
_COMMON = frozenset(
    """try except else elif finally for while with not and return print len str int list dict set
    range open isinstance super type name main func function catch switch err nil self lambda
    http https const let var""".split()  # noqa: SIM905
)
_NOISE = frozenset({"-v", "-vv", "-q", "-x", "-s", "--verbose", "--quiet", "-m", "python", "--"})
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
        line = line.strip().removeprefix("+").strip()
        early = early and line != stopped_at
        if line in before or line.startswith(_INCIDENTAL):
            continue
        for term in _TERM.findall(line[:200]):
            if term not in before and term not in _COMMON:
                clues.setdefault(term, Clue("code", term, _closed(line), early))
    return list(clues.values())[:MAX_CLUES]


def preparation(command: Command, subject: str) -> Clue:
    """A command that was run before the failing one was tried again."""
    text = general(command.text, subject)
    words = [word for word in text.split() if word[0] != "-"]
    term = " ".join([command.program, *words[len(command.env) + 1 :][:2]])
    return Clue("first", term[:MAX_QUOTE], text[:MAX_QUOTE])


def replacement(
    failed: Command, tried: Command, error: str, subject: str, missing: bool
) -> list[Clue] | None:
    """How `tried` does the job of `failed` in another way, or None if it does another job."""
    old, new = _words(failed), _words(tried)
    added = [word for word in new if word not in old]
    dropped = [word for word in old if word not in new]
    if not _same_job(failed, tried, error, subject, missing):
        return None
    quote = general(shape(tried), "" if missing else subject)
    if not added and dropped and failed.program == tried.program and not missing:
        return [Clue("without", word, word) for word in dropped if word[0] == "-"]
    terms = [general(word, subject) for word in added if not _is_detail(word, tried)]
    terms += [f"{new[0]} alone"] if not terms and tried.words[0] != failed.words[0] else []
    moved = [word for word in tried.operands if is_path(word) and word not in failed.words]
    if not terms and moved:
        return [Clue("instead", basename(moved[0]), tried.text[:MAX_QUOTE])]
    return [Clue("instead", term[:MAX_QUOTE], quote) for term in terms[:4]]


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
    not_found = any(
        words in error.lower() for words in ("not found", "no such", "not exist", "404")
    )
    clues = [Clue("without", name, name) for name in failed if name not in worked]
    for name, value in worked.items():
        if name not in failed:
            clues.append(Clue("argument", name, f"{name}: {value}"))
        elif value != failed[name] and (not not_found or _alike(failed[name], value)):
            clues.append(Clue("argument", f"{name}: {value}", f"{name}: {value}"))
    return clues if len(clues) <= 3 else []


def general(text: str, subject: str) -> str:
    return text.replace(subject, "<name>") if len(subject) > 2 else text


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(str(key), item)
    elif not isinstance(value, list) and value not in (None, ""):
        yield name, str(value)


def _words(command: Command) -> list[str]:
    first = command.words[0].removeprefix("./")
    program = first if "/" in first and first[0] != "/" else command.program
    if command.program == "python" and not command.operands:
        program = command.words[0]
    rest = [unquoted(word).removeprefix("./") for word in command.words[1:]]
    return [program, *(word.partition("=")[0] for word in command.env), *filter(None, rest)]


def _is_detail(word: str, command: Command) -> bool:
    """Whether a word belongs to the task at hand, not to the way of doing it."""
    if word in _NOISE or " " in word:
        return True
    return is_path(word) and basename(word) not in (command.script, command.program)


def _same_job(failed: Command, tried: Command, error: str, subject: str, missing: bool) -> bool:
    wanted = [word for word in failed.operands if word != subject or not missing]
    offered = [*tried.operands, tried.words[0]]
    if missing:
        if subject in map(basename, tried.words) and "install" not in tried.words:
            return "add" not in tried.words and tried.role == "run"
        if "test" in failed.text and tried.role == "run" and _runs_tests(tried):
            return True
        if tried.role != "run" and failed.role == "run":
            return False
        return _alike(subject, tried.program) or any(word in offered for word in wanted)
    if tried.role != failed.role:
        return False
    if wanted:
        # An operand may be respelled only if the error was about it.
        return all(
            word in offered or (basename(word) in error and any(_alike(word, o) for o in offered))
            for word in wanted
        )
    return tried.program == failed.program or failed.program in map(basename, tried.words)


def _runs_tests(command: Command) -> bool:
    names = [command.program, command.script, *(w for w in command.operands if not is_path(w))]
    return any("test" in name and not name.startswith("test_") for name in names if len(name) < 30)


def _alike(one: str, other: str) -> bool:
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
