"""thrice's own events: JSON Lines, or one array of them."""

from collections.abc import Iterator
from typing import BinaryIO

from thrice.producers.events import MAX_EVENT_BYTES, BadEvent, Event, clean
from thrice.producers.readers.refusal import Refusal
from thrice.producers.readers.values import read_values


def read_events(stream: BinaryIO) -> Iterator[Event | Refusal]:
    """Checked events, each as soon as its line ends. An array's items count as its lines."""
    for position, value in enumerate(read_values(stream, MAX_EVENT_BYTES)):
        if isinstance(value, Refusal):
            yield value
        elif position == 0 and _is_batch(value.data):
            yield from (checked(item, number) for number, item in enumerate(value.data, 1))
        else:
            yield checked(value.data, value.line)


def checked(draft: object, line: int) -> Event | Refusal:
    try:
        return clean(draft)
    except BadEvent as error:
        return Refusal(line, str(error))


def _is_batch(data: object) -> bool:
    return isinstance(data, list) and (not data or any(isinstance(item, dict) for item in data))
