"""Layer 2 and 3: count findings under their patterns. The record that crosses makes the rule."""

import structlog
from msgspec import msgpack

from thrice.pipeline.model.findings import Finding
from thrice.pipeline.stores.redis.transaction import open_transaction
from thrice.workers.context import Context

BATCHES = 20

_FINDINGS = msgpack.Decoder(list[Finding])

log = structlog.get_logger()


def count(context: Context, project: str, patience: float = 1.0) -> bool:
    store = context.project(project)
    if not context.redis.xlen(store.keys.findings):
        return False
    with open_transaction(context.redis, context.leases, project, patience) as transaction:
        findings, until, more = store.batches(store.keys.findings, _FINDINGS, BATCHES)
        if until:
            transaction.learner.apply(findings)
            for item in transaction.learner.changes.records:
                log.debug(
                    "failure",
                    project=project,
                    episode=item.record.episode,
                    pattern=item.record.fingerprint,
                )
            transaction.writes.xtrim(store.keys.findings, minid=until, approximate=False)
    return more
