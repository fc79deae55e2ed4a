"""Install a wheel with none of the test extras, and use it outside the checkout.

The extras hold some libraries back, so only this gets the versions that a user gets.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness import Stack, missing_command

ROOT = Path(__file__).parents[1]
SOURCES = ("pyproject.toml", "README.md", "LICENSE", "producers", "pipeline", "workers")


def install(root):
    """The new environment. The wheel is built from a copy, since a build leaves files behind."""
    source, environment = root / "source", root / "environment"
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/python", "-m", "pip", "install", "-q", source], check=True)
    shutil.rmtree(source)
    return environment


def use(stack):
    folder, log = stack.root / "shop", stack.root / "events.jsonl"
    subprocess.run(["git", "init", "-q", folder], check=True, env=stack.env)
    events = [missing_command(episode) for episode in "abc"]
    for number in range(60):
        goal, episode = ("Refund an order", "Migrate the database")[number % 2], f"task-{number}"
        events.append({"kind": "task", "episode": episode, "goal": goal})
        events.append({"kind": "step", "episode": episode, "tool": "work", "output": "done"})
        events.append({"kind": "outcome", "episode": episode, "success": number % 2 == 0})
    log.write_text("".join(f"{json.dumps(event)}\n" for event in events))

    learned = stack.run("learn", log, cwd=folder)
    assert "stuck" not in learned.stderr, learned.stderr
    assert "pytest" in (folder / "AGENTS.md").read_text()
    [example] = stack.json("examples", "--goal", "Give a customer a refund", "-k", 1, cwd=folder)
    assert example["goal"] == "Refund an order"
    easy, hard = (
        stack.json("predict", goal, cwd=folder)["chance"]
        for goal in ("Refund an order", "Migrate the database")
    )
    assert easy > hard
    stack.run("status")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        environment = install(Path(scratch))
        with Stack(Path(scratch, "user"), program=environment / "bin/thrice") as stack:
            use(stack)
        megabytes = subprocess.check_output(["du", "-sm", environment], text=True).split()[0]
    print(f"The installed thrice learns, finds examples and predicts. It takes {megabytes} MB.")


if __name__ == "__main__":
    main()
