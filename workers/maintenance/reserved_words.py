"""The field names and fixed values in stored data, which `forget --text` must not change."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType
from typing import get_args

from msgspec import Struct, convert, inspect

from thrice.pipeline import model, settings_merge
from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.detection.classify import DIAGNOSES
from thrice.pipeline.files.journal import journal
from thrice.pipeline.files.rule_files.promoted_keys import PROMOTED_BEFORE
from thrice.pipeline.grouping.remedies import SAME_REMEDY
from thrice.pipeline.model.record import Record
from thrice.pipeline.parsing.calls import INLINE, Kind
from thrice.pipeline.reports import candidates_file
from thrice.pipeline.rules.lifecycle import DELETED_BY_HAND
from thrice.pipeline.safety.scrub import PLACEHOLDER
from thrice.pipeline.stores import archive, curator, redis, sync
from thrice.producers.events import FAILURE_TYPES, GAP, Event
from thrice.producers.events.event import ROLES
from thrice.producers.redact.personal import KINDS

# Stored text that code compares with a constant.
_REASONS = (DELETED_BY_HAND, PROMOTED_BEFORE, SAME_REMEDY)
_MARKERS = (candidates_file.BEGIN, candidates_file.END, PLACEHOLDER, "[REDACTED]", GAP, INLINE)


@cache
def reserved_words() -> str:
    """All of them in lower case, one or more on each line."""
    members = [member for module in _storing_modules() for member in vars(module).items()]
    structs = {each for _, each in members if isinstance(each, type(Struct)) and each is not Struct}
    constants = [value for name, value in members if name.isupper()]
    tables = [known_errors(), DIAGNOSES, FAILURE_TYPES, ROLES, KINDS, get_args(Kind)]
    words = {
        *_words_in(inspect.multi_type_info([Event, *structs]), set()),
        *_strings_in([constants, tables, _REASONS, _MARKERS, _blank_journal_entry()]),
    }
    return "\n".join(sorted(words)).lower()


def _storing_modules() -> Iterator[ModuleType]:
    """The modules whose structs and constants, their own or imported, reach a store."""
    yield from (curator, settings_merge)
    for package in (model, archive, redis, sync):
        yield package
        found = walk_packages(package.__path__, f"{package.__name__}.")
        yield from (import_module(each.name) for each in found)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | list | frozenset | dict):
        for item in value:
            yield from _strings_in(item)


def _words_in(info: object, seen: set[int]) -> Iterator[str]:
    """The field names, tags and literal values in a type's description, at any depth."""
    if id(info) in seen:
        return
    seen.add(id(info))
    if isinstance(info, inspect.Field):
        yield info.encode_name
    elif isinstance(info, inspect.LiteralType):
        yield from map(str, info.values)
    elif isinstance(info, inspect.StructType) and info.tag:
        yield from (str(info.tag), str(info.tag_field))
    if isinstance(info, inspect.Type | inspect.Field):
        info = tuple(getattr(info, name) for name in info.__struct_fields__)
    for part in info if isinstance(info, tuple) else ():
        yield from _words_in(part, seen)


def _blank_journal_entry() -> str:
    texts = dict.fromkeys(("id", "event", "project", "type", "title", "fingerprint", "run"), "-")
    record = convert(texts | {"time": 0, "situation": "-", "cause": "-", "lesson": "-"}, Record)
    return journal.entry_text(record, 1)
