"""Memory and time at the limits of what may be sent."""

import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.benchmarks.load import batched, cpu_seconds, scratch_stack, show
from tests.harness import paused
from tests.pipeline.learner import sh
from tests.workers.maintenance.work import runs


def peak(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def large_events(stack):
    [worker], [keeper] = stack.pids("worker"), stack.pids("keeper")
    with paused(worker):
        for n in range(24):
            parts = {f"part{m}": os.urandom(7000).hex() for m in range(520)}
            stack.send([{"kind": "step", "tool": "put", "input": parts, "episode": f"e{n}"}], "big")
    stack.wait(seconds=600)
    assert stack.call("totals", project="big")["episodes"] == 24
    show("24 events of 7 MiB: the worker's peak", f"{peak(worker)} MB", "target: 400")
    show("  the keeper's", f"{peak(keeper)} MB")


def tiny_events(stack):
    [worker], [service] = stack.pids("worker"), stack.pids("service")
    body = json.dumps([{"kind": "task", "goal": "x"}] * 100_000)

    def post(n):
        return httpx.post(f"{stack.url}/v1/events?project=p{n}", content=body, timeout=120)

    with paused(worker), ThreadPoolExecutor(4) as senders:
        codes = sorted(reply.status_code for reply in senders.map(post, range(4)))
        backlog = stack.call("status")["backlog"]
        stack.redis.delete(*stack.redis.keys("thrice:events:*"))
    show("four bodies of 100,000 events: the service's peak", f"{peak(service)} MB", "target: 400")
    show("  the backlog", f"{backlog:,}", f"limit: 200,000; replies: {codes}")


def long_episode(stack, events):
    """Sent in parts that each pass every stage, as from an agent that runs for weeks."""
    [keeper], project = stack.pids("keeper"), f"long-{events}"
    ends = {"kind": "task", "goal": "Mend it"}, {"kind": "outcome", "success": False}
    task = [ends[0], *[sh("cat a.py", "x = 1")] * 20, ends[1]]
    started = cpu_seconds(keeper)
    for batch in batched(task * (events // len(task)), 1100):
        stack.send((event | {"episode": "one"} for event in batch), project)
        stack.wait(project)
    assert stack.call("curation", project=project)["attempts"] == events // len(task)
    return (cpu_seconds(keeper) - started) / events * 1e6


def forgetting(stack, episode):
    started = time.perf_counter()
    stack.call("forget.episode", project="shop", episode=episode)
    stack.wait(seconds=600)
    return time.perf_counter() - started


def main():
    with scratch_stack() as stack:
        stack.send(runs("a", "b", "c", "d"), "shop")
        stack.wait()
        alone = forgetting(stack, "a")
        for n in range(20):
            causes = (f"The {os.urandom(4).hex()} service refused job {m}" for m in range(100))
            stack.send(({"kind": "failure", "type": "ERROR", "cause": c} for c in causes), f"o{n}")
            stack.send((event for m in range(50) for event in runs(f"r{m}")), f"o{n}")
        stack.wait(seconds=600)
        beside = f"{alone:.1f} s, {forgetting(stack, 'b'):.1f} s"
        show("forget an episode: alone, beside 20 projects", beside)
        short, long = (long_episode(stack, events) for events in (11_000, 88_000))
        show(
            "the keeper's time an event, in episodes of 11,000, 88,000",
            f"{short:.0f}, {long:.0f} µs",
        )
    with scratch_stack() as stack:
        large_events(stack)
        tiny_events(stack)


if __name__ == "__main__":
    main()
