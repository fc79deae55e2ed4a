"""One day of the journal. It is read once; after that, only if someone else changed it."""

import os
import re
from array import array
from bisect import bisect_left, insort
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import NamedTuple

from thrice.producers.events import decoding
from thrice.producers.readers import failure_journal

_RECORD = re.compile(r"<!-- thrice:record v\d+ (\S+) ")
_CHUNK = 1 << 20


class FileVersion(NamedTuple):
    changed: int
    """In nanoseconds. Unlike the time of modification, no program can set it back."""
    size: int
    inode: int


def file_version(path: Path) -> FileVersion | None:
    """What changes when a file does; None if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return FileVersion(status.st_ctime_ns, status.st_size, status.st_ino)


def _not_through_link(path: str, flags: int) -> int:
    """Open without following a link, so that a cloned repository cannot redirect the write."""
    return os.open(path, flags | os.O_NOFOLLOW, 0o666)


class _Ids:
    """A set that takes eight bytes for each id, since a fleet's day may hold millions."""

    def __init__(self) -> None:
        self._buckets: dict[int, array[int]] = defaultdict(lambda: array("q"))

    def add(self, id: str) -> None:
        insort(self._buckets[hash(id) & 255], hash(id))

    def __contains__(self, id: str) -> bool:
        bucket = self._buckets.get(hash(id) & 255, ())
        place = bisect_left(bucket, hash(id))
        return place < len(bucket) and bucket[place] == hash(id)


class DayFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._forget()

    def _forget(self) -> None:
        self._stamp: FileVersion | None = None
        self._found: FileVersion | None = None
        """The version that it had before thrice began to append."""
        self._ids = _Ids()
        self._encoding, self._newline = "utf-8", "\n"
        self._tails: list[str] = []
        self._last = ""

    def among(self, ids: list[str]) -> set[str]:
        """Those of the record ids that the file has."""
        self._refresh()
        return {id for id in ids if id in self._ids}

    def is_own_since(self, earlier: FileVersion | None) -> bool:
        """Whether the file is known to have gained nothing but thrice's entries since then."""
        if self._stamp is None or self._stamp != file_version(self.path):
            return False
        return self._found is None or (earlier is not None and earlier >= self._found)

    def hand_written(self, day: date) -> set[str]:
        """The event ids of the entries that thrice did not write."""
        self._refresh()
        if self._stamp is None:
            return set()
        with self.path.open(encoding=self._encoding, errors="replace") as lines:
            return {entry.id for entry in failure_journal.entries(lines, day) if not entry.record}

    def append(self, entries: dict[str, str], title: str) -> None:
        """Add the entries, given by record id, that the file lacks."""
        known = self.among(list(entries))
        text = ""
        if torn := self._torn(entries, known):
            id, text = torn
            known.add(id)
        fresh = "".join(entry for id, entry in entries.items() if id not in known)
        if fresh and not text:
            text = title if not self._last else "" if self._last == "\n" else "\n"
        if text + fresh:
            self._write(text + fresh)
            for id in entries:
                if id not in self._ids:
                    self._ids.add(id)

    def _torn(self, entries: dict[str, str], known: set[str]) -> tuple[str, str] | None:
        """The id and the rest of an entry whose start a killed writer left at the file's end."""
        for tail in filter(None, self._tails):
            for id, entry in entries.items():
                if entry.startswith(tail) and entry != tail and (id in tail or id not in known):
                    return id, entry.removeprefix(tail)
        return None

    def _write(self, text: str) -> None:
        data = text.replace("\n", self._newline).encode(self._encoding, "replace")
        before = self._stamp
        with open(self.path, "ab", opener=_not_through_link) as file:
            file.write(data)
        after = file_version(self.path)
        if after and after.size == (before.size if before else 0) + len(data):
            self._stamp, self._tails, self._last = after, [], "\n"

    def _refresh(self) -> None:
        current = file_version(self.path)
        if current == self._stamp:
            return
        self._forget()
        if current is None:
            return
        with self.path.open("rb") as start:
            self._encoding = decoding.encoding_of(start.read(4))
        end = ""
        with self.path.open(encoding=self._encoding, errors="replace") as file:
            while chunk := file.read(_CHUNK) + file.readline():
                for id in _RECORD.findall(chunk):
                    self._ids.add(id)
                end = end[-_CHUNK:] + chunk
            self._newline = "\r\n" if file.newlines == "\r\n" else "\n"
        self._found = current
        starts = (end.rfind("\n\n## ") + 1, end.rfind("\n\n") + 1)
        self._stamp, self._tails, self._last = current, [end[i:] for i in starts if i], end[-1:]
