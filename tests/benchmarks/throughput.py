"""Events counted a second, beside a bare read loop and one RQ job for each event.

Each figure is the time to work off a backlog of real events with every stage running: redaction,
classification, the archive and the files. Runs alternate, and the median of each kind is shown.
"""

import statistics
import time

import orjson
from rq import Queue, SimpleWorker, get_current_job

from tests.benchmarks.load import (
    arguments,
    batched,
    cpu_seconds,
    fleet,
    scratch_stack,
    show,
)
from tests.harness import THRICE, paused
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.model.record import Record
from thrice.pipeline.observer import EpisodeState, observe
from thrice.producers.events import clean
from thrice.producers.events.codec import encode

PART = 200_000  # a backlog larger than this is refused by publishers, so it is worked off in parts


def thrice(data, events, workers=1, program=THRICE):
    """Events a second, and processor microseconds an event for each role."""
    with scratch_stack(workers, program=program) as stack:
        project = stack.project("bench")
        project.publish(*fleet(data, 200, seed=1))  # the model and the code are loaded
        roles = {role: stack.pids(role) for role in ("worker", "redis", "keeper")}
        dispatcher = stack.pids("dispatcher")
        seconds, cpu = 0, dict.fromkeys(roles, 0)
        for part in batched(fleet(data, events), PART):
            with paused(*dispatcher):
                time.sleep(0.5)  # the last job stops lingering
                for batch in batched(part, 1000):
                    stack.send(batch, "bench")
                before = {role: sum(map(cpu_seconds, pids)) for role, pids in roles.items()}
                started = time.perf_counter()
            stack.wait("bench", 900, stages=["count"])
            seconds += time.perf_counter() - started
            for role, pids in roles.items():
                cpu[role] += (sum(map(cpu_seconds, pids)) - before[role]) / events * 1e6
        assert int(stack.redis.hget("thrice:counters", "events")) == events + 200
        return events / seconds, cpu


def bare_loop(data, events):
    with scratch_stack() as stack:
        redis = stack.redis
        for batch in batched(fleet(data, events), 1000):
            with redis.pipeline(transaction=False) as writes:
                for event in batch:
                    writes.xadd("bare", {"event": encode(event, "bench")[1]})
                writes.execute()
        redis.xgroup_create("bare", "group", "0")
        started = time.perf_counter()
        while found := redis.xreadgroup("group", "one", {"bare": ">"}, count=500):
            for _, fields in found[0][1]:
                orjson.loads(fields[b"event"])
            redis.xack("bare", "group", *(id for id, _ in found[0][1]))
        return events / (time.perf_counter() - started)


def one_event(entry):
    """The least that a job for each event could do: no episode, no pattern, no file."""
    for finding in observe(EpisodeState(), clean(orjson.loads(entry)), Overrides()):
        if isinstance(finding, Record):
            get_current_job().connection.hincrby("counts", finding.fingerprint)


def job_for_each(data, events):
    """Enqueueing is left out of the time, which favours this baseline."""
    with scratch_stack() as stack:
        queue = Queue("each", connection=stack.redis, serializer="json")
        for event in fleet(data, events):
            entry = encode(event, "bench")[1].decode()
            queue.enqueue("tests.benchmarks.throughput.one_event", entry, result_ttl=0)
        worker = SimpleWorker([queue], connection=stack.redis, serializer="json")
        started = time.perf_counter()
        worker.work(burst=True, logging_level="ERROR")
        seconds = time.perf_counter() - started
        assert stack.redis.hlen("counts")
        return events / seconds


def run(data, quick):
    events, rounds = (20_000, 1) if quick else (60_000, 3)
    size = statistics.mean(len(encode(event, "bench")[1]) for event in fleet(data, 20_000))
    runs = [
        (bare_loop(data, events), thrice(data, events), thrice(data, events, workers=2))
        for _ in range(rounds)
    ]
    bare = statistics.median(run[0] for run in runs)
    (one, cpu), (two, cpu_two) = (
        sorted((run[at] for run in runs), key=lambda result: result[0])[rounds // 2]
        for at in (1, 2)
    )
    jobs = job_for_each(data, 1000)

    def costs(cpu):
        return "µs an event: " + ", ".join(f"{role} {cost:.0f}" for role, cost in cpu.items())

    show("bare loop, events a second", f"{bare:,.0f}", f"{events:,} events of {size:,.0f} bytes")
    show("one RQ job for each event", f"{jobs:,.0f}")
    show("thrice, one worker", f"{one:,.0f}", costs(cpu))
    show("  of the bare loop", f"{one / bare:.2f}", "target: 0.15")
    show("  times one job for each", f"{one / jobs:.0f}", "target: 40")
    show("thrice, two workers", f"{two:,.0f}", costs(cpu_two))
    show("  times one worker", f"{two / one:.2f}", "target: 1.4")
    if not quick:
        tenfold, cpu = thrice(data, 10 * events)
        show("thrice, ten times the events", f"{tenfold:,.0f}", costs(cpu))
        show("  time for each event, times the usual", f"{one / tenfold:.2f}", "target: under 1.2")


if __name__ == "__main__":
    run(**vars(arguments(__doc__)))
