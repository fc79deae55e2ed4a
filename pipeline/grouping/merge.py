"""Whether two patterns have one cause. A wrong merge is worse than a wrong split."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import product

from thrice.pipeline.detection.catalog import recognise
from thrice.pipeline.grouping.remedies import are_kept_apart, shared_remedy
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.text.concepts import concepts, names, notions
from thrice.pipeline.text.conflict import conflicts
from thrice.pipeline.text.paraphrase import are_paraphrases, differ
from thrice.pipeline.text.words import is_english, terms

Similarity = Callable[[str, str], float]

MAX_MEANING = 300
COMPARED_VARIANTS = 6
RELATED = 0.35
"""Below this cosine, prose is not compared, and patterns merge only by an exact key."""
SAME_FIX = 0.2
CAUSE_AND_LESSON = 1.2
"""The sum of the two cosines at which reports in different words are one."""
SAME_MESSAGE = 0.85
LONG_REMARK = 100

_NOT_INSTALLED = re.compile(
    r"(?<![\w@./+-])([\w@][\w@./+-]{0,80})[`'\"]? (?:is|was)(?: not|n't) installed"
)
# Without its name, "the package is not installed" says nothing about which.
_UNNAMED = frozenset(terms("package module dependency library tool it that which plugin driver"))


def meaning(pattern: Pattern) -> str:
    """The text to embed."""
    return _meaning(pattern.first)


def meanings(pattern: Pattern) -> dict[str, str]:
    """The text to embed for each of the pattern's first few variants, by fingerprint."""
    return {v.fingerprint: _meaning(v.first) for v in pattern.variants[:COMPARED_VARIANTS]}


def may_merge(pattern: Pattern) -> bool:
    """Whether to look for patterns to merge with. Ordinary work is skipped unless it has a fix."""
    return not pattern.origin and (pattern.first.category != "work" or bool(pattern.remedies))


def merge_partition(pattern: Pattern) -> str:
    """The pattern's type, category and trust. Only patterns equal in these merge by meaning."""
    first = pattern.first
    type = "CORRECTION" if first.type == "MISUNDERSTAND" else first.type
    return f"{type} {first.category} {'untrusted' if first.source == 'customer' else 'trusted'}"


def blocking_keys(pattern: Pattern) -> list[str]:
    """Exact keys for finding patterns to merge with, besides the nearest neighbours."""
    missing = [digest("missing", subject) for subject in sorted(_missing(pattern))]
    return missing + pattern.remedies + [digest("fix", term) for term in pattern.fix_terms]


def merge_reason(a: Pattern, b: Pattern, cosine: float, similarity: Similarity) -> str | None:
    """Why the two are one pattern, or None.

    `cosine` is that of their nearest `meanings`. `similarity` embeds, so it is asked last.
    """
    if why := shared_remedy(a, b):
        return why
    if not _allowed(a, b):
        return None
    mine, theirs = _missing(a), _missing(b)
    if mine and theirs:
        return f"{min(mine & theirs)} is missing in both" if mine & theirs else None
    if a.first.source == b.first.source == "tool":
        return _errors(a, b, cosine)
    return _prose(a, b, cosine, similarity)


def _allowed(a: Pattern, b: Pattern) -> bool:
    """Whether the two may merge: same partition, no forged markers, and never split by a person."""
    forged = a.first.forged or b.first.forged
    return merge_partition(a) == merge_partition(b) and not (forged or are_kept_apart(a, b))


def _errors(a: Pattern, b: Pattern, cosine: float) -> str | None:
    """Why two tool errors are one, or None. Programs do not paraphrase, so words must agree."""
    if a.first.subject and b.first.subject and a.first.subject != b.first.subject:
        return None
    if cosine >= SAME_FIX and (fix := _shared_fix(a, b)):
        return f"the same fix worked for both ({fix})"
    # Errors of a known kind are already grouped as far as is safe.
    if not {a.first.diagnosis, b.first.diagnosis} <= {"", "own script"}:
        return None
    one, other = meaning(a), meaning(b)
    # Equal words under two fingerprints were told apart on purpose, by the call that failed.
    if cosine < SAME_MESSAGE or terms(one) == terms(other) or not is_english(f"{one} {other}"):
        return None
    if not names(one) or names(one) != names(other) or notions(one) != notions(other):
        return None
    return None if differ(one, other, instructions=False) else _by_meaning(cosine)


