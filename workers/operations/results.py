"""The types of the results that several operations share. Their keys are the JSON's."""

from typing import Generic, TypedDict, TypeVar, final

from thrice.pipeline.model.rule import Status
from thrice.pipeline.rules.effect.verdict import Effect

Item = TypeVar("Item")
Cursor = TypeVar("Cursor")


class Page(TypedDict, Generic[Item, Cursor]):
    items: list[Item]
    next: Cursor | None
    """The `after` of the next page; None on the last."""


@final
class Warned(TypedDict):
    """With `ask`, the result of a change that was not made, since it needs confirmation."""

    warning: str


class Problem(TypedDict):
    """Why a stage cannot go on with a project."""

    stage: str
    project: str
    problem: str


class RecordView(TypedDict):
    id: str
    event: str
    project: str
    episode: str | None
    type: str
    title: str
    situation: str
    cause: str
    lesson: str
    time: str
    pattern: str


class RuleSummary(TypedDict):
    id: str
    status: Status
    why: str
    text: str
    version: str
    in_file: bool
    not_written: str | None


class PatternView(TypedDict):
    id: str
    project: str
    type: str
    count: int
    occurrences: int
    text: str
    state: str
    reason: str | None
    why: str
    rule: RuleSummary | None
    nearing: bool
    needs_words: bool
    wordings: int
    servable: bool
    title: str
    cause: str
    lasting: bool
    first_seen: str
    last_seen: str


class VariantView(TypedDict):
    id: str
    title: str
    cause: str
    occurrences: int
    first_seen: str
    last_seen: str
    joined: str | None


class QuoteView(TypedDict):
    event: str
    episode: str
    time: str
    text: str


class RuleView(TypedDict):
    id: str
    pattern: str
    project: str
    type: str
    text: str
    count: int
    status: Status
    why: str
    in_file: bool
    left_out: str
    edited: bool
    pinned: bool
    proposed: str
    version: str
    enforced: str
    requires: str
    not_written: str | None
    promoted: str
    suggested: bool
    flag: str | None
    effect: Effect | None


class ChangedRule(RuleView):
    changed: bool
    """False if the rule was that way already."""
