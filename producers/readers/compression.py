"""Unpacks a stream that is compressed with gzip or Zstandard."""

import gzip
import io
import zlib
from typing import Any


class DamagedFrame(Exception):
    """Zstandard data that is corrupt."""


DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile, DamagedFrame)

_BUFFER = 2**16


def unpacked(stream: Any) -> io.BufferedReader:
    """The stream's plain bytes. Reading them may raise one of `DAMAGED`."""
    data: io.BufferedReader = io.BufferedReader(_Borrowed(stream), _BUFFER)
    if data.peek(2).startswith(b"\x1f\x8b"):
        return io.BufferedReader(_Borrowed(gzip.GzipFile(fileobj=data)), _BUFFER)
    if data.peek(4).startswith(b"\x28\xb5\x2f\xfd"):
        return io.BufferedReader(_Borrowed(_Frames(data)), _BUFFER)
    return data


class _Borrowed(io.RawIOBase):
    """A stream that gives what it has without waiting for more, and is left open for its owner."""

    def __init__(self, stream: Any) -> None:
        self._read = getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class _Frames:
    """The library's reader, with its error as `DamagedFrame`, which hooks can import."""

    def __init__(self, packed: io.BufferedReader) -> None:
        from thrice.producers.events import zstd

        self._file, self._error = zstd.ZstdFile(packed), zstd.ZstdError

    def read(self, size: int) -> bytes:
        try:
            return self._file.read1(size)
        except self._error as error:
            raise DamagedFrame(str(error)) from None
