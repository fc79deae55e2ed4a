"""Runs a command as if thrice were not there, and keeps what it printed for a step."""

import os
import select
import selectors
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO, NamedTuple

KEPT_BYTES = 32_000
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP)
_STRAGGLER_READS = 16


class Ran(NamedTuple):
    command: str
    output: str
    exit_code: int
    """As a shell gives it: 128 and the number, if a signal ended the command."""


class _Ends:
    """The start and the end of output that may never stop."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._cut = False

    def add(self, chunk: bytes) -> None:
        self._data += chunk
        if len(self._data) > 2 * KEPT_BYTES:
            del self._data[KEPT_BYTES:-KEPT_BYTES]
            self._cut = True

    def text(self) -> str:
        gap = b"\n[... cut ...]\n" if self._cut else b""
        return (self._data[:KEPT_BYTES] + gap + self._data[KEPT_BYTES:]).decode(errors="replace")


def run(words: list[str]) -> Ran:
    """Standard input, both outputs and signals pass through. No shell is involved."""
    is_script = len(words) == 3 and words[0].endswith("sh") and words[1] in ("-c", "-lc")
    command, pipe = words[2] if is_script else shlex.join(words), subprocess.PIPE
    try:
        child = subprocess.Popen(words, stdout=pipe, stderr=pipe, close_fds=False)
    except OSError as error:
        missing = isinstance(error, FileNotFoundError)
        message = f"{words[0]}: {'command not found' if missing else error.strerror}"
        print(message, file=sys.stderr)
        return Ran(command, message, 127 if missing else 126)
    before = {n: signal.signal(n, lambda n, _: child.send_signal(n)) for n in _PASSED_ON}
    # The terminal sends an interrupt to the command as well, and it decides what comes of it.
    before[signal.SIGINT] = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with child:
            output = _copy(child)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return Ran(
        command, output, child.returncode if child.returncode >= 0 else 128 - child.returncode
    )


def _copy(child: subprocess.Popen[bytes]) -> str:
    """Until the command ends: a daemon that it left behind may hold the pipes for ever."""
    ends, reads_left = _Ends(), _STRAGGLER_READS
    with selectors.DefaultSelector() as selector:
        streams: dict[int, IO[bytes] | None] = {1: child.stdout, 2: child.stderr}
        for target, stream in streams.items():
            assert stream
            selector.register(stream, selectors.EVENT_READ, (stream, target))
        while selector.get_map() and reads_left:
            ended = child.poll() is not None
            ready = selector.select(0 if ended else 0.1)
            if ended:
                reads_left = reads_left - 1 if ready else 0
            for key, _ in ready:
                stream, target = key.data
                ends.add(chunk := os.read(key.fd, 2**16))
                if not (chunk and _write(target, chunk)):
                    selector.unregister(stream)
                    stream.close()
    return ends.text()


def _write(target: int, chunk: bytes) -> bool:
    """False once the reader has gone, as `head` does."""
    with suppress(OSError):
        while chunk:
            try:
                chunk = chunk[os.write(target, chunk) :]
            except BlockingIOError:  # Node.js hands its children such pipes
                select.select([], [target], [])
        return True
    return False
