"""Real events, as many as are wanted, and the helpers that the speed benchmarks share."""

import argparse
import random
import statistics
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from itertools import count, islice
from pathlib import Path

from tests.harness import Stack
from thrice.producers.readers import Refusal, UnknownFormat, read

AGENTS = 200


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder of agents' runs; all that load are used")
    parser.add_argument("--quick", action="store_true", help="smaller sizes, for tuning")
    return parser.parse_args()


@cache
def episodes(data):
    """Every episode in the folder that has a tool call."""
    found = defaultdict(list)
    for path in sorted(path for path in data.rglob("*") if path.is_file()):
        try:
            for event in read(path):
                if not isinstance(event, Refusal) and "episode" in event:
                    found[path, event["episode"]].append(event)
        except UnknownFormat:
            continue
    runs = [run for run in found.values() if any(event["kind"] == "step" for event in run)]
    if not runs:
        raise SystemExit(f"{data} holds no runs that thrice can read")
    return runs


def fleet(data, events, seed=0):
    """Events of 200 agents at once, each replaying real runs under new ids and with no times."""
    rng, runs, numbers = random.Random(seed), episodes(data), count()

    def agent():
        while True:
            episode = f"{seed}-{next(numbers)}"
            for step, event in enumerate(rng.choice(runs)):
                kept = {k: v for k, v in event.items() if k not in ("project", "time", "alias")}
                yield kept | {"episode": episode, "id": f"{episode}-{step}"}

    agents = [agent() for _ in range(AGENTS)]
    return islice((next(rng.choice(agents)) for _ in count()), events)


def batched(items, size):
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch


@contextmanager
def scratch_stack(workers=1, **variables):
    with tempfile.TemporaryDirectory() as root, Stack(root, workers, **variables) as stack:
        yield stack


def cpu_seconds(pid):
    """Processor time of all the process's live threads, to the nanosecond. Linux only."""
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def percentile(values, rank):
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1]


def show(measure, value, note=""):
    print(f"{measure:<64}{value:>16}  {note}", flush=True)
