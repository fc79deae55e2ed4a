"""Looking up examples among 20,000 trajectories, and promoting rules while they are indexed.

Goals are InterCode-SQL questions, each made distinct by a second half from another question.
Steps are those of 600 recorded episodes, in turn, and half of the trajectories have a plan. No
text is asked twice, so each is embedded. Times are for HTTP, with a new connection for each call.
"""

import argparse
import gzip
import json
import random
import statistics
import time
from itertools import count
from pathlib import Path

from tests.benchmarks.crafting import find
from tests.benchmarks.load import batched, cpu_seconds, percentile, scratch_stack, show
from tests.harness import eventually, missing_command

QUERIES = 300
RECORDED = 600
PROMOTIONS = 15
PROJECT = "fleet"

_commands = (f"tool{number}x" for number in count())


def blend(texts, rng):
    """Endless distinct texts."""
    seen = set()
    while True:
        one, other = (text.split() for text in rng.sample(texts, 2))
        text = " ".join(one[:20][: len(one) // 2 + 1] + other[len(other) // 2 :][-20:])
        if text not in seen:
            seen.add(text)
            yield text


def successes(runs, goals, thoughts, size):
    for number in range(size):
        turns = runs[number % RECORDED]["turn_history"]
        task = {"kind": "task", "goal": next(goals), "plan": next(thoughts) if number % 2 else None}
        call = {"kind": "step", "tool": "action", "error": False}
        columns = (turns[name] for name in ("thoughts", "actions", "observations"))
        steps = [
            call | {"reasoning": thought, "input": action, "output": str(seen)[:1000]}
            for thought, action, seen in zip(*columns, strict=False)
        ]
        for event in (task, *steps, {"kind": "outcome", "success": True}):
            yield event | {"episode": str(number)}


def promotion_times(project):
    """Milliseconds from the third failure to the rule in the file."""
    times = []
    for _ in range(PROMOTIONS):
        command = next(_commands)
        first, second, third = (missing_command(f"{command}-{n}", command) for n in range(3))
        project.stack.send([first, second], project.name)
        time.sleep(0.5)
        started = time.perf_counter()
        project.stack.send([third], project.name)
        eventually(lambda: command in project.read(), 120, 0.002)  # noqa: B023
        times.append((time.perf_counter() - started) * 1000)
    return times


def look_up(stack, name, queries):
    [keeper] = stack.pids("keeper")
    times, before = [], cpu_seconds(keeper)
    for query in queries:
        started = time.perf_counter()
        found = stack.call("examples", project=PROJECT, **query)
        times.append((time.perf_counter() - started) * 1000)
        assert len(found) == 6
    cpu = (cpu_seconds(keeper) - before) * 1000 / len(queries)
    figures = f"{statistics.median(times):.1f} / {percentile(times, 99):.1f}"
    show(f"{name}, p50 / p99 ms", figures, f"keeper CPU {cpu:.1f} ms each")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds the recorded runs")
    parser.add_argument("--size", type=int, default=20_000, help="trajectories")
    args = parser.parse_args()
    runs = list(
        json.loads(gzip.decompress(find(args.data, "runs_*.json.gz").read_bytes())).values()
    )
    rng = random.Random(0)
    goals = blend([run["query"] for run in runs], rng)
    thoughts = blend([text for run in runs for text in run["turn_history"]["thoughts"]], rng)
    with scratch_stack() as stack:
        project = stack.project(PROJECT, max_rules=100, max_bytes=2**15)
        [keeper] = stack.pids("keeper")
        idle = statistics.median(promotion_times(project))
        started, before = time.perf_counter(), cpu_seconds(keeper)
        for batch in batched(successes(runs, goals, thoughts, args.size), 2000):
            stack.send(batch, PROJECT)
        stack.wait(PROJECT, 3600, stages=["count", "archive"])
        busy = statistics.median(promotion_times(project))
        waiting = args.size - project.call("curation")["examples"]
        figures, note = f"{idle:.0f} / {busy:.0f}", f"{waiting} still waited afterwards"
        show("third failure to rule, median ms: idle / while indexing", figures, note)
        stack.wait(PROJECT, 3600)
        rate = args.size / (time.perf_counter() - started)
        cpu = (cpu_seconds(keeper) - before) * 1000 / args.size
        show("trajectories indexed a second", f"{rate:.0f}", f"keeper CPU {cpu:.1f} ms each")

        def queries(*keys):
            return [
                {"goal": next(goals)} | {k: next(thoughts) for k in keys} for _ in range(QUERIES)
            ]

        look_up(stack, "by goal", queries())
        look_up(stack, "by goal and plan", queries("plan"))
        look_up(stack, "a window, before steps are embedded", queries("reasoning")[:50])
        stack.wait(PROJECT, 3600, stages=["steps"])
        look_up(stack, "a window by goal and reasoning", queries("reasoning"))
        look_up(stack, "a window by goal, plan and reasoning", queries("plan", "reasoning"))


if __name__ == "__main__":
    main()
