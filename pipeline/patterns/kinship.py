"""Whether two patterns have one cause. A wrong merge is worse than a wrong split."""

from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.trust.conflict import conflicts
from thrice.pipeline.words import is_english, terms


def meaning(pattern: Pattern) -> str:
    """The text to embed."""
    first = pattern.first
    return (first.lesson or first.cause if first.source in ("user", "customer") else first.cause)[
        :300
    ]


def kin_keys(pattern: Pattern) -> list[str]:
    """Exact keys under which kin may be found, besides the nearest neighbours."""
    return ["terms:" + " ".join(sorted(set(terms(meaning(pattern)))))]


def kinship(a: Pattern, b: Pattern, cosine: float) -> str | None:
    """Why the two are one pattern, or None."""
    if (a.type, a.first.source, a.first.nature) != (b.type, b.first.source, b.first.nature):
        return None
    if any(v.fingerprint in b.apart for v in a.variants) or any(
        v.fingerprint in a.apart for v in b.variants
    ):
        return None
    one, other = meaning(a), meaning(b)
    if conflicts(one, other) or not is_english(one + " " + other):
        return None
    mine, theirs = set(terms(one)), set(terms(other))
    if cosine >= 0.8 and (mine <= theirs or theirs <= mine):
        return f"similar meaning ({cosine:.2f})"
    return None
