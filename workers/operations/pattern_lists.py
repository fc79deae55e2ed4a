"""Finding patterns by their words, type and state, and listing a pattern's occurrences."""

from collections import Counter
from typing import Annotated, NotRequired, cast

from msgspec import Meta

from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.pattern_state import state
from thrice.pipeline.stores.archive.database import has_words
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.listings import PAGE, Count, Limit, Words, pattern_view, record_view
from thrice.workers.operations.patterns import archived, variant_named
from thrice.workers.operations.results import Page, PatternView, RecordView

SHOWN = 25

Cursor = tuple[Count, Annotated[str, Meta(max_length=100)]]


class FoundPattern(PatternView):
    matched: NotRequired[str]
    """In a search for words, the text of the pattern that has the most of them."""


class PatternsWithCounts(Page[FoundPattern, Cursor]):
    states: dict[str, int]
    types: dict[str, int]


class Occurrence(RecordView):
    variant: str
    action: str


class Occurrences(Page[Occurrence, tuple[float, int]]):
    total: int
    """How many records the archive has."""


def search(
    keeper: Keeper,
    project: str,
    words: Words = "",
    type: str = "",
    reason: str = "",
    limit: Limit = PAGE,
    after: Cursor | None = None,
) -> Page[FoundPattern, Cursor]:
    """Most frequent first: those with all of the words, of one type and in one state."""
    return _Search(keeper, project, words).page(type, reason, limit, after)


def browse(
    keeper: Keeper,
    project: str,
    words: Words = "",
    type: str = "",
    state: str = "",
    after: Cursor | None = None,
) -> PatternsWithCounts:
    """A page of `search`, with how many patterns each state and each type would give."""
    found = _Search(keeper, project, words)
    states: Counter[str] = Counter()
    types: Counter[str] = Counter()
    for (its_type, its_state), count in found.counts().items():
        states[its_state] += count * (type in ("", its_type))
        types[its_type] += count * (state in ("", its_state))
    return {**found.page(type, state, SHOWN, after), "states": +states, "types": +types}


def occurrences(
    keeper: Keeper,
    project: str,
    id: str,
    variant: str = "",
    after: tuple[float, Count] | None = None,
) -> Occurrences:
    """The records of a pattern, or of one variant, latest first."""
    pattern, records = archived(keeper, project, id), keeper.archive.records
    fingerprints = [variant_named(pattern, variant)] if variant else pattern.fingerprints
    found = list(records.latest(project, fingerprints, SHOWN + 1, after).items())
    return {
        "items": [
            {
                **record_view(record, pattern.id),
                "variant": record.fingerprint,
                "action": record.action,
            }
            for _, record in found[:SHOWN]
        ],
        "next": found[-2][0] if len(found) > SHOWN else None,
        "total": records.count_of(project, fingerprints),
    }


class _Search:
    """A search of patterns. The archive lacks rules' statuses, so that filter is applied here."""

    def __init__(self, keeper: Keeper, project: str, words: str) -> None:
        catch_up(keeper, project)
        store = keeper.project(project)
        self._browse, self._project, self._words = keeper.archive.browse, project, words.strip()
        self._rules = store.rules()
        self._with_rules = [
            (pattern, state(pattern, self._rules[id]))
            for id, pattern in store.patterns(self._rules).items()
            if has_words(self._words, id, *_wordings(pattern, self._rules[id]))
        ]

    def page(
        self, type: str, wanted: str, limit: int, after: tuple[int, str] | None
    ) -> Page[FoundPattern, Cursor]:
        found = self._browse.patterns(
            self._project, limit + 1, after, wanted, self._words, type, without=self._rules
        )
        found += (
            pattern
            for pattern, its_state in self._with_rules
            if type in ("", pattern.type) and wanted in ("", its_state)
            if not after or _sort_key(pattern) > (-after[0], after[1])
        )
        shown = sorted(found, key=_sort_key)[:limit]
        return {
            "items": [self._view(pattern) for pattern in shown],
            "next": (shown[-1].count, shown[-1].id) if len(found) > limit > 0 else None,
        }

    def counts(self) -> Counter[tuple[str, str]]:
        """By type and state."""
        counts = Counter(self._browse.kinds(self._project, self._words, without=self._rules))
        counts.update((pattern.type, its_state) for pattern, its_state in self._with_rules)
        return counts

    def _view(self, pattern: Pattern) -> FoundPattern:
        rule = self._rules.get(pattern.id)
        view = cast(FoundPattern, pattern_view(pattern, rule))
        if words := self._words.split():
            view["matched"] = max(
                _wordings(pattern, rule),
                key=lambda text: sum(has_words(word, text) for word in words),
            )
        return view


def _wordings(pattern: Pattern, rule: Rule | None) -> list[str]:
    causes = [text for each in pattern.variants for text in (each.first.cause, each.first.title)]
    quotes = [each.text for each in pattern.quotes]
    return [*causes, *([rule.text, rule.proposed] if rule else []), pattern.text, *quotes]


def _sort_key(pattern: Pattern) -> tuple[int, str]:
    return -pattern.count, pattern.id
