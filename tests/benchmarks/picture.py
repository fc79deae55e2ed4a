"""Take the manual's picture of the dashboard: `make bench-picture`.

A made-up shop's history goes through the real pipeline. Once a trap has a rule, the scripted agents
fall into it at another rate.
"""

import random
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.browser import chromium, settled
from tests.harness import Stack
from tests.pipeline.learner import sh

PICTURE = Path(__file__).parents[2] / "docs" / "dashboard.png"
GOALS = ("Add coupons to the cart", "Fix the VAT on refunds", "Speed up the product search")
REQUESTS = ("add a changeset for this", "please add a changeset", "also add a changeset")
ROUNDS, RUNS = 8, 30


class Trap(NamedTuple):
    command: str
    error: str
    fix: str
    before: float
    after: float
    code: int = 1


TRAPS = (
    Trap(
        "pytest tests/cart",
        "bash: pytest: command not found",
        "uv run pytest tests/cart",
        0.35,
        0,
        127,
    ),
    Trap("npm install", "bash: npm: command not found", "pnpm install", 0.3, 0.02, 127),
    Trap(
        "./deploy.sh --check",
        "bash: ./deploy.sh: Permission denied",
        "bash deploy.sh --check",
        0.15,
        0.17,
        126,
    ),
    Trap("gh pr diff 12 --stat", "unknown flag: --stat", "gh pr diff 12 --name-only", 0.25, 0.01),
    Trap(
        "python manage.py migrate",
        "bash: python: command not found",
        "python3 manage.py migrate",
        0.2,
        0,
        127,
    ),
)
RARE = {
    "python3 export.py": "ModuleNotFoundError: No module named 'openpyxl'",
    "make docs": "make: *** No rule to make target 'docs'.  Stop.",
}


def run(name, traps, dice):
    events = [{"kind": "task", "goal": dice.choice(GOALS)}]
    for trap in traps:
        events += [sh(trap.command, trap.error) | {"exit_code": trap.code}, sh(trap.fix, "done")]
    events.append({"kind": "outcome", "success": True})
    return [event | {"episode": name} for event in events]


def live_through(project):
    dice = random.Random(3)
    for round in range(ROUNDS):
        events = []
        for number in range(round * RUNS, (round + 1) * RUNS):
            met = [each for each in TRAPS if dice.random() < (each.after if round else each.before)]
            events += run(f"run-{number + 1}", met, dice)
        project.publish(*events)
        for trap in TRAPS:
            for _ in range(dice.randrange(8)):
                project.call("guard", action=trap.command)
    for number, text in enumerate(REQUESTS):
        project.publish(
            {"kind": "message", "role": "user", "text": text, "episode": f"chat-{number}"}
        )
    for number, (command, error) in enumerate([*RARE.items()] * 2, ROUNDS * RUNS + 1):
        project.publish(sh(command, error, episode=f"run-{number}") | {"exit_code": 2})


def main():
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack, chromium() as browser:
        live_through(stack.project("shop"))
        page = browser.new_page(viewport={"width": 1280, "height": 840}, device_scale_factor=1.5)
        page.goto(f"{stack.url}/#project=shop")
        settled(page).locator("#views .badge").first.wait_for()
        page.screenshot(path=PICTURE, full_page=True)


if __name__ == "__main__":
    main()
