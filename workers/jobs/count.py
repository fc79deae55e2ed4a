"""Layer 2 and 3: count findings under their patterns. The record that crosses makes the rule."""

from collections import defaultdict

import structlog
from msgspec import msgpack

from thrice.pipeline.grouping.counting import begin, tally, variant_of
from thrice.pipeline.model.findings import Finding, Sample
from thrice.pipeline.model.ids import mark
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.stores import keys
from thrice.pipeline.stores.transaction import ProjectTransaction, open_transaction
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
            _apply(transaction, findings)
            transaction.writes.xtrim(store.keys.findings, minid=until, approximate=False)
    return more


def _apply(transaction: ProjectTransaction, findings: list[Finding]) -> None:
    ids = transaction.store.resolve({f.fingerprint for f in findings if not isinstance(f, Sample)})
    patterns = transaction.store.patterns(set(ids.values()))
    counted = _counted_runs(transaction, findings, ids, patterns)
    new_runs: dict[str, list[str]] = defaultdict(list)
    tallied = []
    for finding in findings:
        if isinstance(finding, Sample):
            transaction.background.note(finding)
            continue
        id = ids[finding.fingerprint]
        if isinstance(finding, Record):
            if id not in patterns:
                patterns[id] = begin(finding)
            run = mark(finding.run)
            if is_new := (id, run) not in counted:
                counted.add((id, run))
                new_runs[id].append(run)
            transaction.episodes[id] = finding.episode
            log.debug("failure", project=finding.project, episode=finding.episode, pattern=id)
            tallied.append(tally(patterns[id], finding, is_new))
        elif id in patterns:
            variant_of(patterns[id], finding.fingerprint).evidence.note(finding)

    transaction.save(*patterns.values())
    if Sample in map(type, findings):
        transaction.save_background()
    for id, runs in new_runs.items():
        transaction.writes.sadd(transaction.keys.runs(id), *runs)
    if tallied:
        transaction.writes.xadd(transaction.keys.records, {"batch": msgpack.encode(tallied)})
        transaction.writes.hincrby(keys.COUNTERS, "records", len(tallied))


def _counted_runs(
    transaction: ProjectTransaction,
    findings: list[Finding],
    ids: dict[str, str],
    patterns: dict[str, Pattern],
) -> set[tuple[str, str]]:
    """Which of the records' runs their patterns have counted already."""
    asked: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        if isinstance(finding, Record) and ids[finding.fingerprint] in patterns:
            asked[ids[finding.fingerprint]].append(mark(finding.run))
    with transaction.store.redis.pipeline(transaction=False) as reads:
        for id, runs in asked.items():
            reads.smismember(transaction.keys.runs(id), runs)
        answers = reads.execute()
    return {
        (id, run)
        for (id, runs), known in zip(asked.items(), answers, strict=True)
        for run, is_known in zip(runs, known, strict=True)
        if is_known
    }
