"""From the third event's XADD until its rule can be read in AGENTS.md.

Once on a quiet stack, and once while another process publishes 500 real events a second into the
same project.
"""

import multiprocessing
import random
import string
import time

from tests.benchmarks.load import arguments, batched, fleet, percentile, scratch_stack, show
from tests.harness import eventually, missing_command

RATE = 500


def background(stack, data):
    started = time.perf_counter()
    for number, batch in enumerate(batched(fleet(data, 10**9), 5)):
        time.sleep(max(0, started + number * 5 / RATE - time.perf_counter()))
        stack.send(batch, "bench")


def milliseconds(project, rng, pause):
    tool = "".join(rng.choices(string.ascii_lowercase, k=9))
    project.stack.send([missing_command(f"{tool}-{n}", tool) for n in range(2)], "bench")
    time.sleep(pause * rng.uniform(1, 1.5))
    started = time.perf_counter()
    project.stack.send([missing_command(f"{tool}-2", tool)], "bench")
    eventually(lambda: tool in project.read(), pause=0.002)
    elapsed = (time.perf_counter() - started) * 1000
    # The file keeps its usual size, and the next rule has room.
    [rule] = [rule for rule in project.rules() if tool in rule["text"]]
    project.call("rules.retire", rule=rule["id"])
    return elapsed


def run(data, quick):
    rng = random.Random(0)
    with scratch_stack() as stack:
        project = stack.project("bench", max_rules=500, max_bytes=2**20)
        project.publish(*fleet(data, 2000, seed=1))
        quiet = [milliseconds(project, rng, 0.5) for _ in range(10 if quick else 30)]
        publisher = multiprocessing.get_context("fork").Process(
            target=background, args=(stack, data)
        )
        publisher.start()
        try:
            time.sleep(2)
            busy = [milliseconds(project, rng, 0.1) for _ in range(60 if quick else 300)]
        finally:
            publisher.kill()
    show(
        "third event to rule, quiet stack, median", f"{percentile(quiet, 50):.0f} ms", "target: 250"
    )
    show(
        f"at {RATE} events a second, median", f"{percentile(busy, 50):.0f} ms", f"{len(busy)} rules"
    )
    show(f"at {RATE} events a second, p99", f"{percentile(busy, 99):.0f} ms", "target: 100")


if __name__ == "__main__":
    run(**vars(arguments(__doc__)))
