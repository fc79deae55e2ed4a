"""Work that takes longer than a hook has, left to a process that outlives it.

An errand's log is also its lock, so a burst of hooks starts only one.
"""

import fcntl
import os
import sys
from contextlib import suppress

from thrice.producers.environment import paths


def start(name: str, arguments: list[str]) -> None:
    """Run Python in the home folder, which `up` never attaches.

    It holds none of the agent's pipes, for which the agent would wait.
    """
    import subprocess

    os.makedirs(paths.home(), mode=0o700, exist_ok=True)
    with suppress(BlockingIOError), open(_log_path(name), "ab") as log:
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        log.truncate(0)
        home = os.path.expanduser("~")
        subprocess.Popen(
            [sys.executable, "-P", *arguments],
            cwd=home if os.path.isdir(home) else "/",
            env=os.environ | {"THRICE_HOME": paths.home()},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def wait_for(name: str) -> None:
    with suppress(OSError), open(_log_path(name), "rb") as log:
        fcntl.flock(log, fcntl.LOCK_SH)


def finish(name: str) -> None:
    with suppress(OSError):
        os.unlink(_log_path(name))


def _log_path(name: str) -> str:
    return os.path.join(paths.home(), f"hook-{name}.log")
