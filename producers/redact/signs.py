"""A quick look at a text, to choose the finders that are worth running on it.

Nearly all text holds no secret, and this look is all that it costs. A sign may be wrong in
saying yes, but never in saying no.
"""

from collections.abc import Callable, Iterable, Set
from functools import cache, partial
from itertools import count

from thrice.producers.redact import names, shapes, syntax
from thrice.producers.redact.values import Spans

Finder = Callable[[str, str], Spans]

# Signs are in lower case, with ":" for "=" too, and a space for whatever may close a name.
_FOLD = bytes.maketrans(b"=\t\"'\\]", b":     ").lower()
_SIGNS: dict[Finder, Iterable[str]] = {
    **{
        partial(names.assigned, clue): [ending + mark for ending in endings for mark in ": "]
        for clue, endings in names.ENDINGS.items()
    },
    syntax.in_addresses: ("://",),
    syntax.in_queries: ("?sig:", "&sig:", "?key:", "&key:", "signature:"),
    syntax.in_headers: ("authorization", "cookie:", "bearer "),
    syntax.in_sql: ("identified ", "password  "),
    syntax.in_flags: syntax.CLIENT_FLAGS,
    shapes.tokens: shapes.PREFIXES,
    shapes.private_keys: ("private key",),
}
_WORDS = [sign.encode() for signs in _SIGNS.values() for sign in signs]
_FINDERS = [finder for finder, signs in _SIGNS.items() for _ in signs]

# Loading the automaton takes milliseconds, which only a process that sees much text wins back.
_TEXTS_BEFORE_AUTOMATON = 100
_texts = count()
_NONE: Set[Finder] = frozenset()


def finders(text: bytes) -> Set[Finder]:
    """The finders that may have something to find in this text, given as ASCII."""
    folded = text.translate(_FOLD)
    if next(_texts) >= _TEXTS_BEFORE_AUTOMATON and (search := _automaton()):
        found = search(folded, True)
        return {_FINDERS[match[0]] for match in found} if found else _NONE
    return {finder for word, finder in zip(_WORDS, _FINDERS, strict=True) if word in folded}


@cache
def _automaton() -> Callable[[bytes, bool], list[tuple[int, int, int]]] | None:
    """Finds all signs, overlapping ones too, in one pass. The one-file hook has to do without."""
    try:
        from ahocorasick_rs import BytesAhoCorasick, Implementation
    except ImportError:
        return None
    return BytesAhoCorasick(_WORDS, implementation=Implementation.DFA).find_matches_as_indexes
