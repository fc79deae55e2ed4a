"""A line that an agent added to its own script, or moved up, to get it past an error."""

import re

from thrice.pipeline.fixes.failure import MAX_QUOTE, Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.parsing.calls import FileWrite
from thrice.pipeline.safety.screen import quote

_MAX_LINES = 16
# A name that is called, assigned or declared, a dotted one in quotes, or a submodule imported from.
_TERM = re.compile(
    r"(?<![\w.])(?:class (?=\w+:))?[A-Za-z_][\w.-]{2,60}+(?=[\"']? ?(?:\(|=(?!=)|:(?!:)))"
    r"|(?<=['\"])[a-z]\w{1,30}+(?:\.\w{2,30}+){2,5}(?=['\"])"
)
_IMPORT = re.compile(r"\bfrom [\w.]{1,80}+ import (\w{1,60}+)")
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
_DECLARED = re.compile(r"class (\w{1,60})\(")
_ARGUMENT = re.compile(r"(?<=[(=, ])\w{1,60}+(?=[,)]|$)")


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    return list(retry.added)


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fix is None or fix.kind != "code":
        return None
    lines = " and ".join(quote(text, MAX_QUOTE) for text in fix.quotes)
    instruction = f"Put {lines} first in scripts" if fix.early else f"Write {lines} in scripts"
    return f"{instruction}; otherwise they fail with {fact.error}."


def added_lines(failure: Failure, write: FileWrite) -> list[FixCandidate]:
    """The lines that call or set something which the failing script did not, or did too late."""
    text, before, stopped_at = (
        write.text[:6000],
        failure.source + write.replaced,
        failure.stopped_at,
    )
    if not write.whole and (edit := _SUBSTITUTION.search(text[:3000])):
        text, before = edit[3].replace("\\n", "\n"), before + edit[2]
    elif not write.whole and (edit := _INSERTION.match(text)):
        text = text[edit.end() : -1].replace("\\n", "\n")
    found = {
        match[0]: FixCandidate("code", match[0], match[0])
        for match in _IMPORT.finditer(text)
        if f"'{match[1]}'" in failure.error and match[0] not in before
    }
    early = bool(stopped_at) and stopped_at in text
    reached = before.partition(stopped_at)[0] if early else before
    declared = set(_DECLARED.findall(text + before))
    for line in text.split("\n"):
        line = line.strip()
        early = early and line != stopped_at
        known = reached if early else before
        if line in known or line.startswith(_INCIDENTAL):
            continue
        for term in _TERM.findall(line[:200]):
            if term not in known and term not in _COMMON and term not in found:
                listed = f"'{term}'" in line.replace('"', "'") and term.count(".") > 1
                stated = f"'{term}'" if listed else _without_task_names(_closed(line), declared)
                found[term] = FixCandidate("code", term, stated, early=early)
    return sorted(found.values(), key=lambda candidate: not candidate.is_call)[:_MAX_LINES]


def _without_task_names(line: str, declared: set[str]) -> str:
    """The line without the classes that the agent made up for this task."""
    line = _ARGUMENT.sub(lambda name: "…" if name[0] in declared else name[0], line)
    return line.replace("[REDACTED]", "…")


def _closed(line: str) -> str:
    """A line that opens a call, as a whole call."""
    line = line.rstrip(",;\\ ")
    if len(line) > MAX_QUOTE and "(" in line:
        line = line.partition("(")[0] + "("
    line += _CLOSERS.get(line[-1:], "")
    return line if len(line) <= MAX_QUOTE else line[: MAX_QUOTE - 2].rsplit(" ", 1)[0] + " …"
