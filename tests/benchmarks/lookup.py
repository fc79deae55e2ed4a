"""Storing new causes and looking up guardrails, beside mem0 with the same model and texts.

Causes and queries are runs of 8 to 14 words from the agents' own prose in the data. Each cause is
reported once, as a `failure` event. No query is asked twice.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.load import arguments, batched, episodes, percentile, scratch_stack, show
from tests.harness import CACHE
from thrice.pipeline.embedder import DEFAULT_MODEL, fetch
from thrice.producers import Client

PEERS = Path(sys.prefix, "peers/bin/python")


def phrases(data):
    """Endless distinct phrases. Each joins two stretches, so that few are paraphrases."""
    prose = (e.get("reasoning") or e.get("text") or "" for run in episodes(data) for e in run)
    words = [
        word for text in prose for word in text.split() if re.fullmatch("[A-Za-z]{2,14}", word)
    ]
    rng, seen = random.Random(0), set()
    while True:
        starts = rng.sample(range(len(words) - 7), 2)
        phrase = " ".join(word for at in starts for word in words[at : at + rng.randint(4, 7)])
        if phrase.lower() not in seen:
            seen.add(phrase.lower())
            yield phrase


def reports(causes):
    """With a lesson, since one that has none is served to nobody."""
    return ({"kind": "failure", "type": "ERROR", "cause": c, "lesson": c} for c in causes)


def store(stack, project, causes):
    """Causes a second, from the first XADD until all can be found."""
    started = time.perf_counter()
    for batch in batched(causes, 1000):
        stack.send(reports(batch), project)
    stack.wait(project, 3600, stages=["count", "archive", "group"])
    return len(causes) / (time.perf_counter() - started)


def look_up(stack, project, queries):
    """Milliseconds for each, over HTTP with a new connection each time."""
    stack.wait(seconds=3600)
    times = []
    for query in queries:
        started = time.perf_counter()
        stack.call("guard", project=project, task=query)
        times.append((time.perf_counter() - started) * 1000)
    return times


def look_up_from_python(stack, project, queries):
    """The same with `Client`, as a program that would otherwise call mem0 has it."""
    times, answers = [], 0
    with Client(project, url=stack.redis_url) as client:
        for query in queries:
            started = time.perf_counter()
            answers += len(client.guard(query))
            times.append((time.perf_counter() - started) * 1000)
    assert answers  # a client that gets no answer returns nothing at once
    return times


def mem0(causes, queries):
    os.environ["XDG_CACHE_HOME"] = CACHE
    job = {"model": str(fetch(DEFAULT_MODEL)), "causes": causes, "queries": queries}
    command = [PEERS, "-P", Path(__file__).with_name("peer_mem0.py")]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def run(data, quick):
    source = phrases(data)

    def take(count):
        return [next(source) for _ in range(count)]

    with scratch_stack() as stack:
        store(stack, "warm", take(5))
        rounds = []
        for project in ("r1", "r2", "p0"):  # taking turns with mem0, each time with new texts
            causes, queries = take(2000), take(300)
            rate = store(stack, project, causes)
            over_http = percentile(look_up(stack, project, take(300)), 50)
            median = percentile(look_up_from_python(stack, project, queries), 50)
            peer = mem0(causes, queries) if PEERS.exists() else {"adds": 0, "searches": [0, 0]}
            rounds.append((rate, over_http, median, peer["adds"], percentile(peer["searches"], 50)))
        rate, over_http, median, adds, searches = map(statistics.median, zip(*rounds, strict=True))
        patterns = stack.call("totals", project="p0")["patterns"]
        show("new causes stored and searchable a second", f"{rate:.0f}", f"{patterns} patterns")
        show("guard at 2,000 causes, p50", f"{median:.1f} ms", f"over HTTP: {over_http:.1f} ms")
        if PEERS.exists():
            show("mem0 adds a second", f"{adds:.0f}")
            show("  thrice, times that", f"{rate / adds:.1f}", "target: 2")
            show("mem0 search, p50", f"{searches:.1f} ms")
            show("  thrice, times faster", f"{searches / median:.1f}", "target: 5")
        if quick:
            return
        store(stack, "p0", take(8000))
        alone = percentile(look_up(stack, "p0", take(500)), 50)
        for number in range(1, 10):
            store(stack, f"p{number}", take(10_000))
        times = [ms for number in range(10) for ms in look_up(stack, f"p{number}", take(100))]
        show("guard at 10,000 causes in one project, p50", f"{alone:.1f} ms")
        show("guard at 100,000 in ten, p50", f"{percentile(times, 50):.1f} ms")
        show("  times slower", f"{percentile(times, 50) / alone:.2f}", "target: under 2")
        show("  p99", f"{percentile(times, 99):.1f} ms", "target: 25")


if __name__ == "__main__":
    run(**vars(arguments(__doc__)))
