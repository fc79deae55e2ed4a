"""Showing, merging, splitting, ignoring and promoting a pattern."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import final

from thrice.pipeline.grouping import split as splitting
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.pattern import MERGED_BY_A_PERSON, Pattern
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.explanation import Explanation, explained
from thrice.pipeline.rules.lifecycle import says
from thrice.pipeline.rules.pattern_state import needs_words
from thrice.pipeline.rules.promotion import merged, rule_id
from thrice.pipeline.stores.redis.transaction import ProjectTransaction
from thrice.pipeline.stores.sync import eviction
from thrice.producers.events import clean_text
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up
from thrice.workers.operations.listings import (
    latest_records,
    pattern_view,
    quote_views,
    variant_view,
)
from thrice.workers.operations.results import (
    PatternView,
    QuoteView,
    RecordView,
    VariantView,
    Warned,
)
from thrice.workers.operations.rule_actions import DEFAULT_ACTOR, activate_with_text
from thrice.workers.operations.rule_files import await_writing

SHORTEST_PREFIX = 4
SHOWN_RECORDS = 10


class PatternDetail(PatternView, Explanation):
    served: bool
    variants: list[VariantView]
    quotes: list[QuoteView]
    records: list[RecordView]


@final
class ChangedPattern(PatternDetail):
    not_written: str | None
    """Why the rule files do not show its rule as it now is."""


def show(keeper: Keeper, project: str, id: str) -> PatternDetail:
    """A pattern, its rule, its latest records, and why each variant is in it."""
    pattern, store = archived(keeper, project, id), keeper.project(project)
    view = pattern_view(pattern, store.rules([pattern.id]).get(pattern.id))
    return {
        **view,
        "served": view["servable"],
        "variants": [variant_view(variant) for variant in pattern.variants],
        **explained(pattern, store.baseline()),
        "quotes": quote_views(pattern),
        "records": latest_records(keeper, pattern, SHOWN_RECORDS),
    }


def merge(
    keeper: Keeper, project: str, ids: list[str], ask: bool = False
) -> ChangedPattern | Warned:
    """Make several patterns one, even if they were split before."""
    found = list(dict.fromkeys(_find(keeper, project, id) for id in ids))
    if len(found) < 2:
        raise InvalidRequest("give two or more different patterns; these are one already")
    if ask and (warning := _merge_warning(list(keeper.project(project).rules(found).values()))):
        return {"warning": warning}
    survivor = found[0]
    for other in found[1:]:
        with _editing(keeper, project, survivor, other) as (transaction, pair):
            together = {variant.fingerprint for pattern in pair for variant in pattern.variants}
            for pattern in pair:
                pattern.apart = sorted(set(pattern.apart) - together)
            survivor = transaction.learner.merge(pair[0], pair[1], MERGED_BY_A_PERSON).id
    return _result_after_write(keeper, project, survivor)


def split(
    keeper: Keeper, project: str, id: str, variants: list[str] | None = None
) -> list[ChangedPattern]:
    """Take variants out of a pattern permanently; by default, separate all of them."""
    with _editing(keeper, project, _find(keeper, project, id)) as (transaction, [pattern]):
        parts = splitting.split(pattern, _variants_to_split(pattern, variants))
        rule = transaction.learner.rules.get(pattern.id)
        transaction.learner.remove(pattern)
        for part in parts:
            transaction.learner.set_variants(part)
            eviction.recount(transaction, keeper.archive, part)
        if rule:
            _transfer_rule(transaction, rule, pattern, parts)
        transaction.learner.update(*parts)
    return [_result_after_write(keeper, project, part.id) for part in parts]


def ignore(
    keeper: Keeper, project: str, id: str, undo: bool = False, ask: bool = False
) -> ChangedPattern | Warned:
    """Go on counting a pattern, but give it no rule and never serve it."""
    with _editing(keeper, project, _find(keeper, project, id)) as (transaction, [pattern]):
        rule = transaction.learner.rules.get(pattern.id)
        if ask and not undo and rule and rule.status == "active":
            return {"warning": _removal_warning(rule)}
        pattern.ignored = not undo
        transaction.learner.update(pattern)
    return _result_after_write(keeper, project, pattern.id)


def promote(
    keeper: Keeper,
    project: str,
    id: str,
    text: str = "",
    ask: bool = False,
    by: str = DEFAULT_ACTOR,
) -> ChangedPattern | Warned:
    """Give a pattern its rule now, whatever its count: in the words of `text`, or else its own.

    The pattern's own words are still held for review if they are risky.
    """
    with _editing(keeper, project, _find(keeper, project, id)) as (transaction, [pattern]):
        rule = transaction.learner.rules.get(pattern.id)
        if text and ask and rule and not says(rule, text):
            return {"warning": f"This replaces {rule.status} rule {rule.id}: {rule.text}"}
        if text:
            if warning := activate_with_text(transaction, pattern, text, by, ask):
                return {"warning": warning}
        elif rule and rule.dismissed:
            raise InvalidRequest(
                f"its rule was retired; `thrice rules restore {rule.id}` brings it back"
            )
        elif not rule and needs_words(pattern):
            raise InvalidRequest(
                f"pattern {pattern.id} does not say what to do; give the rule's words, as in "
                f"`thrice patterns promote {pattern.id} --text WORDS`"
            )
        else:
            pattern.accepted, pattern.ignored = True, False
            transaction.learner.update(pattern)
    return _result_after_write(keeper, project, pattern.id)


def archived(keeper: Keeper, project: str, name: str) -> Pattern:
    id = _find(keeper, project, name)
    if not (pattern := keeper.archive.patterns.get(project, [id]).get(id)):
        raise _unknown(project, id)
    return pattern


def variant_named(pattern: Pattern, prefix: str) -> str:
    named = [each for each in pattern.fingerprints if each.startswith(prefix.lower())]
    if len(named) != 1:
        raise InvalidRequest(
            f"{clean_text(prefix, 60)!r} does not name one variant of {pattern.id}; "
            f"`thrice patterns show {pattern.id}` lists them"
        )
    return named[0]


def _result_after_write(keeper: Keeper, project: str, id: str) -> ChangedPattern:
    obstacle = await_writing(keeper, project)
    view = show(keeper, project, id)
    rule = view["rule"]
    return {**view, "not_written": (obstacle or rule["not_written"]) if rule else None}


def _merge_warning(rules: list[Rule]) -> str:
    """Merged patterns share one rule. Name the active rules whose words would be lost."""
    left = merged(rules)
    kept = left.text if left and left.status == "active" else None
    return " ".join(
        _removal_warning(rule) for rule in rules if rule.status == "active" and rule.text != kept
    )


def _removal_warning(rule: Rule) -> str:
    return f"This takes rule {rule.id} out of the rule files and the lookups: {rule.text}"


def _find(keeper: Keeper, project: str, given: str) -> str:
    """The pattern that has, or once had, this id, or whose id starts with it."""
    catch_up(keeper, project)
    name = given.strip().lower()
    name = keeper.project(project).resolve([name])[name]
    ids = keeper.archive.patterns.ids(project, prefix=name) if len(name) >= SHORTEST_PREFIX else []
    if len(ids) > 1:
        raise InvalidRequest(f"{name} is the start of {len(ids)} patterns' ids; give more of it")
    if not ids:
        raise _unknown(project, given)
    return ids[0]


def _unknown(project: str, id: str) -> InvalidRequest:
    shown = clean_text(id, 60)
    return InvalidRequest(
        f"project {project} has no pattern {shown!r}; `thrice patterns` lists them"
    )


@contextmanager
def _editing(
    keeper: Keeper, project: str, *ids: str
) -> Iterator[tuple[ProjectTransaction, list[Pattern]]]:
    with keeper.editing(project, *ids) as transaction:
        patterns = transaction.store.patterns(ids)
        if gone := set(ids) - patterns.keys():
            raise InvalidRequest(f"pattern {gone.pop()} was merged or removed just now; try again")
        yield transaction, list(patterns.values())


def _variants_to_split(pattern: Pattern, prefixes: list[str] | None) -> list[str]:
    if len(pattern.variants) < 2:
        raise InvalidRequest(
            f"pattern {pattern.id} has one variant, and exact repeats cannot be split"
        )
    return [variant_named(pattern, prefix) for prefix in prefixes or pattern.fingerprints]


def _transfer_rule(
    transaction: ProjectTransaction, rule: Rule, pattern: Pattern, parts: list[Pattern]
) -> None:
    """Give the rule to the part that it was made for. The other parts may earn new ones."""
    ids = {rule_id(rule.project, v.fingerprint): part for part in parts for v in part.variants}
    owner = ids.get(rule.id, parts[0])
    owner.accepted = pattern.accepted
    rule.pattern = owner.id
    rule.absorbed = [id for id in rule.absorbed if ids.get(id, owner) is owner]
    transaction.learner.set_rule(rule)
