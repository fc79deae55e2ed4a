"""Redis's memory over millions of events, with endless episodes and errors that never repeat.

No episode has an outcome. One step in fifty fails: half of those with a cause never seen before,
half with one of twenty that recur.
"""

import argparse
import random
import string
from itertools import count

from tests.benchmarks.load import batched, scratch_stack, show
from tests.harness import missing_command

STEPS = 20
PART = 50_000
POINTS = 20


def events(rng):
    def name():
        return "".join(rng.choices(string.ascii_lowercase, k=10))

    recurring = [name() for _ in range(20)]
    for episode in count():
        yield {"kind": "task", "episode": f"run-{episode}", "goal": f"Mend the {name()} module"}
        for _ in range(STEPS - 1):
            chance = rng.random()
            if chance < 0.02:
                tool = name() if chance < 0.01 else rng.choice(recurring)
                yield missing_command(f"run-{episode}", tool)
            else:
                look = {"kind": "step", "tool": "bash", "input": "cat a.py", "output": "x = 1"}
                yield look | {"episode": f"run-{episode}", "exit_code": 0}


def run(total):
    sizes = {}
    with scratch_stack() as stack:
        for number, part in enumerate(batched(events(random.Random(0)), PART), 1):
            for batch in batched(part, 1000):
                stack.send(batch, "bench")
            stack.wait("bench", 900, stages=["count", "archive"])
            failures = int(stack.redis.hget("thrice:counters", "records"))
            sizes[number * PART] = stack.redis.info("memory")["used_memory"], failures
            if number * PART % (total // POINTS) < PART:
                size = sizes[number * PART][0] / 2**20
                show(f"{number * PART:,} events", f"{size:.1f} MB", f"{failures:,} failures")
            if number * PART >= total:
                break
        archive = sum(path.stat().st_size for path in stack.data.glob("archive.db*"))
    # The windows of ids and episodes fill and empty in turn, so peaks are compared with peaks.
    early = max(size for at, size in sizes.items() if 0.3 * total < at <= 0.5 * total)
    late = max(size for at, size in sizes.items() if at > 0.8 * total)
    growth = (late[0] - early[0]) / (late[1] - early[1])
    show("growth of the peak, for each failure", f"{growth:.0f} bytes")
    show("archive", f"{archive / 2**20:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=5_000_000)
    run(parser.parse_args().events)
