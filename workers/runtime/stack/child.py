"""The supervisor's child processes: starting, reaping and stopping them."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn


class Child:
    def __init__(self, role: str, work: Callable[[], NoReturn]) -> None:
        self.role = role
        self.pid: int | None = None
        self.started = 0.0
        self._work = work

    def start(self, in_child: Callable[[], None]) -> None:
        self.started = time.monotonic()
        sys.stdout.flush()
        self.pid = os.fork()
        if self.pid:
            return
        try:
            os.setpgid(0, 0)  # Ctrl-C is for the supervisor, which stops its children in order
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGCHLD):
                signal.signal(number, signal.SIG_DFL)
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            in_child()
            self._work()
        except BaseException:
            traceback.print_exc()
        finally:
            sys.stderr.flush()
            os._exit(1)

    def reap(self) -> int | None:
        """Its exit code, if it has just ended."""
        if self.pid is None:
            return None
        pid, status = os.waitpid(self.pid, os.WNOHANG)
        if not pid:
            return None
        self.pid = None
        return os.waitstatus_to_exitcode(status)

    def send(self, *numbers: int) -> None:
        for number in numbers:
            if self.pid:
                with suppress(ProcessLookupError):
                    os.kill(self.pid, number)


def stop(children: list[Child], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for child in children:
        child.send(signal.SIGTERM, signal.SIGCONT)
    for child in children:
        while child.pid and child.reap() is None:
            if time.monotonic() > deadline:
                child.send(signal.SIGKILL)
            time.sleep(0.005)
