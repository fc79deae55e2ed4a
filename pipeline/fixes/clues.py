"""What differs between a call that failed and what the agent did next."""

import re
from typing import Any

from rapidfuzz.fuzz import ratio

from thrice.pipeline.detection.workspace import is_scratch
from thrice.pipeline.model.findings import Clue
from thrice.pipeline.parsing.calls import Draft, leaves, route
from thrice.pipeline.parsing.shell import Command, basename

MAX_CLUES = 16
MAX_QUOTE = 100

# A name that is called, assigned or declared, or a dotted one in quotes, as in a list of plug-ins.
_TERM = re.compile(
    r"(?<![\w.])(?:class (?=\w+:))?[A-Za-z_][\w.-]{2,60}+(?=[\"']? ?(?:\(|=(?!=)|:(?!:)))"
    r"|(?<=['\"])[a-z]\w{1,30}+(?:\.\w{2,30}+){2,5}(?=['\"])"
)
_SUBSTITUTION = re.compile(r"s([/|#])((?>(?:[^/|#\\]|\\.){0,400}))\1(.{0,2000})\1")
_INSERTION = re.compile(r"""-i ++(?:-e )?['"](?:/.{1,200}?/|\d++|\$) ?[aic][ \\]*+""")
_INCIDENTAL = ("#", "//", "*", "-", "print", "console.", "assert", "def ", "if ", "fmt.", "echo ")
_COMMON = frozenset(
    """try except else elif finally for while with not and return print len str int list dict set
    range open isinstance super name main func function catch switch err nil self lambda
    http https const let var enumerate getattr hasattr repr sorted sys.exit f.read f.write
    traceback.print_exc""".split()  # noqa: SIM905
)
_CLOSERS = {"(": "…)", "[": "…]", "{": "…}"}
_NAME = re.compile(r"\w++(?>(?:[.:-]\w++)*)")
_DECLARED = re.compile(r"class (\w{1,60})\(")
_ARGUMENT = re.compile(r"""(?<=[(=, ])(['"]?)(\w{1,60}+)\1(?=[,)]|$)""")
_ORIGIN = re.compile(r"https?://[^/]++/")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"\d\d:\d\d")
_LONG_NUMBER = re.compile(r"\d{4,}")


def code_clues(draft: Draft, before: str, stopped_at: str) -> list[Clue]:
    """The lines of a draft that call or set something which `before` did not, or did too late."""
    text, before = draft.text, before + draft.replaced
    if not draft.whole and (edit := _SUBSTITUTION.search(text[:3000])):
        text, before = edit[3].replace("\\n", "\n"), before + edit[2]
    elif not draft.whole and (edit := _INSERTION.match(text)):
        text = text[edit.end() : -1].replace("\\n", "\n")
    clues: dict[str, Clue] = {}
    early = bool(stopped_at) and stopped_at in text
    reached = before.partition(stopped_at)[0] if early else before
    declared = set(_DECLARED.findall(text[:6000] + before))
    for line in text[:6000].split("\n"):
        line = line.strip()
        early = early and line != stopped_at
        known = reached if early else before
        if line in known or line.startswith(_INCIDENTAL):
            continue
        for term in _TERM.findall(line[:200]):
            if term not in known and term not in _COMMON and term not in clues:
                listed = f"'{term}'" in line.replace('"', "'") and term.count(".") > 1
                quote = f"'{term}'" if listed else _impersonal(_closed(line), declared)
                clues[term] = Clue("code", term, quote, early)
    return sorted(clues.values(), key=lambda clue: not clue.is_call)[:MAX_CLUES]


def preparation(command: Command, subject: str) -> Clue:
    """A command that was run before the failing one was tried again."""
    text = general(command.text, subject)
    words = [word for word in text.split() if word[0] != "-"]
    term = " ".join([command.program, *words[len(command.env) + 1 :][:2]])
    return Clue("first", term[:MAX_QUOTE], _whole_words(text))


def swap(failed: str, worked: str, subject: str) -> list[Clue]:
    """The one name that was changed in a query or a command."""
    old, new = ({n.lower(): n for n in _NAME.findall(text[:2000])} for text in (failed, worked))
    gone, come = old.keys() - new.keys(), new.keys() - old.keys()
    if len(gone) != 1 or len(come) != 1:
        return []
    wrong, right = old[gone.pop()], new[come.pop()]
    if subject and wrong.lower().rpartition(".")[2] != subject.lower().rpartition(".")[2]:
        return []
    return [_swapped(wrong, right)]


def rerouted(failed: str, worked: str) -> Clue:
    """Another method or path. The host is named only if it changed."""
    if (origin := _ORIGIN.search(worked)) and origin[0] in failed:
        worked = worked.replace(origin[0], "/")
    return Clue("instead", worked, worked)


def fields(arguments: Any) -> dict[str, str]:
    """A call's arguments as short text by name, with dates and long numbers blanked."""
    flat: dict[str, str] = {}
    for name, value in leaves("input", arguments):
        if name == "url":
            value = route(value)
        undated = _TIME.sub("hh:mm", _DATE.sub("YYYY-MM-DD", value[:80]))
        flat[name[:40]] = _LONG_NUMBER.sub("…", undated)
        if len(flat) == MAX_CLUES:
            break
    return flat


def argument_clues(failed: dict[str, str], worked: dict[str, str], error: str) -> list[Clue]:
    """What was added, dropped or put right. Asking about something else puts nothing right."""
    error = error.lower()
    not_found = any(words in error for words in ("not found", "no such", "not exist", "404"))
    gone, come = failed.keys() - worked.keys(), worked.keys() - failed.keys()
    if len(gone) == len(come) == 1 and failed[min(gone)] == worked[min(come)]:
        return [_swapped(min(gone), min(come))]
    clues = [Clue("without", name, name) for name in failed if name in gone]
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


def alike(one: str, other: str) -> bool:
    """Whether two names are spellings of one thing, as `forms` and `forms_tests` are."""
    one, other = (basename(name).rsplit(".", 1)[0].lower() for name in (one, other))
    if one == other:
        return True
    shorter, longer = sorted((one, other), key=len)
    return (len(shorter) > 3 and longer.startswith(shorter)) or ratio(one, other) >= 85


def _swapped(wrong: str, right: str) -> Clue:
    pair = f"{wrong} {right}"[:MAX_QUOTE]
    return Clue("swap", pair.lower(), pair)


def _impersonal(line: str, declared: set[str]) -> str:
    """The line without the names that the agent made up for this task."""

    def blank(match: re.Match[str]) -> str:
        mark, name = match.groups()
        return f"{mark}…{mark}" if name in declared or is_scratch(f"{name}.") else match[0]

    return _ARGUMENT.sub(blank, line).replace("[REDACTED]", "…")


def _closed(line: str) -> str:
    """A line that opens a call, as a whole call."""
    line = line.rstrip(",;\\ ")
    if len(line) > MAX_QUOTE and "(" in line:
        line = line.partition("(")[0] + "("
    return _whole_words(line + _CLOSERS.get(line[-1:], ""))


def _whole_words(text: str) -> str:
    return text if len(text) <= MAX_QUOTE else text[: MAX_QUOTE - 2].rsplit(" ", 1)[0] + " …"
