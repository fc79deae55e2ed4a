"""Four scripted agents work in a scratch repository, with real commands and a real stack.

The repository has a trap: its package lies under `src/`, so the obvious test command cannot import
it. Nothing tells thrice the way out. It learns that from what the first three agents do next.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from thrice.producers import Client, Episode

PROJECT = "shop"
OBVIOUS = "python3 tests/check_cart.py"

FILES = {
    "AGENTS.md": "# Shop\n\nA small cart library. Keep functions pure.\n",
    "src/shop/__init__.py": "",
    "src/shop/cart.py": "def total(prices):\n    return sum(prices)\n",
    "tests/check_cart.py": (
        "from shop.cart import total\n\nassert total([2, 3]) == 5\nprint('1 passed')\n"
    ),
    "bin/test": '#!/bin/sh\nPYTHONPATH=src exec python3 "${1:-tests/check_cart.py}"\n',
}
GOALS = (
    "Add a coupon field to the cart",
    "Round the cart's total to cents",
    "Refuse negative prices in the cart",
    "Add free shipping to the cart",
)


def make_repository(folder: Path) -> None:
    for name, text in FILES.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (folder / "bin/test").chmod(0o755)


class Agent:
    """A scripted agent. It shares no state with the agents before it."""

    def __init__(self, folder: Path, client: Client, say: Callable[[str], None]) -> None:
        self._folder = folder
        self._client = client
        self._say = say
        self.failures = 0

    def work(self, goal: str, ask_first: bool) -> None:
        with self._client.episode(goal) as run:
            self._shell(run, "cat src/shop/cart.py")
            passed = self._shell(run, self._advised_command(run) if ask_first else OBVIOUS)
            if not passed:
                self._shell(run, "ls bin")
                passed = self._shell(run, "bin/test tests/check_cart.py")
            run.outcome(success=passed)
        self._client.flush()

    def _advised_command(self, run: Episode) -> str:
        """The command that a guardrail recommends, or else the obvious one."""
        for guardrail in run.guard(action=OBVIOUS):
            self._say(f"  guardrail: {guardrail['text']}")
            for quoted in reversed(re.findall(r"`([^`]+)`", guardrail["text"])):
                if (self._folder / quoted.split()[0]).is_file():
                    return re.sub(r"<\w+>", "tests/check_cart.py", quoted)
        return OBVIOUS

    def _shell(self, run: Episode, command: str) -> bool:
        path = os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", os.defpath)
        done = subprocess.run(
            command,
            shell=True,
            cwd=self._folder,
            env={"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        run.step("bash", command, output=done.stdout, exit_code=done.returncode)
        self._say(f"  $ {command}")
        if done.returncode or "passed" in done.stdout:
            self._say(f"    {done.stdout.splitlines()[-1]}")
        self.failures += bool(done.returncode)
        return not done.returncode
