"""How quick is each page of the dashboard at 100,000 patterns? `ARGS=--patterns=N` changes that.

Events go through the real pipeline as far as the archive. Embedding goes on in the background.
"""

import argparse
import json
import statistics
import tempfile
import time
from urllib.parse import urlencode

from tests.browser import chromium, settled
from tests.harness import Stack, missing_command

RULES = 200
BATCH = 5000
LOADS = 7


def word(number):
    """Digits would be masked as something that varies."""
    return "tool" + "".join("ghijklmnop"[int(digit)] for digit in f"{number:07}")


def fill(project, patterns):
    numbers = [*range(RULES), *range(RULES), *range(patterns)]
    for start in range(0, len(numbers), BATCH):
        events = []
        for run, number in enumerate(numbers[start : start + BATCH], start):
            outcome = {"kind": "outcome", "episode": f"run-{run}", "success": None}
            events += [missing_command(f"run-{run}", word(number)), outcome]
        project.stack.send(events, project.name)
        project.stack.wait(project.name, 600, stages=["count", "archive"])


def load_seconds(page, address):
    """From an empty tab until the view is drawn."""
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(address)
    settled(page)
    return time.perf_counter() - start


def main(patterns):
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack, chromium() as browser:
        project = stack.project("large")
        fill(project, patterns)
        print(project.call("totals"))
        views = {
            "overview": {},
            "rules": {"view": "rules"},
            "one rule": {"view": "rule", "id": project.rules()[0]["id"]},
            "review": {"view": "review"},
            "patterns": {"view": "patterns"},
            "patterns, near the end": {"view": "patterns", "after": json.dumps([1, "ff"])},
            "patterns, by text": {"view": "patterns", "words": word(patterns - 1)},
            "failures": {"view": "failures"},
            "episodes": {"view": "episodes"},
            "episodes, by text": {"view": "episodes", "words": word(1)},
            "one episode": {"view": "episode", "id": "run-7"},
            "guardrails": {"view": "lookup", "text": f"{word(1)} tests"},
            "health": {"view": "health"},
        }
        page = browser.new_page()
        for name, parts in views.items():
            address = f"{stack.url}/#{urlencode({'project': project.name} | parts)}"
            seconds = [load_seconds(page, address) for _ in range(LOADS)]
            print(
                f"{name:<24} median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--patterns", type=int, default=100_000)
    main(parser.parse_known_args()[0].patterns)
