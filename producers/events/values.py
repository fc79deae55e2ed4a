"""The kinds of value that fields hold. Each function returns a clean one, or names the field."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import cast

from thrice.producers.events.event import BadEvent
from thrice.producers.events.text import clean_text, is_decoded, without_surrogates
from thrice.producers.redact import redact_words, without_named_secret, without_secrets

MAX_NAME = 500
MAX_DEPTH = 32

_LAST_SECOND = 253_402_214_400  # the last day of the year 9999


def shown(value: object) -> str:
    if isinstance(value, str):
        return repr(clean_text(value, 60))
    if value is None or isinstance(value, bool | float):
        return json.dumps(value)
    return {dict: "an object", list: "an array", int: "a number"}.get(type(value), "that type")


def text(field: str, value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    raise BadEvent(f"{field} must be text, not {shown(value)}")


def prose(field: str, value: object) -> str:
    """What someone wrote. Unlike a tool's output, it is refused if it is not UTF-8."""
    if isinstance(value, str) and not is_decoded(value):
        raise BadEvent(f"{field} holds bytes that are not UTF-8; change the encoding to UTF-8")
    return text(field, value)


def any_as_text(field: str, value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    value = value.decode(errors="replace") if isinstance(value, bytes) else structure(field, value)
    return clean_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def structure(field: str, value: object, depth: int = 0) -> object:
    if isinstance(value, str):
        return clean_text(value)
    if depth > MAX_DEPTH:
        raise BadEvent(f"{field} is nested more than {MAX_DEPTH} levels deep")
    if isinstance(value, (dict, Mapping)):  # the first is far quicker to check
        return {
            _key(str(key)[: 2 * MAX_NAME]): structure(field, item, depth + 1)
            for key, item in without_secrets(value).items()
        }
    if isinstance(value, list | tuple):
        items = [structure(field, item, depth + 1) for item in value]
        words = [item for item in items if isinstance(item, str)]
        is_command = len(words) == len(items) and any(word.startswith("-") for word in words)
        if is_command:
            return redact_words(words)
        return without_named_secret(words) if len(words) == len(items) == 2 else items
    if value is None or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    return clean_text(str(value))


def identifier(field: str, value: object) -> str:
    """An identifier. It is not redacted, since two ids must never become one."""
    if not isinstance(value, str):
        if type(value) is not int:
            raise BadEvent(f"{field} must be text, not {shown(value)}")
        value = str(value)
    if len(value) > MAX_NAME:
        raise BadEvent(f"{field} is longer than {MAX_NAME} characters")
    return value if value.isascii() else without_surrogates(value)


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """The name of a tool, an argument or a folder. The same few come again and again."""
    return clean_text(name, MAX_NAME)


def label(field: str, value: object) -> str:
    return _key(identifier(field, value))


def folder(field: str, value: object) -> str:
    """The first release ignored this field, so a value of another type refuses no event."""
    return _key(value) if isinstance(value, str) and len(value) <= MAX_NAME else ""


def is_true(field: str, value: object) -> bool:
    """A flag that the first release ignored, so a value of another type refuses no event."""
    return value is True


def integer(field: str, value: object) -> int:
    if type(value) is int and abs(value) < 2**63:
        return value
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,18}", value):
        return int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or abs(value) >= 2**63:
        raise BadEvent(f"{field} must be a whole number, not {shown(value)}")
    return value


def flag(field: str, value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise BadEvent(f"{field} must be true, false or null, not {shown(value)}")


def error(field: str, value: object) -> str | bool:
    return value if isinstance(value, bool) else any_as_text(field, value)


def moment(field: str, value: object) -> float:
    seconds = value
    if isinstance(value, str):
        try:
            if re.fullmatch(r"[0-9]{9,12}(\.[0-9]+)?", value):
                seconds = float(value)
            else:
                parsed = datetime.fromisoformat(value)
                seconds = parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
        except ValueError:
            pass
    if type(seconds) in (int, float) and 0 <= cast(float, seconds) < _LAST_SECOND:
        return float(cast(float, seconds))
    if isinstance(value, int | float) and value >= _LAST_SECOND:
        raise BadEvent(f"{field} is too large for Unix seconds; is it in milliseconds?")
    raise BadEvent(f"{field} must be ISO 8601 or Unix seconds, not {shown(value)}")


Convert = Callable[[str, object], object]


def one_of(choices: tuple[str, ...]) -> Convert:
    by_lower_case = {choice.lower(): choice for choice in choices}

    def convert(field: str, value: object) -> str:
        if isinstance(value, str) and (choice := by_lower_case.get(value.lower())):
            return choice
        raise BadEvent(f"{field} must be one of {', '.join(choices)}, not {shown(value)}")

    return convert
