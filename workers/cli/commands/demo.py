"""`thrice demo`. It has a stack and a repository of its own, and leaves nothing behind."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING

from thrice.producers import Client
from thrice.workers.cli.demo import GOALS, PROJECT, Agent, make_repository
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.results import PatternView, RuleView


def demo(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> int:
        for name in [name for name in os.environ if name.startswith(("THRICE_", "AFL_"))]:
            if name != "THRICE_MODEL":
                del os.environ[name]
        with tempfile.TemporaryDirectory(prefix="thrice-demo-") as scratch:
            os.environ.update(THRICE_HOME=f"{scratch}/data", THRICE_PORT="0")
            folder = Path(scratch, PROJECT).resolve()
            make_repository(folder)
            (folder / ".git").mkdir()  # so that no repository above it is taken for its own
            remark("Starting Redis and the workers. The first run downloads Redis and a model.")
            with chdir(folder):
                return _run_agents(folder, args.json)

    return run


def _run_agents(folder: Path, as_json: bool) -> int:
    tell = remark if as_json else say
    failures = []
    with session(Namespace(project=PROJECT)) as stack, Client(PROJECT, timeout=10) as client:
        stack.attach()
        for number, goal in enumerate(GOALS, 1):
            last = number == len(GOALS)
            if last:
                tell("\nAGENTS.md now reads:\n")
                for line in (folder / "AGENTS.md").read_text().splitlines():
                    tell(f"  {line}")
            tell(f"\nAgent {number}: {goal}")
            agent = Agent(folder, client, tell)
            agent.work(goal, ask_first=last)
            failures.append(agent.failures)
            stack.wait_and_report()
            patterns: list[PatternView] = stack.pages("patterns") if agent.failures else []
            for pattern in patterns:
                tell(f"  thrice: {pattern['count']} of 3: {pattern['title']}")
        rules: list[RuleView] = stack.call("rules")
    if as_json:
        emit({"failures": failures, "rules": rules})
    if failures[-1]:
        remark("thrice: the fourth agent was not spared the mistake")
        return 1
    tell("\nThree agents made the mistake. The fourth asked first, and did not.")
    return 0
