"""How quickly commands start, and what the embedded stack costs while idle. Linux only."""

import re
import statistics
import tempfile
import time
from pathlib import Path

import orjson

from tests.benchmarks.load import arguments, cpu_seconds, episodes, fleet, scratch_stack, show
from tests.harness import Stack


def seconds(action, times):
    def once():
        started = time.perf_counter()
        action()
        return time.perf_counter() - started

    return f"{statistics.median(once() for _ in range(times)):.2f} s"


def resident_megabytes(pid):
    """Pages that processes share are counted for each, which overstates the total."""
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def learn_from_cold(run):
    with tempfile.TemporaryDirectory() as root:
        Path(root, "run.jsonl").write_bytes(b"\n".join(map(orjson.dumps, run)))
        assert Stack(root).json("learn", "run.jsonl", cwd=root)["events"] == len(run)


def run(data, quick):
    with scratch_stack() as stack:
        project = stack.project("bench")
        project.publish(*fleet(data, 5000))
        show("thrice --help", seconds(lambda: stack.run("--help"), 11), "target: 0.2")
        tasks = iter(range(11))
        guard = seconds(lambda: project.run("guard", f"Run the tests of module {next(tasks)}"), 11)
        show("thrice guard, stack up", guard, "target: 0.3")

        pids = [process["pid"] for process in stack.call("status")["processes"]]
        pids.append(int((stack.data / "run/stack.lock").read_text().split()[0]))
        time.sleep(5)
        span = 10 if quick else 60
        before = sum(map(cpu_seconds, pids))
        time.sleep(span)
        share = (sum(map(cpu_seconds, pids)) - before) / span
        show("idle stack, share of a core", f"{share:.2%}", "target: 1%")
        show("idle stack, resident", f"{sum(map(resident_megabytes, pids)):.0f} MB", "target: 500")

    failing = [run for run in episodes(data) if any(event.get("exit_code") for event in run)]
    middling = sorted(failing, key=len)[len(failing) // 2]
    cold = seconds(lambda: learn_from_cold(middling), 5)
    show(f"thrice learn from cold, {len(middling)} events", cold, "target: 4")


if __name__ == "__main__":
    run(**vars(arguments(__doc__)))
