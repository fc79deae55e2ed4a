"""Masking the personal data in an event, as the setting `mask` asks.

Unlike redaction it depends on the project, so it is done wherever an event is about to be stored.
"""

import os
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar, cast

from thrice.producers.redact.personal import KINDS, mask_value

E = TypeVar("E", bound=Mapping[str, Any])

TEXT_FIELDS = frozenset(
    {"goal", "plan", "observation", "input", "output", "error", "reasoning", "text"}
    | {"cause", "title", "situation", "lesson"}
)
LOOKUPS = ("guard", "guard.preview", "examples", "predict")
"""The operations whose words are compared with events, and so are masked as those were."""
LOOKUP_FIELDS = TEXT_FIELDS | {"task", "action"}


def masked(event: E, kinds: Collection[str], fields: Collection[str] = TEXT_FIELDS) -> E:
    if not kinds:
        return event
    return cast(E, {k: mask_value(v, kinds) if k in fields else v for k, v in event.items()})


def masked_as_set(
    event: E, setting: Callable[[], Collection[str]], fields: Collection[str] = TEXT_FIELDS
) -> E:
    """Few events hold personal data, so the project's setting is read only for those."""
    if (without_any := masked(event, KINDS, fields)) == event:
        return event
    return without_any if tuple(kinds := setting()) == KINDS else masked(event, kinds, fields)


def kinds_in(setting: object) -> tuple[str, ...]:
    """The kinds that a value of `mask` names. Raises `ValueError` if it is wrong."""
    if isinstance(setting, str):
        setting = setting.lower().replace(",", " ").split()
    if setting is True or setting in (["all"], ["true"]):
        return KINDS
    if setting is False or setting in (["none"], ["false"]):
        return ()
    if not isinstance(setting, list | tuple) or not all(each in KINDS for each in setting):
        raise ValueError(f'mask must be "none", or a list of some of {", ".join(KINDS)}')
    return tuple(kind for kind in KINDS if kind in setting)


def local_kinds(folder: str = ".") -> tuple[str, ...]:
    """The setting as far as it is known without a stack. In any doubt, all is masked."""
    from thrice.producers.environment.git_files import read_text
    from thrice.producers.environment.project import checkout

    try:
        if chosen := os.environ.get("THRICE_MASK"):
            return kinds_in(chosen)
        if not (text := read_text(checkout(folder) / "thrice.toml")):
            return KINDS
        import tomllib  # few folders have the file

        return kinds_in(tomllib.loads(text).get("mask", True))
    except (OSError, ValueError):
        return KINDS
