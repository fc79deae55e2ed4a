"""The part of an error that a rule quotes."""

import re

from thrice.pipeline.fixes.generalize import BLANK, common_line
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.parsing.normalize import mask_folders
from thrice.pipeline.parsing.shell import unquoted

MAX_ERROR = 130
_MIN_ERROR = 40

# Where an error was raised, or that it is one, adds nothing to a rule.
_PREAMBLE = re.compile(
    r"(?:(?:…?/[\w./-]{1,80}|bash|sh|zsh|\(eval\)): ?(?:(?:line )?(?:\d+|N|…): )?"
    r"|(?>(?:[a-z_]\w*+\.)+)(?=[A-Z])|(?i:(?:fatal )?error|fatal)(?: executing \w++)?: "
    r"|\S{1,200}+ (?:\*\*\* |(?<=: )(?:fatal )?error: )"
    r"|remote: |> |\S{1,200}\(\d++,\d++\): error |…: |in prepare, |[✖✗×] ++"
    r"|[^\s:]{1,200}+:\(\.text\S{0,20} ){1,3}"
)
_POSITION = re.compile(
    r"(?<=codec can't ..code) .*| at (?:\S{1,200} )?line (?:\d+|N|…)\.?$| in '[^']{1,30}'$"
    r"|\. {1,2}Stop\.$| -> \[Help \d\]$"
)
_MASKED = re.compile(
    r"<(?:id|time|tmp|email|value)>|(?<![A-Za-z0-9])N(?>(?:[/:.-]N)*)(?![A-Za-z0-9])"
)
_BREAK = re.compile(r"[.;,] | (?:\(|which |because |and )")


def excerpt(variant: Variant, pattern: Pattern) -> str:
    line = _shared_line(variant, pattern)
    preamble = _PREAMBLE.match(line)
    line = _POSITION.sub("", line[preamble.end() if preamble else 0 :]) or line
    line = _without_figures(mask_folders(unquoted(line).removeprefix("- ")))
    return clipped(line, MAX_ERROR).rstrip(".,")


def clipped(text: str, limit: int) -> str:
    """At most `limit` characters, ending with a sentence, a clause or at least a word."""
    if len(text) <= limit:
        return text
    breaks = [
        each
        for each in _BREAK.finditer(text, _MIN_ERROR, limit + 2)
        if text.count("(", 0, each.start()) == text.count(")", 0, each.start())
    ]
    if breaks:
        return text[: next((b for b in breaks if b[0] == ". "), breaks[-1]).start()]
    words = text[: limit - 1].rpartition(" ")[0]
    return f"{words} {BLANK}" if words else text


def _shared_line(variant: Variant, pattern: Pattern) -> str:
    """The real line if runs agree on it, else the line with its blanks."""
    first = variant.first
    causes = variant.evidence.causes or [first.cause]
    # Variants of one run each may be the same error about different files.
    others = [each.first.cause for each in pattern.variants[:3]]
    if variant.evidence.runs == 1 and (shared := common_line(others)) and shared.count(BLANK) < 4:
        return shared
    if first.diagnosis == "missing":
        return first.cause
    if first.diagnosis == "unloadable" or (len(causes) > 1 and "<name>" in first.template):
        return _MASKED.sub(BLANK, first.template)
    return common_line(causes) or _MASKED.sub(BLANK, first.template or first.cause)


def _without_figures(line: str) -> str:
    """The line without closing clauses that end in a blank, such as ", got …"."""
    clauses = line.split(", ")
    while len(clauses) > 1 and clauses[-1].rstrip(".").endswith(f" {BLANK}"):
        clauses.pop()
    return ", ".join(clauses)
