"""Text as the terms that carry its meaning, for comparing and for searching."""

import re
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

STOP_WORDS = frozenset(
    """a about actually after again against all already also always am an and any anything
    are aren't as at be because been before being but by can can't cannot could couldn't
    did didn't do does doesn't doing don't done dont during each either even ever every
    for from get gets got had hadn't has hasn't have haven't having he her here him his
    how i i'd i'll i'm i've if in instead into is isn't it it's its itself just let's like
    may me might more most must my need needed needs never no nor not now of on once only
    onto or other our ours out please rather really she should shouldn't since so some
    still such than that that's the their them then there there's these they thing things
    this those though through to too until up upon us very via was wasn't we we're were
    weren't what when whenever where whether which while who why will with without won't
    would yet you you're you've your""".split()  # noqa: SIM905
)

_WORD = re.compile(r"[a-z0-9_]+(?:'[a-z]{1,2}\b|\+\+|#)?|[^\W\x00-\x7f]+")
_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:에서|으로|[은는이가을를에로의도])$")
_PARTICLES = frozenset({"은", "는", "이", "가", "을", "를", "에", "로", "으로", "에서", "의", "도"})


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS and word not in _PARTICLES]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not word.isascii():
        return _PARTICLE.sub("", word)
    return str(SnowballStemmer("english").stem_word(word)) if "_" not in word else word


@lru_cache(maxsize=4096)
def is_english(text: str) -> bool:
    """Whether the embedding model can be trusted with it. It knows only English."""
    found = words(text)
    foreign = sum(not word.isascii() or word in _FOREIGN for word in found)
    return foreign * 10 <= len(found) and all(word < "\u0250" for word in found)


# Frequent words of languages that share the Latin alphabet, and are not words of English.
_FOREIGN = frozenset(
    """und nicht nein ist der das dem ein eine mit bitte immer nie statt wurde nach vor
    kein keine le les une est pas avec pour dans toujours jamais lieu avant sur je ne el
    los las una por que sin siempre nunca antes usa vez fue está não uma sempre il di che
    della senza invece het een niet geen altijd och inte yang tidak jangan dengan jest bir
    ve""".split()  # noqa: SIM905
)
