"""Events that wait on disk while the stack is unreachable.

Each batch is one file, renamed into place when it is whole and named for the time it was made. So
writers need no lock, and a crash leaves no half batch. A file is removed only after it was sent: a
crash in between sends it again, and event ids make that harmless.
"""

import fcntl
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from thrice.producers.environment import paths
from thrice.producers.environment.masking import local_kinds, masked
from thrice.producers.events import Event

BATCH = 500
KEEP_FREE_BYTES = 64 * 2**20
_ABANDONED_SECONDS = 3600


def folder(address: str | None = None, project: str = "") -> str:
    """The spool of one stack, by default the one that the environment names.

    Each has its own, so that events meant for a team's service never reach a local stack. A service
    has one for each project: a token may be good for only one, and the others would hold it up.
    """
    address = address or paths.service_url() or paths.redis_url()
    if address.startswith(f"unix://{paths.sockets()}/"):
        return os.path.join(paths.spool(), "embedded")
    host = address.rpartition("@")[2].rpartition("://")[2].rstrip("/")  # passwords may change
    name = f"{zlib.crc32(host.encode()):08x}"
    return os.path.join(paths.spool(), f"{name}-{project}" if address.startswith("http") else name)


def folders() -> list[str]:
    """The spools in which events wait for the stack that the environment names."""
    parent, name = os.path.split(folder())
    found = sorted(os.listdir(parent)) if os.path.isdir(parent) else []
    return list(filter(pending, (os.path.join(parent, n) for n in found if n.startswith(name))))


def write(
    events: Sequence[Event], where: str | None = None, stamp: int | None = None, checkout: str = "."
) -> None:
    """Keep clean events that have ids. `stamp`, in nanoseconds, is their place in the order.

    With no stack to ask, personal data is masked by the settings of `checkout`.
    """
    if not events:
        return
    kinds = local_kinds(checkout)
    where = where or folder()
    for level in (os.path.dirname(os.path.dirname(where)), os.path.dirname(where), where):
        os.makedirs(level, mode=0o700, exist_ok=True)
    disk = os.statvfs(where)
    if disk.f_blocks and disk.f_bavail * disk.f_frsize < KEEP_FREE_BYTES:
        raise OSError(f"the disk that holds {where} is nearly full")
    path = os.path.join(where, f"{stamp or time.time_ns():020d}-{os.urandom(4).hex()}")
    with open(os.open(f"{path}.part", os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.writelines(json.dumps(masked(event, kinds)).encode() + b"\n" for event in events)
    os.rename(f"{path}.part", f"{path}.jsonl")


def pending(where: str | None = None) -> bool:
    """Whether any event waits. New events must then queue behind it."""
    try:
        with os.scandir(where or folder()) as entries:
            return any(entry.name.endswith(".jsonl") for entry in entries)
    except OSError:
        return False


def replay(
    send: Callable[[list[Event]], None], where: str | None = None, *, seconds: float | None = None
) -> int:
    """Pass waiting events to `send`, oldest first, and return how many.

    What `send` raises is raised here, and those events stay. One process replays at a time, and
    others wait for it. With `seconds`, nothing waits and no batch starts after that long.
    """
    where = where or folder()
    if not pending(where):
        return 0
    started, sent = time.monotonic(), 0
    lock = os.open(where, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if seconds is None else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(lock)
        return 0
    try:
        for files, events in _batches(where):
            if events:
                send(events)
            sent += len(events)
            for path in files:
                with suppress(FileNotFoundError):
                    os.unlink(path)
            if seconds is not None and time.monotonic() - started > seconds:
                break
    finally:
        fcntl.flock(lock, fcntl.LOCK_UN)  # closing is not enough if a forked child shares it
        os.close(lock)
    return sent


def _batches(where: str) -> Iterator[tuple[list[str], list[Event]]]:
    files: list[str] = []
    events: list[Event] = []
    for name in sorted(os.listdir(where)):
        path = os.path.join(where, name)
        with suppress(FileNotFoundError):
            if name.endswith(".jsonl"):
                events += _read(path)
                files.append(path)
            elif (
                name.endswith(".part") and time.time() - os.stat(path).st_mtime > _ABANDONED_SECONDS
            ):
                os.unlink(path)
        if len(events) >= BATCH:
            yield files, events
            files, events = [], []
    if files:
        yield files, events


def _read(path: str) -> Iterator[Event]:
    """A file's events, skipping any line that a power cut has torn."""
    with open(path, "rb") as file:
        for line in file:
            with suppress(ValueError):
                event: Event = json.loads(line)
                if isinstance(event, dict) and "kind" in event:
                    yield event
