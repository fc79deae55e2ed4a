"""Lines of a team's own instructions that the runs contradict."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from thrice.pipeline.fixes.fix import Fix
from thrice.pipeline.fixes.miners import wrong_path
from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.rules.eligibility import assess
from thrice.pipeline.rules.enforcement import BLANK, failing_starts, forbids
from thrice.pipeline.safety.portable import portable
from thrice.pipeline.safety.private import shown
from thrice.pipeline.safety.screen import quote, risk
from thrice.producers.redact.personal import KINDS

MIN_RUNS = 2
MAX_LINE = 2000
MAX_QUOTES = 3

_CODE = re.compile(r"`([^`]{1,300})`")
_PATH = re.compile(r"[\w.@/-]++")
_WARNS = re.compile(
    r"(?i)\b(?:not|never|no|avoid|without|instead of|rather than|formerly|wrong|bad)\b|n't\b|❌"
)
_DENIED = re.compile(r"(?i)`? (?:(?:does|is|will) ?(?:not|n't)|no longer|is gone|fails|was )")


class Contradiction(Struct):
    """What the runs show to be wrong, and what worked in its place, if anything did."""

    kind: Literal["path", "command", "wrapper"]
    wrong: str
    right: str
    why: str
    count: int
    quotes: list[str] = []
    """Some of the calls that failed."""


class StaleLine(Struct):
    file: str
    line: int
    text: str
    why: str
    count: int
    replacement: str | None
    quotes: list[str]

    @property
    def id(self) -> str:
        """The same in every checkout, and wherever in the file the line stands."""
        return digest(self.file, self.text)[:10]


def contradictions(
    patterns: Iterable[Pattern], baseline: Baseline, mask: tuple[str, ...] = KINDS
) -> list[Contradiction]:
    """`mask` has the kinds of personal data that the project masks."""
    trusted = (
        p for p in patterns if p.first.source == "tool" and not (p.ignored or p.first.forged)
    )
    found = [
        _without_private(each, [a for v in p.variants for a in v.evidence.actions], mask)
        for p in trusted
        if p.count >= MIN_RUNS
        for each in _shown_by(p, baseline)
    ]
    return sorted(found, key=lambda each: -each.count)


def _without_private(
    found: Contradiction, actions: list[str], mask: tuple[str, ...]
) -> Contradiction:
    """`right` goes into the team's file as it is, so it is offered whole or not at all."""
    right = found.right if shown(found.right, mask) == found.right else ""
    quotes = [shown(action, mask) for action in actions[:MAX_QUOTES]]
    return replace(found, right=right, why=shown(found.why, mask), quotes=quotes)


def stale_lines(
    file: str, lines: Iterable[tuple[int, str]], known: list[Contradiction]
) -> Iterator[StaleLine]:
    """The numbered lines that are contradicted, each once, for its commonest contradiction."""
    fenced = False
    for number, text in lines:
        if text.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
        elif len(text) <= MAX_LINE:
            for each in known:
                if (mended := _mended(text, each, fenced)) is not None:
                    is_usable = each.right and not (risk(each.right) or BLANK.search(each.right))
                    replacement = mended if is_usable and mended != text else None
                    yield StaleLine(
                        file, number, text, each.why, each.count, replacement, each.quotes
                    )
                    break


def _shown_by(pattern: Pattern, baseline: Baseline) -> Iterator[Contradiction]:
    found, first, count = assess(pattern, baseline), pattern.first, pattern.count
    fix = found.fixes[0] if found.fixes else None
    if first.diagnosis == "wrong path" and (not fix or fix.kind == "path"):
        wrong, right = wrong_path.paths(fix) if fix else (first.subject, "")
        why = f"{quote(portable(wrong))} was not there in {count} runs"
        if fix or count > MIN_RUNS:
            yield Contradiction(
                "path", wrong, right, why + f"; {quote(right)} was" * bool(fix), count
            )
    if found.blocker or not pattern.text:
        return
    why = f"it failed in {count} runs. {pattern.text}"
    if fix and fix.kind == "without" and " " not in fix.term:
        yield Contradiction("wrapper", fix.term, fix.quotes[0], why, count)
    for start in filter(None, failing_starts(pattern, fix).split("; ")):
        if baseline.worked(start, pattern.last_seen) * 2 < count:
            right = _in_place_of(start, fix, first.action) if fix else ""
            yield Contradiction("command", start, right, why, count)


def _in_place_of(start: str, fix: Fix, failed: str) -> str:
    """What replaces the start of a command. A line keeps its own operands."""
    kind, term = fix.kind, fix.term
    if kind == "without":
        return " ".join(word for word in start.split() if word != term.rpartition(" ")[2])
    if kind == "runner" and term.endswith(("run", "exec")):
        return f"{term} {start}"
    if kind == "runner" and "/" in term:
        return f"{term}/{start}"
    words = portable(fix.quotes[0]).replace(" <path>", "").split()
    operands = failed.partition(start)[2].split()
    while words[1:] and words[-1] in operands:
        words.pop()
    return " ".join(words)


def _mended(text: str, known: Contradiction, fenced: bool) -> str | None:
    """The corrected line, or the line unchanged if no safe correction is known.

    None if the line does not give this wrong advice.
    """
    if known.kind == "path":
        return _with_right_path(text, known)
    spans = [(0, text.strip().removeprefix("$ "))] if fenced else []
    for at, code in spans or [(match.start(), match[1]) for match in _CODE.finditer(text)]:
        if known.wrong.split()[0] not in code or _is_warning(text, at, at + len(code) + 1):
            continue
        if known.kind == "wrapper":
            if code == known.wrong and re.search(r"(?i)\b(?:always|every|all)\b", text):
                excepted = quote(known.right) or "other commands"
                mended = f"{text.rstrip()} Do not put it before {excepted}."
                return None if excepted in text else mended
            if known.right and forbids(f"{known.wrong} {known.right}", code):
                return text.replace(f"{known.wrong} {known.right}", known.right)
        elif forbids(known.wrong, code) and (fenced or " " in code or _is_order(text[:at])):
            if known.right and known.right in text:
                return None
            operands = code.partition(known.wrong)[2].split()
            if set(operands) & set(known.right.split()[1:]):  # they would stand twice
                return text
            return text.replace(code, code.replace(known.wrong, known.right, 1), 1)
    return None


def _is_warning(text: str, start: int, end: int) -> bool:
    """Whether the line already speaks against what stands between these places."""
    return bool(_WARNS.search(text[max(0, start - 40) : start]) or _DENIED.match(text, end))


def _is_order(before: str) -> bool:
    """Whether the text ends by telling the reader to run what follows."""
    return re.search(r"(?i)\b(?:run|use|with|via|execute)\b[: ]{1,3}$", before[-20:]) is not None


def _with_right_path(text: str, known: Contradiction) -> str | None:
    """The line with its wrong path replaced, or None. The path may be given by its end alone."""
    for match in _PATH.finditer(text):
        given = match[0].removeprefix("@").removeprefix("./").rstrip("./")
        if _is_warning(text, *match.span()):
            continue
        if given == known.wrong or (given.startswith(known.wrong + "/") and "/" in known.wrong):
            wrong, right = known.wrong, known.right
        elif "/" in given and known.wrong.endswith("/" + given):
            wrong, right = given, known.right.removeprefix(known.wrong[: -len(given)])
        else:
            continue
        is_plain_word = "/" not in given and "." not in given
        if not is_plain_word and not (right and right in _PATH.findall(text)):
            return text[: match.start()] + match[0].replace(wrong, right, 1) + text[match.end() :]
    return None
