"""Whether two sentences say one thing.

Cosine cannot decide alone: opposites score 0.98, and paraphrases as little as 0.5. It is trusted
only as far as the words agree, and not at all where they show a difference.
"""

import re
from difflib import SequenceMatcher

from thrice.pipeline.text.cjk import is_cjk, say_the_same
from thrice.pipeline.text.concepts import concepts, names, notions, notions_in_order
from thrice.pipeline.text.conflict import ALTERNATIVES, conflicts
from thrice.pipeline.text.stance import stance
from thrice.pipeline.text.words import is_english, terms, words

SAME_CONCEPTS = 0.35
MORE_DETAIL = 0.5
PARAPHRASE = 0.6
"""The cosine needed when the concepts are equal, when one only adds some, and when both do."""
CLOSE = 0.72
"""The cosine needed when a single word could be the whole difference."""
SAME_FRAME = 0.55
"""The share of words in common, in order, at which two sentences count as one template."""
SAME_OPENING = 4
"""Sentences that open with this many equal words also count as one template."""
SAME_STRUCTURE = 0.35
"""The share for one template when each sentence has several concepts that the other lacks."""

_OPPOSITES = ALTERNATIVES + tuple(
    notions(group)
    for group in (
        "short long",
        "missing wrong expired",
        "read write",
        "add delete",
        "first last",
        "large small",
        "early late",
        "fast slow",
        "upload download",
        "client server",
        "input output",
        "frontend backend",
        "production staging development",
        "windows linux macos",
        "postgres mysql sqlite redis mongodb",
    )
)
_COPULAS = ("is", "was", "are", "were")
_NEGATION = re.compile(r"\b(?:not|no|never|without)\b|n't\b", re.IGNORECASE)


def differ(a: str, b: str, *, instructions: bool) -> bool:
    """Whether they are opposites or about different things, however near their embeddings."""
    if is_cjk(a) and is_cjk(b) and say_the_same(a, b):
        return False
    mine, theirs = notions(a) - notions(b), notions(b) - notions(a)
    return (
        name_different_things(a, b)
        or any(group & mine and group & theirs for group in _OPPOSITES)
        or (bool(mine and theirs) and _substituted(a, b, mine, theirs))
        or _reversed(a, b)
        or (instructions and _opposed(a, b))
        or (not instructions and (_negated(a, b) or _prefers_other(a, b) or _prefers_other(b, a)))
    )


def name_different_things(a: str, b: str) -> bool:
    return _names_more(a, b) and _names_more(b, a)


def are_paraphrases(a: str, b: str, cosine: float, *, instructions: bool) -> bool:
    """Whether two sentences that do not `differ` are near enough to be one."""
    if is_cjk(a) and is_cjk(b) and say_the_same(a, b):
        return True
    if not (is_english(a) and is_english(b)):
        return bool(terms(a)) and terms(a) == terms(b)
    if not (shared := concepts(a) & concepts(b)):
        return False
    if instructions and _same_request(a, b):
        return cosine >= SAME_CONCEPTS
    fewer, more = sorted((len(concepts(a) - shared), len(concepts(b) - shared)))
    # An exact name in common is worth two ordinary words.
    common = len(shared) + bool(names(a) & names(b))
    if not more:
        return cosine >= (SAME_CONCEPTS if common > 1 else MORE_DETAIL)
    if not fewer:
        if common == 1:
            return more <= 2 and cosine >= CLOSE
        return more <= 2 * common and cosine >= (MORE_DETAIL if more <= common else PARAPHRASE)
    if more == 1:
        # One word apart on each side. In an instruction, that word is the point.
        return not instructions and common > 1 and cosine >= (CLOSE if common < 3 else PARAPHRASE)
    if cosine < (PARAPHRASE if common > 1 and fewer <= common + 1 else CLOSE):
        return False
    return not (instructions and common == 1) and (fewer == 1 or not _same_structure(a, b))


def _same_request(a: str, b: str) -> bool:
    """Whether both ask for the same, and at most one says what that replaces."""
    one, other = stance(a), stance(b)
    return bool(one.asks) and one.asks == other.asks and not (one.forbids and other.forbids)


def _same_structure(a: str, b: str) -> bool:
    """Whether they start or end alike, or align closely. Real paraphrases reorder their words."""
    first, second = notions_in_order(a), notions_in_order(b)
    same_end = first[:2] == second[:2] or first[-2:] == second[-2:]
    return same_end or _aligned(a, b).ratio() >= SAME_STRUCTURE


def _aligned(a: str, b: str) -> SequenceMatcher[str]:
    return SequenceMatcher(None, words(a), words(b), autojunk=False)


def _substituted(a: str, b: str, mine: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether they fill one template differently, as "wrong encoding" and "wrong delimiter" do."""
    first, second = words(a), words(b)
    if _described(first, mine) & _described(second, theirs):
        return True
    matcher = _aligned(a, b)
    if matcher.ratio() < SAME_FRAME and first[:SAME_OPENING] != second[:SAME_OPENING]:
        return False
    return len(mine) == len(theirs) == 1 or any(
        not mine.isdisjoint(notions(" ".join(first[start:end])))
        and not theirs.isdisjoint(notions(" ".join(second[other_start:other_end])))
        for _, start, end, other_start, other_end in matcher.get_opcodes()
    )


def _described(said: list[str], own: frozenset[str]) -> set[str]:
    """The things of which a sentence says something of its own: "the cache was cleared"."""
    triples = zip(said, said[1:], said[2:], strict=False)
    return {thing for thing, verb, word in triples if verb in _COPULAS and own & notions(word)}


def _names_more(a: str, b: str) -> bool:
    said = set(words(b))
    return any(not said.issuperset(words(name)) for name in names(a) - names(b))


def _reversed(a: str, b: str) -> bool:
    """Whether they have the same words with two exchanged, as in "from staging to production"."""
    first, second = words(a), words(b)
    if len(first) != len(second):
        return False
    changed = [pair for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    exchanged = len(changed) == 2 and changed[0] == changed[1][::-1]
    return exchanged or changed in ([("before", "after")], [("after", "before")])


def _opposed(a: str, b: str) -> bool:
    """Whether they conflict, or one only bans what the other only asks for."""
    one, other = stance(a), stance(b)
    return (
        conflicts(a, b)
        or bool(one.forbids & other.asks and not one.asks & other.asks and not other.forbids)
        or bool(other.forbids & one.asks and not one.asks & other.asks and not one.forbids)
    )


def _negated(a: str, b: str) -> bool:
    """Whether they have the same terms, and just one is negated."""
    negated = bool(_NEGATION.search(a)) != bool(_NEGATION.search(b))
    return negated and set(terms(a)) == set(terms(b))


def _prefers_other(a: str, b: str) -> bool:
    """Whether `b` says that what `a` has after "instead of" was done."""
    if "instead of" not in a:
        return False
    done, passed_over = map(concepts, a.split("instead of", 1))
    order = [term for word in words(b) for term in concepts(word) if term in passed_over ^ done]
    rival = any(group & passed_over and group & done for group in _OPPOSITES)
    both = "instead of" in b
    return bool(order) and order[0] in passed_over and (rival or both)
