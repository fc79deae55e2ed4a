"""The buffer between an agent's thread and the network, and the thread that empties it."""

import os
import threading
import time
import weakref
from collections import deque
from functools import cache

from thrice.producers.client.sender import Sender

BATCH = 200
_POLL_SECONDS = 0.05
_LINGER_SECONDS = 60.0


class Outbox:
    """Holds at most `limit` bytes of events. Past that, the oldest go to the spool.

    The thread is not a daemon, and ends once the main thread has and nothing is left. That is the
    flush at exit; unlike `atexit`, it also works in the children of `multiprocessing`.
    """

    def __init__(self, sender: Sender, limit: int) -> None:
        self._sender = sender
        self._limit = limit
        self._reset()
        _outboxes().add(self)

    def _reset(self) -> None:
        """Start empty. After a fork, what was buffered is the parent's to send."""
        self._entries: deque[bytes] = deque()
        self._bytes = 0
        self._put = 0
        self._in_flight: int | None = None  # how many entries came before the batch being sent
        self._running = False
        self._closing = False
        self._lock = threading.RLock()  # re-entrant, since a signal handler may publish
        self._filled = threading.Condition(self._lock)
        self._emptied = threading.Condition(self._lock)
        self._turn = threading.RLock()  # keeps a batch from overtaking one on its way to disk

    def put(self, entry: bytes) -> None:
        with self._lock:
            self._entries.append(entry)
            self._bytes += len(entry)
            self._put += 1
            self._filled.notify()
            start, self._running = not self._running, True
        if start:
            self._start()
        elif _exiting():
            self.close(self._sender.timeout)
        while self._bytes > self._limit:
            self._spill()

    def flush(self, seconds: float) -> bool:
        """Wait until all that was put so far is sent or spooled. Return whether it is."""
        with self._lock:
            wanted = self._put
            return self._emptied.wait_for(lambda: self._settled() >= wanted, seconds)

    def close(self, seconds: float) -> None:
        """Flush, spool whatever takes longer, and let the thread end."""
        self.flush(seconds)
        while self._entries:
            self._spill()
        with self._lock:
            self._closing = self._running
            self._filled.notify()

    def _settled(self) -> int:
        return self._put - len(self._entries) if self._in_flight is None else self._in_flight

    def _start(self) -> None:
        if not _exiting():
            try:
                threading.Thread(target=self._run, name="thrice-outbox", daemon=False).start()
                return
            except RuntimeError:  # no new threads while the interpreter shuts down
                pass
        self._run(linger=0)

    def _run(self, linger: float = _LINGER_SECONDS) -> None:
        active = time.monotonic()
        while True:
            with self._lock:
                if not self._entries:
                    idle = time.monotonic() - active >= linger and not (
                        linger and self._sender.behind
                    )
                    if idle or self._closing or not threading.main_thread().is_alive():
                        self._running = self._closing = False
                        return
                    self._filled.wait(_POLL_SECONDS)
            if self._deliver():
                active = time.monotonic()
            else:
                self._sender.catch_up()

    def _deliver(self) -> bool:
        with self._turn, self._lock:
            self._in_flight = self._put - len(self._entries)
            batch, stamp = self._take()
        try:
            if batch:
                self._sender.deliver(batch, stamp)
        finally:
            with self._lock:
                self._in_flight = None
                self._emptied.notify_all()
        return bool(batch)

    def _spill(self) -> None:
        with self._turn:
            batch, stamp = self._take()
            self._sender.keep(batch, stamp)
        with self._lock:
            self._emptied.notify_all()

    def _take(self) -> tuple[list[bytes], int]:
        with self._lock:
            batch = [self._entries.popleft() for _ in range(min(BATCH, len(self._entries)))]
            self._bytes -= sum(map(len, batch))
            return batch, time.time_ns()


def _exiting() -> bool:
    """Whether this is an `atexit` handler: by then, nobody waits for threads."""
    main = threading.main_thread()
    return main.ident == threading.get_ident() and not main.is_alive()


@cache
def _outboxes() -> weakref.WeakSet[Outbox]:
    outboxes: weakref.WeakSet[Outbox] = weakref.WeakSet()

    def reset_all() -> None:
        for outbox in outboxes:
            outbox._reset()

    os.register_at_fork(after_in_child=reset_all)
    return outboxes
