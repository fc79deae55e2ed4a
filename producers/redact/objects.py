"""The secrets in a tool's arguments that only the object around them gives away."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from thrice.producers.redact import names
from thrice.producers.redact.values import MARK

_NAME_FIELDS = ("name", "key", "id", "selector", "field", "label", "element", "path")
_DECLARING = ("noecho", "sensitive", "secret", "issecret", "secured", "masked")
_DEPTH = 32


def without_secrets(given: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """This level of an object. The caller goes on to what is inside it."""
    hidden = {}
    for key, item in given.items():
        if not (role := _role(name := str(key)[-64:])):
            continue
        if role == "secret":
            hidden[key] = _under(name, item)
        elif role == "value" and _is_plain(item):
            hidden[key] = MARK if _is_named_secret(given, str(item)) else item
        elif role == "data" and isinstance(item, Mapping) and _is_secret_resource(given):
            hidden[key] = dict.fromkeys(item, MARK)
    return {**given, **hidden} if hidden else given


def without_named_secret(pair: list[Any]) -> list[Any]:
    """`["X-Api-Key", "..."]`, as headers and variables are often listed."""
    name, value = pair
    grade = min(names.grade(name), names.IF_LIKE_PASSWORD)
    return [name, MARK] if " " not in name and names.is_secret(grade, value) else pair


@lru_cache(maxsize=1024)
def _role(key: str) -> str:
    lower = key.lower()
    if names.grade(key) or names.is_secret_variable(key):
        return "secret"
    if lower.endswith("value") or lower in ("default", "text"):
        return "value"
    return "data" if lower in ("data", "stringdata", "string_data") else ""


def _under(name: str, item: Any, depth: int = 0) -> Any:
    if _is_plain(item):
        is_secret = names.names_secret(name) or names.holds_secret(name, str(item))
        return MARK if is_secret and (isinstance(item, str) or item > 999) else item
    if depth > _DEPTH:
        return item
    if isinstance(item, list | tuple):
        if name.lower().endswith("auth") and len(item) == 2 and _is_plain(item[1]):
            return [item[0], MARK]
        return [_under(name, each, depth + 1) for each in item]
    if isinstance(item, Mapping):
        is_collection = name.lower().endswith(("secrets", "passwords"))
        return {
            key: _under(name, each, depth + 1)
            if is_collection or str(key).lower() in ("value", "default")
            else each
            for key, each in item.items()
        }
    return item


def _is_plain(item: object) -> bool:
    return type(item) is int or (isinstance(item, str) and item != "")


def _is_named_secret(record: Mapping[Any, Any], value: str) -> bool:
    for key, item in record.items():
        field = str(key).lower()
        if field in _DECLARING and item in (True, "true"):
            return True
        if not isinstance(item, str):
            continue
        if field == "type" and item.lower() in ("securestring", "password", "secret"):
            return True
        if field.endswith(_NAME_FIELDS) and len(item) < 300:
            name = item.removesuffix(" field").removesuffix(" input").removesuffix(" textbox")
            if "vault.azure.net/secrets/" in item or names.holds_secret(name, value):
                return True
    return False


def _is_secret_resource(record: Mapping[Any, Any]) -> bool:
    return record.get("kind") == "Secret" or record.get("type") == "Opaque"
