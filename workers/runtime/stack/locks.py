"""The files through which commands and the supervisor agree on whether the stack runs.

`stack.lock` is locked by the supervisor for its whole life, and holds its pid and state.
`users.lock` is shared by the commands that need the stack. `keep` says that it is to outlive them.
"""

import fcntl
import os
from pathlib import Path
from typing import IO

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.environment import paths


def path(name: str) -> Path:
    return Path(paths.home(), "run", name)


def log_path() -> Path:
    return Path(paths.home(), "stack.log")


def prepare() -> None:
    try:
        for folder in (paths.home(), path(""), paths.sockets()):
            os.makedirs(folder, mode=0o700, exist_ok=True)
    except OSError as error:
        raise InvalidRequest(f"the data folder cannot be made: {error}; set THRICE_HOME") from None


def try_lock(name: str, mode: int = fcntl.LOCK_EX) -> IO[str] | None:
    """The file, locked until it is closed, or None if another process holds the lock."""
    file = path(name).open("a+")
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_running() -> bool:
    """Whether a supervisor holds its lock. If not, any pid that a killed one left is erased."""
    if not path("stack.lock").exists():
        return False
    if file := try_lock("stack.lock", fcntl.LOCK_SH):
        with file:
            if file.tell():
                file.truncate(0)
    return file is None


def supervisor() -> tuple[int | None, bool]:
    """The running supervisor's pid, if it has written it yet, and whether its stack is ready."""
    words = path("stack.lock").read_text().split() if is_running() else []
    return int(words[0]) if words else None, "ready" in words
