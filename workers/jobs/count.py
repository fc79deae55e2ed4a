"""Layer 2 and 3: count findings under their patterns. The record that crosses makes the rule."""

from collections import defaultdict

import structlog
from msgspec import msgpack

from thrice.pipeline.detect.findings import Finding, Sample
from thrice.pipeline.ids import mark
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.patterns.tally import begin, tally, variant_of
from thrice.pipeline.records.record import Record
from thrice.pipeline.stores import keys
from thrice.pipeline.stores.ledger import Ledger, open_ledger
from thrice.workers.context import Context

BATCHES = 20

_FINDINGS = msgpack.Decoder(list[Finding])

log = structlog.get_logger()


def count(context: Context, project: str, patience: float = 1.0) -> bool:
    store = context.project(project)
    if not context.redis.xlen(store.keys.findings):
        return False
    with open_ledger(context.redis, context.leases, project, patience) as ledger:
        findings, until, more = store.batches(store.keys.findings, _FINDINGS, BATCHES)
        if until:
            _apply(ledger, findings)
            ledger.writes.xtrim(store.keys.findings, minid=until, approximate=False)
    return more


def _apply(ledger: Ledger, findings: list[Finding]) -> None:
    ids = ledger.store.resolve({f.fingerprint for f in findings if not isinstance(f, Sample)})
    patterns = ledger.store.patterns(set(ids.values()))
    counted = _counted_runs(ledger, findings, ids, patterns)
    new_runs: dict[str, list[str]] = defaultdict(list)
    tallied = []
    for finding in findings:
        if isinstance(finding, Sample):
            ledger.background.note(finding)
            continue
        id = ids[finding.fingerprint]
        if isinstance(finding, Record):
            if id not in patterns:
                patterns[id] = begin(finding)
            run = mark(finding.run)
            if is_new := (id, run) not in counted:
                counted.add((id, run))
                new_runs[id].append(run)
            ledger.episodes[id] = finding.episode
            log.debug("failure", project=finding.project, episode=finding.episode, pattern=id)
            tallied.append(tally(patterns[id], finding, is_new))
        elif id in patterns:
            variant_of(patterns[id], finding.fingerprint).evidence.note(finding)

    ledger.save(*patterns.values())
    if Sample in map(type, findings):
        ledger.save_background()
    for id, runs in new_runs.items():
        ledger.writes.sadd(ledger.keys.runs(id), *runs)
    if tallied:
        ledger.writes.xadd(ledger.keys.records, {"batch": msgpack.encode(tallied)})
        ledger.writes.hincrby(keys.COUNTERS, "records", len(tallied))


def _counted_runs(
    ledger: Ledger, findings: list[Finding], ids: dict[str, str], patterns: dict[str, Pattern]
) -> set[tuple[str, str]]:
    """Which of the records' runs their patterns have counted already."""
    asked: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        if isinstance(finding, Record) and ids[finding.fingerprint] in patterns:
            asked[ids[finding.fingerprint]].append(mark(finding.run))
    with ledger.store.redis.pipeline(transaction=False) as reads:
        for id, runs in asked.items():
            reads.smismember(ledger.keys.runs(id), runs)
        answers = reads.execute()
    return {
        (id, run)
        for (id, runs), known in zip(asked.items(), answers, strict=True)
        for run, is_known in zip(runs, known, strict=True)
        if is_known
    }
