"""Layer 0: what an event is, and the one check that every event passes before it is stored."""

import json
import re
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypedDict, cast

from thrice.producers.redact import MARK, names_secret, redact, redact_words

FAILURE_TYPES = ("ERROR", "CORRECTION", "RETRY_EXCEEDED", "MISUNDERSTAND")
ROLES = ("user", "customer", "assistant")
BARE_TOOL = "action"
"""The tool of a step whose input is the whole action, as in a text game."""

MAX_EVENT_BYTES = 8 * 1024 * 1024
MAX_TEXT = 16_000
MAX_NAME = 500
MAX_DEPTH = 32
GAP = "\n[... cut ...]\n"

_PROJECT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LAST_SECOND = 253_402_214_400  # the last day of the year 9999
_REDACTION_MARGIN = 4096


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


def check_project(name: object) -> str:
    if not isinstance(name, str) or not _PROJECT.fullmatch(name):
        raise BadEvent(
            "project must be 1 to 100 letters, digits, '.', '_' or '-', "
            f"starting with a letter or digit, not {_shown(name)}"
        )
    return name


def clean(raw: object) -> Event:
    """Check an event, drop unknown fields, redact secrets and cut long text in the middle."""
    if not isinstance(raw, dict):
        raise BadEvent(f"an event must be a JSON object, not {_shown(raw)}")
    kind = raw.get("kind")
    if not isinstance(kind, str) or kind not in _FIELDS:
        raise BadEvent(f"kind must be one of {', '.join(_FIELDS)}, not {_shown(kind)}")
    event: dict[str, Any] = {"kind": kind, **_DEFAULTS.get(kind, {})}
    fields = _FIELDS[kind]
    for name, value in raw.items():
        if value is not None and (convert := fields.get(name)):
            event[name] = convert(name, value)
    for name in _REQUIRED[kind]:
        if not event.get(name, "").strip():
            raise BadEvent(f"a {kind} event needs {name}")
    if kind == "outcome" and "success" not in raw:
        raise BadEvent("an outcome event needs success: true, false or null")
    if "time" not in event:
        event["time"] = time.time()
    return cast(Event, event)


def clean_text(text: str, limit: int = MAX_TEXT) -> str:
    """Make text storable: redacted, valid UTF-8 and at most `limit` characters."""
    if len(text) > limit:
        # The first cut is wider than the last, so that no cut splits a secret before it is seen.
        text = cut(text, limit + 2 * _REDACTION_MARGIN)
    text = redact(text if text.isascii() else _without_surrogates(text))
    return text if len(text) <= limit else cut(text, limit)


def cut(text: str, limit: int) -> str:
    """Drop the middle of long text: commands state their purpose first and their error last."""
    if len(text) <= limit:
        return text
    half = max(1, (limit - len(GAP)) // 2)
    return text[:half] + GAP + text[-half:]


def _without_surrogates(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def _shown(value: object) -> str:
    if isinstance(value, str):
        return repr(clean_text(value, 60))
    if value is None or isinstance(value, bool | float):
        return json.dumps(value)
    return {dict: "an object", list: "an array", int: "a number"}.get(type(value), "that type")


def _text(field: str, value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    raise BadEvent(f"{field} must be text, not {_shown(value)}")


def _any_as_text(field: str, value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    value = value.decode(errors="replace") if isinstance(value, bytes) else _structure(field, value)
    return clean_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _structure(field: str, value: object, depth: int = 0) -> object:
    if isinstance(value, str):
        return clean_text(value)
    if depth > MAX_DEPTH:
        raise BadEvent(f"{field} is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, (dict, Mapping)):  # the first is far quicker to check
        return {
            _key(str(key)[: 2 * MAX_NAME]): MARK
            if isinstance(item, str) and item and names_secret(str(key))
            else _structure(field, item, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        items = [_structure(field, item, depth + 1) for item in value]
        words = [item for item in items if isinstance(item, str)]
        is_command = len(words) == len(items) and any(word.startswith("-") for word in words)
        return redact_words(words) if is_command else items
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    return clean_text(str(value))


def _name(field: str, value: object) -> str:
    """An identifier. It is not redacted, since two ids must never become one."""
    if not isinstance(value, str):
        if type(value) is not int:
            raise BadEvent(f"{field} must be text, not {_shown(value)}")
        value = str(value)
    if len(value) > MAX_NAME:
        raise BadEvent(f"{field} is longer than {MAX_NAME} characters")
    return value if value.isascii() else _without_surrogates(value)


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """A tool's name, or an argument's. The same few come again and again."""
    return clean_text(name, MAX_NAME)


def _label(field: str, value: object) -> str:
    return _key(_name(field, value))


def _integer(field: str, value: object) -> int:
    if type(value) is int and abs(value) < 2**63:
        return value
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,18}", value):
        return int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or abs(value) >= 2**63:
        raise BadEvent(f"{field} must be a whole number, not {_shown(value)}")
    return value


def _flag(field: str, value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise BadEvent(f"{field} must be true, false or null, not {_shown(value)}")


def _error(field: str, value: object) -> str | bool:
    return value if isinstance(value, bool) else _any_as_text(field, value)


def _time(field: str, value: object) -> float:
    seconds = value
    if isinstance(value, str):
        try:
            if re.fullmatch(r"[0-9]{9,12}(\.[0-9]+)?", value):
                seconds = float(value)
            else:
                moment = datetime.fromisoformat(value)
                seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            pass
    if type(seconds) in (int, float) and 0 <= cast(float, seconds) < _LAST_SECOND:
        return float(cast(float, seconds))
    raise BadEvent(f"{field} must be ISO 8601 or Unix seconds, not {_shown(value)}")


_Convert = Callable[[str, object], object]


def _one_of(choices: tuple[str, ...]) -> _Convert:
    by_lower_case = {choice.lower(): choice for choice in choices}

    def convert(field: str, value: object) -> str:
        if isinstance(value, str) and (choice := by_lower_case.get(value.lower())):
            return choice
        raise BadEvent(f"{field} must be one of {', '.join(choices)}, not {_shown(value)}")

    return convert


_COMMON: dict[str, _Convert] = {
    "id": _name,
    "alias": _name,
    "project": lambda _, value: check_project(value),
    "episode": _name,
    "agent": _label,
    "time": _time,
    "undated": _flag,
}
_FIELDS: dict[str, dict[str, _Convert]] = {
    "task": _COMMON
    | {"goal": _text, "plan": _any_as_text, "observation": _any_as_text}
    | {"task": _name, "seed": _flag},
    "step": _COMMON
    | {
        "tool": _label,
        "input": _structure,
        "output": _any_as_text,
        "exit_code": _integer,
        "status": _integer,
        "error": _error,
        "reasoning": _text,
        "unsure": _flag,
    },
    "message": _COMMON
    | {"role": _one_of(ROLES), "text": _text, "refusal": _flag, "interrupted": _flag},
    "failure": _COMMON
    | {"type": _one_of(FAILURE_TYPES)}
    | dict.fromkeys(("cause", "title", "situation", "lesson"), _text),
    "outcome": _COMMON | {"success": _flag},
}
_REQUIRED = {
    "task": ("goal",),
    "step": ("tool",),
    "message": ("role",),
    "failure": ("type", "cause"),
    "outcome": (),
}
_DEFAULTS: dict[str, dict[str, object]] = {
    "step": {"input": "", "output": ""},
    "message": {"text": ""},
    "outcome": {"success": None},
}
