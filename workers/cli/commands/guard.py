"""`thrice guard`."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.guard import AdviceView


def guard(parser: ArgumentParser) -> Run:
    parser.add_argument("task", nargs="?", help="what the agent is about to work on")
    parser.add_argument("--action", metavar="CMD", help="a command that is about to run")
    parser.add_argument("--error", metavar="TEXT", help="an error that was just seen")
    parser.add_argument("--episode", default=os.environ.get("THRICE_EPISODE"), help="who asks")

    def run(args: Namespace) -> None:
        if args.task is args.action is args.error is None:
            raise WrongUsage("give a task, --action or --error")
        with session(args) as stack:
            found: list[AdviceView] = stack.call(
                "guard", task=args.task, action=args.action, error=args.error, episode=args.episode
            )
        if args.json:
            emit(found)
            return
        for item in found:
            say(f"- {item['text']}{'' if item['rule'] else ' (not yet a rule)'}")
        if not found:
            remark("Nothing applies.")

    return run
