"""Events as bytes: parsing, encoding, and the stream that each one belongs on."""

import json
import os
import zlib

import orjson

from thrice.producers.events import MAX_EVENT_BYTES, BadEvent, Event
from thrice.producers.events.decoding import decode
from thrice.producers.events.text import without_half_escapes

SHARDS = 16
STREAMS = tuple(f"thrice:events:{shard}" for shard in range(SHARDS))


def parse(data: bytes | str, limit: int = MAX_EVENT_BYTES) -> object:
    """Parse one JSON value, with or without a byte-order mark.

    Bytes that are not UTF-8 become lone surrogates, which `clean` refuses or replaces.
    """
    if len(data) > limit:
        raise BadEvent(f"larger than the limit of {limit // 2**20} MiB")
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(without_half_escapes(as_text(data, "surrogateescape")), strict=False)
    except json.JSONDecodeError as error:
        raise BadEvent(f"not JSON: {error.msg} at character {error.pos + 1}") from None
    except (RecursionError, ValueError):
        raise BadEvent("not usable JSON: nested too deeply, or a number is too long") from None


def as_text(data: bytes | str, errors: str = "backslashreplace") -> str:
    """JSON, or what was meant to be, from whichever Unicode encoding it is in."""
    text = data if isinstance(data, str) else decode(data, errors)
    return text.lstrip("\ufeff")


def encode(event: Event, project: str | None = None) -> tuple[str, bytes]:
    """The stream and the entry for a checked event, which gets an id and `project` if it has none.

    The id makes it safe to send the same entry again after a lost reply.
    """
    if not event.get("id"):
        event["id"] = os.urandom(12).hex()
    if project:
        event.setdefault("project", project)
    entry = orjson.dumps(event)
    if len(entry) > MAX_EVENT_BYTES:
        raise BadEvent(f"larger than the limit of {MAX_EVENT_BYTES // 2**20} MiB")
    return STREAMS[zlib.crc32((event.get("episode") or event["id"]).encode()) % SHARDS], entry
