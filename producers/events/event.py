"""The fields of an event."""

from typing import Any, TypedDict

FAILURE_TYPES = ("ERROR", "CORRECTION", "RETRY_EXCEEDED", "MISUNDERSTAND")
ROLES = ("user", "customer", "assistant")
BARE_TOOL = "action"
"""The tool of a step whose input is the whole action, as in a text game."""

MAX_EVENT_BYTES = 8 * 1024 * 1024


class BadEvent(ValueError):
    """An event that cannot be taken. The message names the cause and quotes no secret."""


class Event(TypedDict, total=False):
    """A checked event. `kind`, `time` and the required fields of its kind are always present."""

    kind: str
    id: str
    alias: str  # the id that another source gives this same event
    project: str
    episode: str
    agent: str
    time: float
    undated: bool  # it was imported without a time, so `time` is only when that happened
    # task
    goal: str
    plan: str
    observation: str
    task: str
    seed: bool  # written as an example, and no real attempt
    # step
    tool: str
    input: Any
    output: str
    exit_code: int
    status: int
    error: str | bool
    reasoning: str
    unsure: bool  # its verdict may yet come from another source, so none is guessed
    guessed: bool  # `error` is false only because the source saw none in the output
    refused: bool  # a hook or a permission setting denied it, and `output` is the reason
    cwd: str  # the folder in which the call began
    # message
    role: str
    text: str
    refusal: bool
    interrupted: bool
    # failure
    type: str
    cause: str
    title: str
    situation: str
    lesson: str
    # outcome
    success: bool | None
