"""Which fields each kind of event takes, and needs."""

import re
import time
from typing import Any, cast

from thrice.producers.events import values
from thrice.producers.events.event import FAILURE_TYPES, ROLES, BadEvent, Event

_PROJECT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def check_project(name: object) -> str:
    if not isinstance(name, str) or not _PROJECT.fullmatch(name):
        raise BadEvent(
            "project must be 1 to 100 letters, digits, '.', '_' or '-', "
            f"starting with a letter or digit, not {values.shown(name)}"
        )
    return name


def clean(raw: object) -> Event:
    """Check an event, drop unknown fields, redact secrets and cut long text in the middle."""
    if not isinstance(raw, dict):
        raise BadEvent(f"an event must be a JSON object, not {values.shown(raw)}")
    kind = raw.get("kind")
    if not isinstance(kind, str) or kind not in _FIELDS:
        raise BadEvent(f"kind must be one of {', '.join(_FIELDS)}, not {values.shown(kind)}")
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


_COMMON: dict[str, values.Convert] = {
    "id": values.identifier,
    "alias": values.identifier,
    "project": lambda _, value: check_project(value),
    "episode": values.identifier,
    "agent": values.label,
    "time": values.moment,
    "undated": values.flag,
}
_FIELDS: dict[str, dict[str, values.Convert]] = {
    "task": _COMMON
    | {"goal": values.prose, "plan": values.any_as_text, "observation": values.any_as_text}
    | {"task": values.identifier, "seed": values.flag},
    "step": _COMMON
    | {
        "tool": values.label,
        "input": values.structure,
        "output": values.any_as_text,
        "exit_code": values.integer,
        "status": values.integer,
        "error": values.error,
        "reasoning": values.text,
        "unsure": values.flag,
        "guessed": values.is_true,
        "refused": values.is_true,
        "cwd": values.folder,
    },
    "message": _COMMON
    | {
        "role": values.one_of(ROLES),
        "text": values.prose,
        "refusal": values.flag,
        "interrupted": values.flag,
    },
    "failure": _COMMON
    | {"type": values.one_of(FAILURE_TYPES)}
    | dict.fromkeys(("cause", "title", "situation", "lesson"), values.prose),
    "outcome": _COMMON | {"success": values.flag},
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
