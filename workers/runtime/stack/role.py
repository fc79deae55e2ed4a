"""Running a role in a child of the supervisor."""

import os
import signal
import socket
import sys
import threading
from typing import NoReturn

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.workers.lazy import resolve
from thrice.workers.runtime import logs

FORK_IS_SAFE = sys.platform != "darwin"
"""macOS's system libraries, which any HTTP client calls, may crash after a fork with no exec."""


def become(name: str, lifeline: int, listeners: list[int]) -> NoReturn:
    """Run the role in this forked process. Where that is unsafe, start a new Python first."""
    if FORK_IS_SAFE:
        _run(name, lifeline, listeners)
    for descriptor in (lifeline, *listeners):
        os.set_inheritable(descriptor, True)
    arguments = [name, *map(str, (lifeline, *listeners))]
    os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, *arguments])


def _run(name: str, lifeline: int, listeners: list[int]) -> NoReturn:
    _stop_with_parent(lifeline)
    logs.configure(name)
    sockets = [socket.socket(fileno=descriptor) for descriptor in listeners]
    status = 0
    try:
        resolve("runtime.roles", f"{name}:run")(*([sockets] if sockets else []))
    except (InvalidRequest, Unavailable) as error:
        print(f"thrice: {error}", file=sys.stderr)
        status = 1
    sys.stderr.flush()
    os._exit(status)


def _stop_with_parent(lifeline: int) -> None:
    """End this process when the pipe that only the supervisor writes to closes."""

    def watch() -> None:
        os.read(lifeline, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


if __name__ == "__main__":
    _run(sys.argv[1], int(sys.argv[2]), [int(each) for each in sys.argv[3:]])
