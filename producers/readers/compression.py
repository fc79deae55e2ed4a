"""Unpacks a stream that is compressed with gzip or Zstandard."""

import gzip
import io
import zlib
from typing import Any


class DamagedFrame(Exception):
    """Zstandard data that is corrupt or cut short."""


DAMAGED = (EOFError, zlib.error, gzip.BadGzipFile, DamagedFrame)

_BUFFER = 2**16
_PIECE = 2**10  # unpacks to 32 MiB at most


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
    """Zstandard frames, one after another. The library's own reader ends silently at a cut."""

    def __init__(self, packed: io.BufferedReader) -> None:
        import zstandard  # hooks have only the standard library, and read no compressed file

        self._packed, self._error = packed, zstandard.ZstdError
        self._new_frame = zstandard.ZstdDecompressor().decompressobj
        self._frame = self._new_frame()
        self._plain = io.BytesIO()

    def read(self, size: int) -> bytes:
        while not (data := self._plain.read(size)):
            has_ended = self._frame.eof
            if not (piece := (has_ended and self._frame.unused_data) or self._packed.read(_PIECE)):
                if has_ended:
                    break
                raise DamagedFrame("the file ends inside a frame")
            if has_ended:
                self._frame = self._new_frame()
            try:
                self._plain = io.BytesIO(self._frame.decompress(piece))
            except self._error as error:
                raise DamagedFrame(str(error)) from None
        return data
