"""The types of the results that several operations share. Their keys are the JSON's."""

from typing import Generic, TypedDict, TypeVar

Item = TypeVar("Item")
Cursor = TypeVar("Cursor")


class Page(TypedDict, Generic[Item, Cursor]):
    items: list[Item]
    next: Cursor | None
    """The `after` of the next page; None on the last."""


class Problem(TypedDict):
    """Why a stage cannot go on with a project."""

    stage: str
    project: str
    problem: str
