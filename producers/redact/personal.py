"""Masks personal data. Each kind has one mark, so texts that differ only there become equal."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache, partial
from typing import Any

from thrice.producers.redact import columns, escapes, labels, numbers
from thrice.producers.redact.emails import emails
from thrice.producers.redact.signs import Signs
from thrice.producers.redact.values import Spans, replaced

MARKS = {
    "email": "[EMAIL]",
    "card": "[CARD]",
    "iban": "[IBAN]",
    "national_id": "[NATIONAL_ID]",
    "phone": "[PHONE]",
}
KINDS = tuple(MARKS)

Finder = Callable[[str, str], Spans]
"""It is given the text, and the same in lower case with "0" for each digit."""

# The signs of escapes call for no one finder, but for all of them on the decoded text.
SIGNS: Signs[tuple[str, Finder] | None] = Signs(
    {
        None: escapes.SIGNS,
        ("email", emails): ("@",),
        ("card", numbers.cards): ("0" * 13, *(f"0000{gap}0000" for gap in " \xa0.-")),
        ("iban", numbers.ibans): numbers.IBAN_SIGNS,
        **{("national_id", partial(numbers.national_ids, s)): [s] for s in numbers.NATIONAL_IDS},
        **{("phone", partial(numbers.phones, sign)): [sign] for sign in numbers.PHONES},
        **{(k, partial(labels.in_inserts, k)): [columns.INSERT_SIGN] for k in labels.LABELS},
        **{
            (kind, partial(labels.labelled, kind, label)): labels.signs(label)
            for kind in labels.LABELS
            for label in labels.words(kind)
        },
    }
)
_SHAPE = bytes.maketrans(b"123456789", b"000000000").lower()


def mask(text: str, kinds: Collection[str] = KINDS) -> str:
    """Return `text` with a mark for each piece of personal data of these kinds."""
    if len(text) < 6 or not kinds:
        return text
    found = findings(text, kinds)
    return (
        replaced(text, ((start, end, MARKS[kind]) for start, end, kind in found)) if found else text
    )


def findings(text: str, kinds: Collection[str], decode: bool = True) -> list[tuple[int, int, str]]:
    """The place and the kind of each piece."""
    data = text.encode(errors="replace")
    if not (chosen := SIGNS.finders(data)):
        return []
    found = []
    if finders := [each for each in chosen if each and each[0] in kinds]:
        lower = data.translate(_SHAPE).decode().replace("\xa0", "?")
        found = [(*span, kind) for kind, finder in finders for span in finder(text, lower)]
    if decode and None in chosen and (decoded := escapes.Decoded(text)):
        more = findings(decoded.text, kinds, decode=False)
        spans = decoded.in_original((start, end) for start, end, _ in more)
        found += [(*span, kind) for span, (*_, kind) in zip(spans, more, strict=True)]
    return found


def mask_value(value: Any, kinds: Collection[str] = KINDS, label: str = "") -> Any:
    """Text, or any JSON. `label` is the nearest key above it that names a kind."""
    if isinstance(value, str) or type(value) is int:
        kind = label and labels.kind_of(label)
        if kind in kinds and labels.is_number(label, str(value)) and len(str(value)) < 50:
            return MARKS[kind]
        if isinstance(value, str):
            return mask(value, kinds)
        return MARKS["card"] if "card" in kinds and _is_card(value) else value
    if isinstance(value, dict):
        label = (_named(value) if "value" in value else "") or label
        kinds = tuple(kinds)
        return {
            _key(key, kinds): mask_value(item, kinds, _label(key, label))
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [mask_value(item, kinds, label) for item in value]
    return value


def _is_card(number: int) -> bool:
    return 10**12 < number < 10**19 and numbers.is_card(str(number))


def _label(key: str, outer: str) -> str:
    if labels.kind_of(key):
        return key
    return outer if key in ("number", "value", "home", "work", "primary") else ""


def _named(record: Mapping[str, Any]) -> str:
    """The label in `{"field": "phone", "value": ...}`."""
    given = (record.get(key) for key in ("name", "field", "type", "key"))
    return next(
        (each for each in given if isinstance(each, str) and labels.kind_of(each[-64:])), ""
    )


@lru_cache(maxsize=1024)
def _key(key: str, kinds: tuple[str, ...]) -> str:
    return mask(key, kinds)
