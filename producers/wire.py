"""Events as bytes: parsing, encoding, and the stream that each one belongs on."""

import json
import os
import zlib

import orjson

from thrice.producers.events import MAX_EVENT_BYTES, BadEvent, Event

SHARDS = 16
STREAMS = tuple(f"thrice:events:{shard}" for shard in range(SHARDS))


def parse(data: bytes | str, limit: int = MAX_EVENT_BYTES) -> object:
    """Parse one JSON value, putting up with a byte-order mark, bad UTF-8 and lone surrogates."""
    if len(data) > limit:
        raise BadEvent(f"larger than the limit of {limit // 2**20} MiB")
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(as_text(data), strict=False)
    except json.JSONDecodeError as error:
        raise BadEvent(f"not JSON: {error.msg} at character {error.pos + 1}") from None
    except (RecursionError, ValueError):
        raise BadEvent("not usable JSON: nested too deeply, or a number is too long") from None


def as_text(data: bytes | str) -> str:
    """JSON, or what was meant to be, from whichever Unicode encoding it is in."""
    text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "replace")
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
