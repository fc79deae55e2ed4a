"""What one project's flood over HTTP costs another: `make bench-fairness ARGS="SECONDS"`.

Four connections post as fast as they can and ignore Retry-After. Meanwhile a quiet project sends
one mistake three times, twice a second, and each time waits for its rule.
"""

import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import count

import httpx

from tests.harness import Stack, eventually, missing_command

CONNECTIONS = 4
BATCH = 1000


def flood(url, seconds):
    step = {"kind": "step", "tool": "bash", "input": "ls src", "output": "cart.py\n" * 40}
    body = "\n".join(json.dumps(step | {"episode": f"run-{n % 200}"}) for n in range(BATCH))
    replies, deadline = Counter(), time.monotonic() + seconds
    with httpx.Client(base_url=url, timeout=60) as http:
        while time.monotonic() < deadline:
            replies[http.post("/v1/events?project=noisy", content=body).status_code] += 1
    return replies


def quiet(stack, project, seconds):
    replies, posts, rules = Counter(), [], []
    deadline = time.monotonic() + seconds
    with httpx.Client(base_url=stack.url, timeout=60) as http:
        for n in count():
            name, started = f"{project}-{n}", time.monotonic()
            if started > deadline:
                break
            events = [missing_command(episode) for episode in "abc"]
            status = http.post(f"/v1/events?project={name}", json=events).status_code
            replies[status] += 1
            posts.append(time.monotonic() - started)
            if status == 200:
                eventually(lambda name=name: http.get(f"/v1/rules?project={name}").json(), 120)
                rules.append(time.monotonic() - started)
            time.sleep(0.5)
    return f"replies {dict(replies)}; post {spread(posts)}; rule {spread(rules)}"


def spread(seconds):
    return f"median {statistics.median(seconds) * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"


def main(seconds=30):
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        print("quiet project, alone:", quiet(stack, "alone", 5))
        with ProcessPoolExecutor(CONNECTIONS) as pool:
            floods = [pool.submit(flood, stack.url, seconds) for _ in range(CONNECTIONS)]
            print("quiet project, in a flood:", quiet(stack, "quiet", seconds))
        noisy = sum((future.result() for future in floods), Counter())
        print(f"noisy project: replies {dict(noisy)}; {noisy[200] * BATCH / seconds:,.0f} events/s")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
