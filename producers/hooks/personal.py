"""Rules that one person accepted for themselves. Their hooks give them; no shared file has them."""

import os
import zlib
from contextlib import suppress

from thrice.producers.environment import paths
from thrice.producers.events.decoding import decode, encoding_of

_MAX_BYTES = 2**16
_ID = " <!-- "


def folder() -> str:
    return os.path.join(paths.home(), "personal")


def path(project: str) -> str:
    """A list in Markdown, which the person may edit."""
    return os.path.join(folder(), f"{project}.md")


def rules(project: str) -> list[tuple[str, str]]:
    """Each one's text, and the id of the suggestion that it came from, if it did."""
    lines: list[str] = []
    with suppress(OSError), open(path(project), "rb") as file:
        lines = decode(file.read(_MAX_BYTES), "replace").splitlines()
    parts = (line[2:].partition(_ID) for line in lines if line.startswith("- "))
    return [(text.strip(), id.strip(" ->")) for text, _, id in parts if text.strip()]


def add(project: str, text: str, id: str) -> None:
    os.makedirs(folder(), mode=0o700, exist_ok=True)
    with open(path(project), "a+b") as file:
        file.seek(0)
        start = file.read(4)
        file.write(("\n" * bool(start) + f"- {text}{_ID}{id} -->\n").encode(encoding_of(start)))


def advice(project: str) -> list[dict[str, str]]:
    """In the shape of `guard`'s."""
    texts = (text for text, _ in rules(project))
    return [{"pattern": f"{zlib.crc32(t.encode()):x}", "rule": "", "text": t} for t in texts]
