"""The keeper's periodic work: comparing the stores, measuring, and applying retention."""

import shutil
import time
from contextlib import suppress

import structlog

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.archive import WHOLE, upkeep
from thrice.pipeline.stores.redis import measurements, schedule
from thrice.pipeline.stores.sync import mirror, pairing
from thrice.workers.context import Keeper
from thrice.workers.maintenance import retention
from thrice.workers.maintenance.rebuild import check_index

BACKED_UP = "backed up"
MEASURE_SECONDS = 15
PRUNE_SECONDS = 600

log = structlog.get_logger()


def compare_stores(keeper: Keeper) -> pairing.Fault | None:
    """Check that Redis and the archive agree, and publish the result for `status` and alerts.

    It is skipped while `restore` or `repair` runs.
    """
    if not keeper.lock("pairing").acquire(blocking=False):
        return None
    try:
        fault = pairing.fault(keeper.redis, keeper.archive)
        if fault and not pairing.reported_mismatch(keeper.redis):
            log.error("the stores disagree", problem=pairing.EXPLANATIONS[fault])
        pairing.report(keeper.redis, fault)
        if not fault:
            _copy_tokens(keeper)
        return fault
    finally:
        keeper.lock("pairing").release()


def _copy_tokens(keeper: Keeper) -> None:
    """Copy changed tokens to the archive. It waits only briefly: this thread keeps the lease."""
    if mirror.tokens_differ(keeper.redis, keeper.archive) and keeper.lock("archive").acquire(
        True, 1
    ):
        try:
            with suppress(pairing.Mismatch):
                mirror.copy_tokens(keeper.redis, keeper.archive)
        finally:
            keeper.lock("archive").release()


def measure(keeper: Keeper) -> None:
    """Publish the gauges that only the keeper can measure."""
    disk, now = shutil.disk_usage(keeper.home), time.monotonic()
    due = set(schedule.pending(keeper.redis, ("group", "index")))
    waits = [now - since for work, since in list(keeper.behind.items()) if work in due]
    gauges = {
        "disk_free_bytes": disk.free,
        "disk_bytes": disk.total,
        "archive_bytes": upkeep.size(keeper.archive.database),
        "index_lag_seconds": round(max(waits, default=0)),
        "last_backup_timestamp_seconds": round(keeper.archive.meta(WHOLE, BACKED_UP) or 0),
    }
    measurements.set_gauges(keeper.redis, gauges, 10 * MEASURE_SECONDS)


def inspect(keeper: Keeper) -> None:
    """Measure and check the index, then pause. Trouble is reported by the stages that it stops."""
    measure(keeper)
    with suppress(InvalidRequest, Unavailable):
        check_index(keeper)
    keeper.stopping.wait(MEASURE_SECONDS)


def prune(keeper: Keeper) -> None:
    """Apply retention, then pause."""
    keep = keeper.stack.retention
    try:
        if gone := +retention.expire(keeper, keep):
            log.info("expired", **gone)
        retention.evict_idle(keeper, keep)
    except (InvalidRequest, Unavailable) as error:
        log.warning("retention waits", problem=str(error))
    keeper.stopping.wait(min(PRUNE_SECONDS, keep.idle_hours * 3600, keep.days * 86400))
