"""The faults. Each returns when it is over: at once for a kill, later for a pause or an outage."""

import os
import resource
import signal
import time
from functools import partial

ROLES = ("worker", "dispatcher", "keeper", "service", "redis")


def kill(role, stack, qdrant, rng):
    os.kill(rng.choice(stack.pids(role)), signal.SIGKILL)


def pause(role, stack, qdrant, rng):
    """Most pauses outlast a lease, so the process wakes with work that is no longer its own."""
    pid = qdrant.pid if role == "qdrant" else rng.choice(stack.pids(role))
    os.kill(pid, signal.SIGSTOP)
    try:
        time.sleep(rng.uniform(3, 6))
    finally:
        os.kill(pid, signal.SIGCONT)


def lose_qdrant(stack, qdrant, rng):
    qdrant.kill()
    time.sleep(rng.uniform(0, 2))
    qdrant.start()


def fill_disk(role, stack, qdrant, rng):
    """Every write to a file fails for a while. A limit on file size does that with no privilege."""
    [pid] = stack.pids(role)
    _, hard = before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, hard))
    time.sleep(rng.uniform(1, 3))
    resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


FAULTS = {
    **{f"kill {role}": partial(kill, role) for role in ROLES},
    **{f"pause {role}": partial(pause, role) for role in (*ROLES, "qdrant")},
    "lose qdrant": lose_qdrant,
    **{f"fill the disk of {role}": partial(fill_disk, role) for role in ("keeper", "redis")},
}