def _shared_fix(a: Pattern, b: Pattern) -> str | None:
    """The line of code that got the agents' scripts past both."""
    shared = (fix for fix in (a.fix, b.fix) if fix in a.fix_terms and fix in b.fix_terms)
    # A plain word follows all sorts of errors.
    return next((fix for fix in shared if not fix.isalpha()), None)


def _prose(a: Pattern, b: Pattern, cosine: float, similarity: Similarity) -> str | None:
    if cosine < RELATED:
        return None
    instructions = _is_said(a.first) or _is_said(b.first)
    if cosine < SAME_MESSAGE and any(map(_is_discussion, (a.first, b.first))):
        return None
    pairs = list(product(meanings(a).values(), meanings(b).values()))
    agreeing = [pair for pair in pairs if are_paraphrases(*pair, cosine, instructions=instructions)]
    # `cosine` is the nearest pair's, which need not be the pair whose words agree.
    agree = any(
        len(pairs) == 1 or are_paraphrases(*pair, similarity(*pair), instructions=instructions)
        for pair in agreeing
    )
    if not (agree or _has_lessons(a.first, b.first)):
        return None
    # No pair of wordings may differ, or a vague one could join two different causes.
    if any(differ(*pair, instructions=instructions) for pair in pairs):
        return None
    one, other = a.first.lesson[:MAX_MEANING], b.first.lesson[:MAX_MEANING]
    if agree:
        return None if conflicts(one, other) else _by_meaning(cosine)
    if not differ(one, other, instructions=True) and _same_lesson(one, other, cosine, similarity):
        return "related causes with the same lesson"
    return None


def _has_lessons(a: Record, b: Record) -> bool:
    """Whether two reports share a subject, and have lessons that bear on their causes.

    A lesson that would suit any failure ("read the docs first") is no evidence.
    """
    if not (a.source == b.source == "report" and a.lesson and b.lesson):
        return False
    one, other = concepts(_meaning(a)), concepts(_meaning(b))
    taught = concepts(a.lesson[:MAX_MEANING]) & concepts(b.lesson[:MAX_MEANING])
    english = is_english(_meaning(a)) and is_english(_meaning(b))
    return english and bool(one & other) and bool(taught & (one | other))


def _same_lesson(one: str, other: str, cosine: float, similarity: Similarity) -> bool:
    mine, theirs = concepts(one) - concepts(other), concepts(other) - concepts(one)
    if len(mine) == len(theirs) == 1:
        return False
    return cosine + similarity(one, other) >= CAUSE_AND_LESSON


def _missing(pattern: Pattern) -> set[str]:
    """The programs or modules whose absence is the cause."""
    first = pattern.first
    if first.diagnosis or _is_said(first):
        return {first.subject.lower()} if first.diagnosis == "missing" else set()
    return set(filter(None, map(_missing_in, meanings(pattern).values())))


@lru_cache(maxsize=4096)
def _missing_in(cause: str) -> str:
    quoted = [subject for known, _, subject in recognise([cause]) if known.name == "missing"]
    subject = next(iter(quoted or _NOT_INSTALLED.findall(cause)), "").rstrip(".").lower()
    return "" if _UNNAMED.issuperset(terms(subject)) else subject


def _meaning(record: Record) -> str:
    return ((record.lesson if _is_said(record) else record.template) or record.cause)[:MAX_MEANING]


def _is_discussion(record: Record) -> bool:
    """Whether it is a long remark on one task. Such remarks are near if they share a topic."""
    return _is_said(record) and not record.lasting and len(record.lesson) > LONG_REMARK


def _is_said(record: Record) -> bool:
    return record.source in ("user", "customer")


def _by_meaning(cosine: float) -> str:
    return f"the same meaning in other words (similarity {cosine:.2f})"
