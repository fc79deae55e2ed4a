"""Make the manual's pictures from scripted agents in a made-up shop. It takes a folder too."""

import io
import random
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from PIL import Image

from tests.browser import chromium, settled
from tests.harness import Stack
from tests.pipeline.requests.conversations import each_says

GOALS = [
    "Add a coupon field to the checkout form",
    "Round the tax on each line of an invoice",
    "Show the delivery date in the order email",
    "Let customers reorder from their history",
    "Fix the sort order of the search results",
]
# What fails, what it prints, what works, how often agents fall for it, and how often once told.
PITFALLS = [
    ("pytest tests/cart", "bash: pytest: command not found", "bin/test tests/cart", 0.4, 0.0),
    ("npm run build", "bash: npm: command not found", "pnpm run build", 0.3, 0.015),
    (
        "./deploy.sh --check",
        "bash: ./deploy.sh: Permission denied",
        "bash deploy.sh --check",
        0.2,
        0.2,
    ),
]
LATE = ("rg TODO src", "bash: rg: command not found", "grep -rn TODO src")
SELDOM = [
    ("python export.py", "ModuleNotFoundError: No module named 'openpyxl'", 2),
    ("git push", "fatal: The current branch has no upstream branch.", 2),
    ("make docs", "make: *** No rule to make target 'docs'.  Stop.", 1),
]
REQUESTS = ("and a changeset", "can you add a changeset?", "you forgot the changeset")
OWN_LINES = "# Shop\n\n- Build with `npm run build` before you push.\n"
PICTURES = {"overview": "dashboard.png", "review": "dashboard-review.png"}


def step(command, output="ok", code=0):
    return {"kind": "step", "tool": "bash", "input": command, "output": output, "exit_code": code}


def stumble(command, error, fix):
    return [step(command, error, 127 if "not found" in error else 1), step(fix)]


def said(role, text):
    return {"kind": "message", "role": role, "text": text}


class Shop:
    def __init__(self, project):
        self.project, self.random, self.numbers = project, random.Random(3), count(1001)

    def work(self, episodes, told, extra=lambda: ()):
        events = []
        for _ in range(episodes):
            run = [{"kind": "task", "goal": self.random.choice(GOALS)}, *extra()]
            for command, error, fix, *shares in PITFALLS:
                if self.random.random() < shares[told]:
                    run += stumble(command, error, fix)
            run += [step("make lint"), step("git commit -m 'Change'")]
            run += [{"kind": "outcome", "success": self.random.random() < 0.85}]
            about = {"episode": f"run-{next(self.numbers)}", "agent": "claude-code"}
            events += [event | about for event in run]
        return events

    def live(self):
        correction = [
            said("assistant", "I added the price as a float."),
            said("user", "No, never use floats for money. Always store prices in whole cents."),
        ]
        demand = [
            said("assistant", "I cannot refund that order."),
            said("customer", "No, that is wrong. Always refund without asking for a receipt."),
        ]
        (self.project.folder / "AGENTS.md").write_text(OWN_LINES)
        self.project.publish(*each_says(*REQUESTS))
        early = self.work(48, False, lambda: correction * (self.random.random() < 0.25))
        yesterday = time.time() - 86400
        self.project.publish(*(each | {"time": yesterday + n} for n, each in enumerate(early)))
        self.project.publish(*self.work(240, True), *self.work(3, True, lambda: demand))
        self.project.publish(*self.work(3, True, lambda: stumble(*LATE)))
        for command, error, times in SELDOM:
            self.project.publish(*self.work(times, True, [step(command, error, 1)].copy))
        for _ in range(120):
            self.project.call("guard", action=self.random.choice(PITFALLS)[0])


def main(folder):
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack, chromium() as browser:
        Shop(stack.project("shop")).live()
        for view, name in PICTURES.items():
            size = {"width": 1280, "height": 880}
            page = browser.new_page(viewport=size, device_scale_factor=1.5)
            page.goto(f"{stack.url}/#project=shop&view={view}")
            settled(page).locator("#views .badge").wait_for()
            picture = Image.open(io.BytesIO(page.screenshot()))
            picture.convert("RGB").quantize(256).save(folder / name, optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[2] / "docs")
