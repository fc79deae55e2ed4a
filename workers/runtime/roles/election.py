"""Making sure that a data folder and a Redis each have only one keeper."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import structlog
from redis import RedisError

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import keys
from thrice.pipeline.stores.redis.leases import Busy, Lease
from thrice.pipeline.stores.sync import pairing
from thrice.workers.context import Keeper
from thrice.workers.runtime.roles.worker import GRACE_SECONDS

STANDBY_SECONDS = 300
"""How long a keeper that was seen alive must be gone before a waiting one takes its place."""

_PAUSE_SECONDS = 0.1

log = structlog.get_logger()


@contextmanager
def owning(home: Path) -> Iterator[None]:
    """Lock the data folder, waiting a little for a keeper that is stopping."""
    with open(home / "keeper.lock", "w") as lock:
        for attempt in range(round(GRACE_SECONDS / _PAUSE_SECONDS)):
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if not attempt:
                log.warning("waiting for another keeper to leave", folder=str(home))
            time.sleep(_PAUSE_SECONDS)
        else:
            raise InvalidRequest(f"another keeper is using {home}")
        yield


def elect(keeper: Keeper, stack: ExitStack) -> Lease | None:
    """Wait for the keeper's lease, and hold it until `stack` closes. None if told to stop.

    A lease that is being renewed belongs to a keeper with another disk and another archive. That
    keeper must get it back after a restart, its own or Redis's, or records would be split between
    two archives. So this one then waits for `STANDBY_SECONDS`.
    """
    left, is_standby, vacant_since = None, False, time.monotonic()
    while not keeper.stopping.is_set():
        try:
            if (milliseconds := keeper.leases.milliseconds_left(keys.KEEPER)) is not None:
                if left is None:
                    log.warning("waiting for the last keeper's lease to lapse")
                is_standby |= left is not None and milliseconds > left
                left, vacant_since = milliseconds, time.monotonic()
                if _is_usurped(keeper):
                    pairing.depose_keeper(keeper.redis)
                    is_standby = False
                    continue
            elif not is_standby or time.monotonic() > vacant_since + STANDBY_SECONDS:
                return stack.enter_context(keeper.leases.hold([keys.KEEPER]))
        except (Busy, RedisError):
            vacant_since = time.monotonic()
        keeper.stopping.wait(_PAUSE_SECONDS)
    return None


def stay_elected(keeper: Keeper, lease: Lease) -> None:
    """Take the lease again if it lapsed, as after a pause or a restart of Redis."""
    if keeper.leases.retake(lease):
        return
    if not _is_usurped(keeper):
        raise InvalidRequest("another keeper has taken over this Redis; run only one")
    keeper.leases.take_back(lease)


def _is_usurped(keeper: Keeper) -> bool:
    """Whether the keeper that has the lease has the wrong archive, and this one the right one."""
    identity = keeper.archive.stamp.read().identity
    is_paired = bool(identity) and identity == pairing.identity(keeper.redis)
    is_reported = is_paired and pairing.reported_mismatch(keeper.redis)
    return bool(is_reported) and not pairing.fault(keeper.redis, keeper.archive)
