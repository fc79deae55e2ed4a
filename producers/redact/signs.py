"""A quick look at a text, to choose the finders that are worth running on it.

Nearly all text holds nothing private, and this look is all that it costs. A sign may be wrong in
saying yes, but never in saying no.
"""

from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property
from itertools import count
from typing import Generic, TypeVar

F = TypeVar("F")

# Signs ignore case and which digit it is. "=" is ":", and whatever may close a name is a space.
_FOLD = bytes.maketrans(b"123456789=\t\"'\\]", b"000000000:     ").lower()
# Loading the automaton takes milliseconds, which only a process that sees much text wins back.
_TEXTS_BEFORE_AUTOMATON = 100


class Signs(Generic[F]):
    def __init__(self, signs: Mapping[F, Iterable[str]]) -> None:
        pairs = [(sign, finder) for finder, each in signs.items() for sign in each]
        self._words = [sign.encode().translate(_FOLD) for sign, _ in pairs]
        self.all = [finder for _, finder in pairs]
        self.texts = count()

    def finders(self, text: bytes) -> Set[F]:
        """Those that may have something to find in this text."""
        folded = text.translate(_FOLD)
        if next(self.texts) >= _TEXTS_BEFORE_AUTOMATON and (search := self._automaton):
            return {self.all[match[0]] for match in search(folded, True)}
        return {each for word, each in zip(self._words, self.all, strict=True) if word in folded}

    @cached_property
    def _automaton(self) -> Callable[[bytes, bool], list[tuple[int, int, int]]] | None:
        """Finds all signs, overlapping ones too, in one pass. The one-file hook does without."""
        try:
            from ahocorasick_rs import BytesAhoCorasick, Implementation
        except ImportError:
            return None
        automaton = BytesAhoCorasick(self._words, implementation=Implementation.DFA)
        return automaton.find_matches_as_indexes
