"""Seeded chaos: publish events, inject faults one by one, then check every count and file."""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from tests.chaos.faults import FAULTS, ROLES
from tests.chaos.traffic import PROJECTS, Traffic
from tests.harness import Stack, eventually
from tests.qdrant_http import QdrantHttp
from thrice.pipeline.model.errors import Unavailable

SECONDS_FOR_EACH = 3


def run(folder, seed, events, faults, say=lambda line: None):
    """Return how long work took to resume after each of the named faults."""
    rng, resumed = random.Random(seed), []
    with QdrantHttp() if any("qdrant" in name for name in faults) else nullcontext() as qdrant:
        variables = {"THRICE_QDRANT_URL": qdrant.url} if qdrant else {}
        with Stack(folder, workers=2, **variables) as stack, ThreadPoolExecutor(1) as publisher:
            limits = {"max_rules": 1000, "max_bytes": 10**6}
            projects = [stack.project(name, **limits) for name in PROJECTS]
            traffic = Traffic(stack, seed)
            for name in faults:
                publishing = publisher.submit(
                    traffic.publish, events // len(faults), SECONDS_FOR_EACH
                )
                time.sleep(rng.uniform(0.2, SECONDS_FOR_EACH / 2))
                FAULTS[name](stack, qdrant, rng)
                over = time.monotonic()
                eventually(lambda: has_caught_up(stack, ["count", "archive", "write"]), 120, 0.05)
                resumed.append(time.monotonic() - over)
                say(f"{name:<26}caught up after {resumed[-1]:.1f} s")
                publishing.result()
                eventually(lambda: is_whole(stack), 60, 0.05)
            eventually(lambda: has_caught_up(stack, None), 600, 0.05)
            check(stack, projects, traffic)
            say(f"{traffic.events.total():,} events: every count, record and rule is exact")
    return resumed


def has_caught_up(stack, stages):
    """Whether all that is published by now has been through the stages."""
    try:
        state = stack.call("wait", everything=True, stages=stages)
    except (OSError, Unavailable):
        return False
    return not (state["stage"] or state["stuck"])


def is_whole(stack):
    try:
        roles = Counter(process["role"] for process in stack.call("status")["processes"])
    except (OSError, Unavailable):
        return False
    return roles == Counter((*ROLES, "worker"))


def check(stack, projects, traffic):
    assert int(stack.redis.hget("thrice:counters", "events")) == traffic.events.total()
    # Poison has no id, so one that was sent again after a lost reply is there twice.
    assert stack.call("status")["dead_letters"] >= traffic.poison
    for project in projects:
        wanted = {
            tool: seen for (name, tool), seen in traffic.failures.items() if name == project.name
        }
        runs = {tool: len({event["episode"] for event in seen}) for tool, seen in wanted.items()}

        found = {
            p["cause"].split(": ")[1]: (p["count"], p["occurrences"]) for p in project.patterns()
        }
        assert found == {tool: (runs[tool], len(seen)) for tool, seen in wanted.items()}
        records = project.records()
        events = sorted(event["id"] for seen in wanted.values() for event in seen)
        assert sorted(record["event"] for record in records) == events

        journal = "".join(path.read_text() for path in project.folder.glob("memory/failures/*.md"))
        written = Counter(re.findall(r"\b[0-9a-f]{16}\b", journal))
        assert {written[record["id"]] for record in records} == {1}
        assert journal.count("\n## ") == len(records)
        summary = json.loads(project.read(".learnings/summary.json"))
        assert summary["total_failures"] == len(records)

        rules, lines = project.rules(), project.read().splitlines()
        assert len(rules) == sum(count >= 3 for count in runs.values())
        for tool, count in runs.items():
            assert sum(tool in line for line in lines) == (count >= 3)
        for rule in rules:
            tool = re.search(r"[a-z]{10}", rule["text"])[0]
            assert project.call("guard", action=f"{tool} tests")[0]["rule"] == rule["id"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--edge", action="store_true", help="use Qdrant Edge, which cannot be away")
    parser.add_argument("--keep", metavar="FOLDER", help="work in this folder, and leave it")
    args = parser.parse_args()
    kinds = [name for name in FAULTS if not (args.edge and "qdrant" in name)]
    faults = (kinds * args.faults)[: args.faults]
    random.Random(args.seed).shuffle(faults)
    with nullcontext(args.keep) if args.keep else tempfile.TemporaryDirectory() as folder:
        resumed = run(folder, args.seed, args.events, faults, lambda line: print(line, flush=True))
    print(f"slowest return to work: {max(resumed):.1f} s (target: 10)")
    raise SystemExit(max(resumed) > 10)


if __name__ == "__main__":
    main()
