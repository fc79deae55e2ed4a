"""Whether two instructions cannot both be followed."""

import re
from functools import lru_cache

from thrice.pipeline.text.stance import Phrase, Stance, stance
from thrice.pipeline.text.words import terms

Order = tuple[Phrase, Phrase]
"""What comes first, and what second."""

# Of each group, a project chooses one.
ALTERNATIVES = tuple(
    frozenset(terms(group))
    for group in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv conda pdm",
        "pytest unittest nose",
        "jest vitest mocha",
        "maven gradle",
        "tabs spaces",
        "single double",
        "rebase merge squash",
        "camelcase snake_case pascalcase",
        "lf crlf",
        "enable disable",
        "allow forbid",
        "include exclude",
        "absolute relative",
        "uppercase lowercase",
        "ascending descending",
        "sync async",
        "true false",
    )
)
_ORDER = re.compile(r"\b(before|after)\b")
_REPORT = re.compile(
    r"(?:`[^`]*`|^\w+(?: calls)?) fail(?:s|ed)?\b(?: with `[^`]*`)?[^.]{0,300}|\(`[^`]*`\)"
    r"|^Known cause of failure: .*"
)
_NAME = r"(`[^`]{1,100}`|\b[\w-]{1,40})"
_LACKS = (
    r"(?:is|are|was|were)(?:(?: not|n't) (?:installed|available|found|there|present|set|on)"
    r"| (?:missing|unavailable|absent|broken))|(?:has|have) no|do(?:es)?(?: not|n't) (?:exist|work)"
)
_LACK = re.compile(rf"(?i)(?:\ba bare )?{_NAME} (?:{_LACKS})\b[^.;,(]{{0,100}}")
_SUBJECT = re.compile(
    rf"(?i){_NAME}(?:, which(?: otherwise)?)? (?:{_LACKS}|fail(?:s|ed)?|keeps failing)\b"
    rf"|\binstall {_NAME}|\bthere is no {_NAME}"
)
# Only a setting has one right number. Two ports can both be freed.
_SETS = re.compile(r"(?i)\b(?:use|set|indent|keep|limit|wrap|pin|target|must|should)\b(?!\W*$)")


def conflicts(a: str, b: str) -> bool:
    a, b = a[:600], b[:600]
    (first, order), (second, other_order) = _read(a), _read(b)
    settings = all(_SETS.search(text) for text in (a, b))
    return (
        _forbids(first, second)
        or _forbids(second, first)
        or _swapped(first, second)
        or (_choose_differently(first, second, settings=settings) and not _differ_in_subject(a, b))
        or (order is not None and order[0] != order[1] and order[::-1] == other_order)
    )


@lru_cache(maxsize=4096)
def _read(text: str) -> tuple[Stance, Order | None]:
    """The rule's stance and the order that it asks for, ignoring its description of the failure."""
    text = _LACK.sub("", _REPORT.sub("", text)).lower()
    return stance(text), _order(text)


def _forbids(one: Stance, other: Stance) -> bool:
    """Whether one rules out just what the other asks for. A narrower ban is only an exception."""
    return any(
        banned <= asked and len(asked - banned) <= 1 and not banned <= other.forbids | one.asks
        for banned in one.unwanted
        for asked in other.wanted
    )


def _swapped(one: Stance, other: Stance) -> bool:
    """Whether each wants what the other rules out, for the same purpose."""
    mine = (one.asks - one.forbids) & (other.forbids - other.asks)
    theirs = (other.asks - other.forbids) & (one.forbids - one.asks)
    rest, other_rest = one.asks - mine, other.asks - theirs
    return bool(mine and theirs) and (not rest or not other_rest or bool(rest & other_rest))


def _choose_differently(one: Stance, other: Stance, *, settings: bool) -> bool:
    """Whether they ask for the same but for one of `ALTERNATIVES`, or one number."""
    mine, theirs = one.asks - other.asks, other.asks - one.asks
    if len(mine) != 1 or len(theirs) != 1:
        return False
    choices = mine | theirs
    numbers = settings and all(term.isdigit() for term in choices) and bool(one.asks & other.asks)
    return numbers or any(choices <= group for group in ALTERNATIVES)


def _differ_in_subject(a: str, b: str) -> bool:
    """Whether each names its tool as what is missing or fails, and not as the one to choose."""
    one, other = _read(a)[0].asks, _read(b)[0].asks
    return one - other <= _subjects(a) and other - one <= _subjects(b)


def _subjects(text: str) -> Phrase:
    return Phrase(terms(" ".join(map("".join, _SUBJECT.findall(text))).lower()))


def _order(text: str) -> Order | None:
    parts = _ORDER.split(text, maxsplit=1)
    if len(parts) < 3 or stance(parts[0]).unwanted:
        return None
    left, right = stance(parts[0]).asks, stance(parts[2]).asks
    return (left, right) if parts[1] == "before" else (right, left)
