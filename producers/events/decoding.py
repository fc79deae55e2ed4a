"""Bytes as text, for files and payloads whose encoding is not fixed by their format.

Python's `json` module names the encoding: UTF-8, UTF-16 or UTF-32, with or without a byte-order
mark. No other encoding is guessed. Hooks import this module, so it needs only the standard library.
"""

import json


def decode(data: bytes, errors: str = "strict") -> str:
    """The text without its byte-order mark. `errors` is as for `bytes.decode`."""
    return data.decode(*codec_of(data, errors))


def codec_of(start: bytes, errors: str = "strict") -> tuple[str, str]:
    """The encoding and the error handler for a stream that starts with these bytes."""
    encoding = json.detect_encoding(start)
    if errors == "surrogateescape" and not encoding.startswith("utf-8"):
        errors = "replace"  # UTF-16 and UTF-32 have bad bytes below 128, which it cannot escape
    return encoding, errors


def encoding_of(data: bytes) -> str:
    """The file's encoding with its byte order spelled out, so that writing keeps that order."""
    encoding = codec_of(data)[0].removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data[0] == 0xFF else "-be"
    return encoding
