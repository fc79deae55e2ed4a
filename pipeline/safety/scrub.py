"""Taking one leaked string out of stored data, however that is packed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from rapidfuzz.distance import Postfix, Prefix

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.events import zstd

PLACEHOLDER = "[FORGOTTEN]"
SHORTEST, LONGEST = 8, 16_000
FRAGMENT = 12
"""Where thrice cut a text short, this much of the string is enough to be taken for it."""

_CUT_AFTER = ("…", "...", "\n[... cut", " [... cut")
_CUT_BEFORE = ("…", "...", "cut ...]\n", "cut ...] ")
_ZSTANDARD = b"\x28\xb5\x2f\xfd"


class Scrubber:
    """Replaces a string in any case, since much of what thrice derives is in lower case.

    `reserved` is lower-case text, no part of which may be replaced, such as the names of fields.
    """

    def __init__(self, leaked: str, reserved: str) -> None:
        self._leaked = leaked = leaked.strip().lower()
        if not SHORTEST <= len(leaked) <= LONGEST:
            raise InvalidRequest(f"the string must have {SHORTEST} to {LONGEST:,} characters")
        if leaked in reserved:
            raise InvalidRequest("thrice's own formats use that string; give more of what leaked")
        spellings = {leaked, json.dumps(leaked)[1:-1], json.dumps(leaked, ensure_ascii=False)[1:-1]}
        spaced = (r"\s++".join(map(re.escape, each.split())) for each in sorted(spellings))
        self._whole = re.compile("|".join(spaced), re.IGNORECASE)
        self._head, self._tail = (
            None if end in reserved else re.compile(re.escape(end), re.IGNORECASE)
            for end in (leaked[:FRAGMENT], leaked[-FRAGMENT:])
        )

    def text(self, text: str) -> str:
        if len(text) < SHORTEST:
            return text
        text = self._whole.sub(PLACEHOLDER, text)
        kept, done = [], 0
        for start, end in sorted(self._fragments(text)):
            if start >= done:
                kept += [text[done:start], PLACEHOLDER]
            done = max(done, end)
        return "".join(kept) + text[done:]

    def value(self, value: Any) -> Any:
        """Text, bytes, or any structure of them. What does not hold the string comes back equal."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bytes):
            return self.data(value)
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {self.value(key): self.value(item) for key, item in value.items()}
        return PLACEHOLDER if isinstance(value, int) and str(value) == self._leaked else value

    def data(self, data: bytes) -> bytes:
        """Zstandard, JSON and MessagePack are opened, since each can hide or split the string."""
        if data.startswith(_ZSTANDARD):
            with suppress(zstd.ZstdError):
                inner = zstd.decompress(data)
                return data if (new := self.data(inner)) == inner else zstd.compress(new)
        codec = msgspec.json if data.startswith((b"{", b"[")) else msgspec.msgpack
        with suppress(ValueError, RecursionError):
            if isinstance(old := codec.decode(data), list | dict):
                return data if (changed := self.value(old)) == old else codec.encode(changed)
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def _fragments(self, text: str) -> Iterator[tuple[int, int]]:
        leaked = self._leaked
        for found in self._head.finditer(text) if self._head else ():
            start = found.start()
            end = start + Prefix.similarity(text[start : start + len(leaked)].lower(), leaked)
            if end == len(text) or text.startswith(_CUT_AFTER, end):
                yield start, end
        for found in self._tail.finditer(text) if self._tail else ():
            end = found.end()
            before = text[max(0, end - len(leaked)) : end].lower()
            start = end - Postfix.similarity(before, leaked)
            if start == 0 or text.endswith(_CUT_BEFORE, 0, start):
                yield start, end
