"""What an instruction asks for and what it rules out, which embeddings cannot tell apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from thrice.pipeline.text.words import terms

Phrase = frozenset[str]

_TURN = re.compile(
    r"(?P<replace>\b(?:replace|switch from|migrate from)\b)"
    r"|(?P<against>\b(?:instead of|rather than|in place of|as opposed to|over(?= \S+$))\b)"
    r"|(?P<idiom>\b(?:don'?t|do not|never) (?:forget|fail|skip|omit)\b"
    r"|\bstop (?:skipping|forgetting))"
    r"|(?P<reproach>\b(?:you (?:still )?(?:didn'?t|did not|haven'?t|have not)|why didn'?t you)\b)"
    r"|(?P<negate>\b(?:why (?:did|are|do) you|you keep)\b|\byou(?= \w+ed\b[^,.;]{0,60} again\b)"
    r"|\b(?:not|never|no|avoid|stop(?= \w+ing)"
    r"|without|dont|cannot|skip)\b|\b\w+n't\b)"
    r"|(?P<pivot>\b(?:with|to)\b)"
    r"|(?P<reset>[.;:!?,](?: |$)| [-–—] |\b(?:but|because|so|since)\b)"
)
# Korean puts the negation after what it rules out.
_KOREAN = re.compile(r"([^,.;]{1,60}?)(?:말고|대신에?|[이가]? 아니라|\S{0,20}지 ?(?:마|말)\S*)")
_LIGHT = frozenset(
    terms(
        "use run prefer make sure go put keep call try want stick choose pick switch remember "
        "project repo repository codebase team ok 써 써줘 써요 쓰세요 사용 사용해 사용해줘 "
        "사용하세요"
    )
)


class Stance(NamedTuple):
    wanted: tuple[Phrase, ...]
    unwanted: tuple[Phrase, ...]
    asks: Phrase
    """The terms of all that is wanted."""
    forbids: Phrase


@lru_cache(maxsize=4096)
def stance(text: str) -> Stance:
    text = text[:600].lower().replace("’", "'").rstrip(". ")
    if not text.isascii():
        text = _KOREAN.sub(r", not \1, ", text)
    sides: dict[bool, list[Phrase]] = {True: [], False: []}
    wanted, replacing, start = True, False, 0
    for turn in _TURN.finditer(text):
        kind = turn.lastgroup
        if kind == "pivot" and not replacing:
            continue
        # "Never commit without testing" asks for testing, and does not ban committing.
        doubled = turn[0] == "without" and not wanted
        if not doubled:
            sides[wanted].append(frozenset(terms(text[start : turn.start()])) - _LIGHT)
        wanted = doubled or kind in ("reset", "pivot", "idiom", "reproach")
        replacing, start = kind == "replace", turn.end()
    sides[wanted].append(frozenset(terms(text[start:])) - _LIGHT)
    yes, no = (tuple(filter(None, sides[side])) for side in (True, False))
    return Stance(yes, no, Phrase().union(*yes), Phrase().union(*no))
