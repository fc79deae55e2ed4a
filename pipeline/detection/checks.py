"""Parses the findings of linters, compilers and commit hooks, by the layout of their lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thrice.pipeline.parsing.shell import basename

MAX_FINDINGS = 60

_PATH = r"[\w./@\\-]{1,240}\.[A-Za-z]{1,6}"
_CODE = r"[A-Z]{1,6}\d{3,5}"
_NAME = r"[A-Za-z@-][\w@/=-]{2,60}"
_SEVERITY = r"(?i:error|warning|warn|info|note)"
# `path:3:1: text`, `path(3,1): text` or `path:3: text`, perhaps after a task's name.
_PLACED = re.compile(
    rf"(?m)(?<![^\s\]])({_PATH})(?::\d++(:\d++)?|(\(\d++,\d++\))):? ++([^\n]{{1,500}}+)"
)
_ANY_PLACE = re.compile(r"\.[A-Za-z]{1,6}+[:(]\d++(?:[:,]\d++\)?:? |:? (?:error|warning|[A-Z]+\d))")
_LEADING_ID = re.compile(
    rf"(?:- |[A-Z]: )?(?:({_SEVERITY}):? )?(?:\[Correctable\] )?"
    rf"({_CODE}|[A-Za-z]{{3,20}}(?:/\w{{2,50}}){{1,2}})(?:/[a-z-]{{3,50}})?:?(?: \[\*\]"
    r"| +FIXABLE)?(?: ++|$)"
)
_TRAILING_ID = re.compile(rf" (?:\(({_NAME})\)|\[({_NAME})(?:,[^\]]{{1,80}})?\])$")
_OPENING_SEVERITY = re.compile(rf"(?:- )?({_SEVERITY})(?:: | (?={_CODE}))")
# Findings listed under their file: `  3:1  error  text  id`.
_LISTED = re.compile(
    rf"(?m)^ {{0,9}}\d++:\d++ ++((?i:error|warning)"
    rf"|✖):? ++([^\n]{{1,300}}?) {{2}} *+\(?({_NAME})\)?$"
)
_FILE_HEADING = re.compile(rf"(?m)^({_PATH})$")
# A heading, then an arrow to the place.
_POINTED = re.compile(rf"(?m)^([^\n]{{1,300}}+)\n {{0,9}}(?:--> |╭─\[|,-\[)({_PATH}):\d")
_HEADING = re.compile(
    rf" {{0,4}}(?:(error|warning|[×x⚠!])(?:\[({_NAME})\]:|:| [\w-]{{1,30}}\(({_NAME})\):)"
    rf"|({_CODE})) (?:\[\*\] )?(.*)"
)
_NOTED_ID = re.compile(
    r"index\.html#(\w{1,60})|`-[DW] ([\w:-]{1,60})`|#\[(?:warn|deny)\(([\w:]{1,60})"
)
_MARKED_MESSAGE = re.compile(r"\n\s{0,9}[×✖!⚠i] ([^\n]{1,300})")
_FAILED_HOOK = re.compile(
    r"(?m)^- hook id: (\S{1,80})\n((?>(?:(?![^\n]{0,200}\.{4})[^\n]*+\n){0,9}))"
)
# In a linter's output of any other layout: a code and its message, or a message and its name.
_CODED = re.compile(
    r"(?m)(?<![^\s(\[|])([A-Z]{1,4}\d{2,4})\b(?: \(\w++\))?[)\]:| ]++(\w[^\n]{5,300}+)"
)
_NAMED = re.compile(
    r"(?m)^([^\n]{0,300}?)[^\w\s.,'\"`)]\s++([a-z]++(?:[_.]?[A-Za-z]++)?[_.][\w.]{3,60}+)$"
)
_ABOVE_PLACE = re.compile(
    r"(?m)^(?:error: "
    rf"|[^\w\n]{{0,4}}\[[A-Z]\] \W ?)((?!expected)\w[^\n]{{1,200}}+)\n[^\w\n]{{1,12}}({_PATH}):\d"
)
_STRICT = re.compile(r"on-warnings|max-warnings|too many warnings|--strict")
_IN_THE_CODE = re.compile(
    r"""`[^`]{5,200}`|(?<!\w)'[^']{5,200}'|"[^"]{5,200}"|(?<= )\([^()]{0,200}\)|(?<![\w.])\d++\b"""
    r"|(?<![^\s(])(?![\w-]{1,40}: )(?=\S{0,60}?(?:[a-z][A-Z]|\w[_./]\w))[^\s,:]++"
)
_BRACKETED = re.compile(r"^\[[\w-]{1,30}\] ?")
_BLANKS = re.compile(r"…(?>(?:[ ,]{1,2}…)+)")
_DETAIL = re.compile(r": |\. |; ")
# Messages about code that would run, and fails only because the compiler is set to be strict.
_STRICTNESS = re.compile(
    r"(?i)\bunused\b|never (?:read|used)|annotation|untyped|implicitly|possibl[ey] '?(?:null|undef)"
    r"|missing (?:xml|type param)|type-only import|explicit file ext"
)
_COMPILED = re.compile(r"(?:TS|CS|FS|BC|E)\d{4,5}|typecheck")


class CheckFinding(NamedTuple):
    id: str
    message: str
    file: str = ""
    """The file's base name. Empty for a hook, which judges a whole commit."""
    warning: bool = False
    compiler: bool = False
    """It is a compiler's error, and not a matter of style."""
    rewrote: bool = False
    """A hook changed the files."""


def has_findings(text: str) -> bool:
    """Whether some check failed. A warning alone does not show that."""
    return any(not finding.warning for finding in _findings(text))


def findings_in(text: str) -> list[CheckFinding]:
    """A failed run's errors, or its warnings if it has no errors and treats warnings as errors."""
    found = [finding for finding, _ in zip(_findings(text), range(MAX_FINDINGS), strict=False)]
    errors = [finding for finding in found if not finding.warning]
    return found if not errors and _STRICT.search(text) else errors


def loose_findings(text: str, files: list[str]) -> list[CheckFinding]:
    """Findings in an unknown layout, provided that the output names one of the files."""
    file = next((name for name in reversed(files) if name and name in text), None)
    coded = [(id, message) for id, message in _CODED.findall(text)]
    named = [
        (id, max(said.split("•"), key=len).strip())
        for said, id in _NAMED.findall(text)
        if id not in files
    ]
    return (
        [CheckFinding(id, message, file) for id, message in (coded or named)[:MAX_FINDINGS]]
        if file
        else []
    )


def unnamed_findings(text: str, files: list[str]) -> list[CheckFinding]:
    """A linter's messages that come with no id, each on the line above its place."""
    found = (CheckFinding("", said, basename(path)) for said, path in _ABOVE_PLACE.findall(text))
    return [each for each in found if each.file in files and each.message.count(" ") > 3]


def general_message(finding: CheckFinding) -> str:
    """The finding's message without names, numbers and trailing detail."""
    message = _IN_THE_CODE.sub("…", _BRACKETED.sub("", finding.message[:300]))
    message = _BLANKS.sub("…", message)
    clause = _DETAIL.search(message, 20)
    return message[: clause.start() if clause else None].rstrip(". ")[:120]


def _findings(text: str) -> Iterator[CheckFinding]:
    if "- hook id: " in text:
        yield from _hooks(text + "\n")
    if _ANY_PLACE.search(text):
        yield from _placed(text)
    if any(sign in text for sign in ("error  ", "warning  ", "✖  ", "  Error: ")):
        yield from _listed(text)
    if "--> " in text or "─[" in text or ",-[" in text:
        yield from _pointed(text)


def _placed(text: str) -> Iterator[CheckFinding]:
    for match in _PLACED.finditer(text):
        path, column, position, said = match.groups()
        said = said.rstrip("━ ")
        leading, trailing = _LEADING_ID.match(said), _TRAILING_ID.search(said)
        opening = _OPENING_SEVERITY.match(said)
        # A test's log has a line and no column, and may end in anything.
        if not (leading or trailing) or not (column or position or opening or "/" in said[:7]):
            continue
        id = trailing[trailing.lastindex or 0] if trailing else leading[2] if leading else ""
        start = leading.end() if leading else opening.end() if opening else 0
        message = said[start : trailing.start() if trailing else None].partition(" [/")[0]
        marked = None if message else _MARKED_MESSAGE.search(text, match.end(), match.end() + 400)
        severity = opening[1].lower() if opening else "error"
        warning = severity != "error" or bool(marked and marked[0].lstrip()[0] not in "×✖")
        typed = bool(opening and trailing and trailing[2] and id[0] != "-")
        compiler = bool(typed or _COMPILED.fullmatch(id)) and not _STRICTNESS.search(message)
        yield CheckFinding(id, marked[1] if marked else message, basename(path), warning, compiler)


def _listed(text: str) -> Iterator[CheckFinding]:
    file, read = "", 0
    for match in _LISTED.finditer(text):
        file = (_FILE_HEADING.findall(text, read, match.start()) or [file])[-1]
        read = match.end()
        yield CheckFinding(match[3], match[2], basename(file), match[1].lower() == "warning")


def _pointed(text: str) -> Iterator[CheckFinding]:
    for match in _POINTED.finditer(text):
        if heading := _HEADING.match(match[1]):
            severity, *ids, message = heading.groups()
            block = text[match.end() : match.end() + 2000].partition("\n\n")[0]
            if id := next(filter(None, ids), "") or _noted_id(block):
                warning = severity in ("warning", "⚠", "!")
                compiler = _COMPILED.fullmatch(id) is not None
                yield CheckFinding(id, message, basename(match[2]), warning, compiler)


def _noted_id(block: str) -> str:
    noted = _NOTED_ID.search(block)
    if not noted or noted[1]:
        return f"clippy::{noted[1]}" if noted else ""
    return (noted[2] or noted[3]).replace("-", "_")


def _hooks(text: str) -> Iterator[CheckFinding]:
    """A finding for each failed hook, except one that printed findings of its own."""
    for match in _FAILED_HOOK.finditer(text):
        id, said = match.groups()
        lines = [line.strip() for line in said.split("\n") if line.strip() and line[0] != "-"]
        if "files were modified" in said:
            yield CheckFinding(id, "files were modified by this hook", rewrote=True)
        elif "- exit code" in said and not any(_placed(said)) and "--> " not in said:
            title = text[: match.start()].rstrip().rpartition("\n")[2].partition("..")[0]
            yield CheckFinding(id, lines[0] if lines else title)
