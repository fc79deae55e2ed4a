"""Starting and stopping the embedded stack, from a command."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from thrice.pipeline.model.errors import Unavailable
from thrice.producers.environment import paths
from thrice.workers.runtime.stack import locks

START_SECONDS = 600  # the first start may download Redis
STOP_SECONDS = 60


@contextmanager
def using(drain: Callable[[], None], workers: int = 1) -> Iterator[None]:
    """Keep the stack running in the block. Its last user drains and stops it, unless it is kept."""
    locks.prepare()
    with locks.path("users.lock").open("a") as users:
        fcntl.flock(users, fcntl.LOCK_SH)
        _start(workers)
        try:
            yield
        finally:
            fcntl.flock(users, fcntl.LOCK_UN)
            if not locks.path("keep").exists() and (last := locks.try_lock("users.lock")):
                with last:
                    if not locks.path("keep").exists():
                        try:
                            drain()
                        finally:
                            stop()


def keep() -> None:
    """Let the stack outlive the commands that use it."""
    locks.path("keep").touch()


def stop() -> bool:
    """Stop the stack and return whether it was running."""
    was_running, signalled = locks.is_running(), False
    deadline = time.monotonic() + STOP_SECONDS
    while locks.is_running():
        if not signalled and (pid := locks.supervisor()[0]):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
                os.kill(pid, signal.SIGCONT)
            signalled = True
        if time.monotonic() > deadline:
            raise Unavailable(f"the stack did not stop in {STOP_SECONDS} s; see {locks.log_path()}")
        time.sleep(0.01)
    return stop_stray_redis() or was_running


def stop_stray_redis() -> bool:
    """Stop the Redis that a killed supervisor left behind, if there is one."""
    with socket.socket(socket.AF_UNIX) as server:
        server.settimeout(STOP_SECONDS)
        try:
            server.connect(os.path.join(paths.sockets(), "redis.sock"))
        except OSError:
            return False
        with suppress(OSError):
            server.sendall(b"SHUTDOWN\r\n")
            server.recv(1)  # the connection closes when the server has saved and gone
    return True


def _start(workers: int) -> None:
    child: subprocess.Popen[bytes] | None = None
    log = locks.log_path()
    logged, deadline = 0, time.monotonic() + START_SECONDS
    while not locks.supervisor()[1]:
        if not locks.is_running():
            if child and child.poll():
                raise Unavailable(f"the stack did not start: {_logged_error(logged)}")
            if not child or child.poll() == 0:
                logged = log.stat().st_size if log.exists() else 0
                child = _spawn(workers)
        if time.monotonic() > deadline:
            raise Unavailable(f"the stack did not start in {START_SECONDS} s; see {log}")
        time.sleep(0.01)


def _spawn(workers: int) -> "subprocess.Popen[bytes]":
    with locks.log_path().open("ab") as log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "thrice.workers.runtime.stack.supervisor", str(workers)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=paths.home(),
            env=os.environ | {"THRICE_HOME": paths.home()},
            start_new_session=True,
        )


def _logged_error(start: int) -> str:
    """The first error that the stack logged after the byte offset `start`."""
    lines = locks.log_path().read_bytes()[start:].decode(errors="replace").splitlines()
    said = [line.removeprefix("thrice: ") for line in lines if line.startswith("thrice: ")]
    return said[0] if said else f"see {locks.log_path()}"
