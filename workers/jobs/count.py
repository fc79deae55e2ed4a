"""The `count` stage: give findings to the learner, which counts them and promotes rules."""

import structlog

from thrice.workers.context import Context

BATCHES = 20

log = structlog.get_logger()


def count(context: Context, project: str, patience: float = 1.0) -> bool:
    store = context.project(project)
    if not store.uncounted_batches():
        return False
    with context.transaction(project, patience) as transaction:
        findings, until, more = store.findings(BATCHES)
        if until:
            transaction.learner.apply(findings)
            for item in transaction.learner.changes.records:
                log.debug(
                    "failure",
                    project=project,
                    episode=item.record.episode,
                    pattern=item.record.fingerprint,
                )
            transaction.drop_findings(until)
    return more
