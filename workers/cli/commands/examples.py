"""`thrice examples`."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.producers.agent.prompt import render_example
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.examples import ExampleView


def examples(parser: ArgumentParser) -> Run:
    parser.add_argument("--goal", required=True, help="what the agent is to achieve")
    parser.add_argument("--plan", help="how it means to")
    state = parser.add_mutually_exclusive_group()
    state.add_argument("--observation", help="show the steps around the closest observation")
    state.add_argument("--reasoning", help="show the steps around the closest reasoning")
    parser.add_argument("-k", type=int, metavar="N", help="how many examples (default: 6)")
    parser.add_argument(
        "--episode",
        default=os.environ.get("THRICE_EPISODE"),
        help="who asks; its outcome then counts towards the examples' quality",
    )

    def run(args: Namespace) -> None:
        if args.k is not None and args.k < 0:
            raise WrongUsage("-k must be 0 or more")
        names = ("goal", "plan", "observation", "reasoning", "k", "episode")
        given = {name: getattr(args, name) for name in names}
        with session(args) as stack:
            found: list[ExampleView] = stack.call("examples", **given)
        if args.json:
            emit(found)
            return
        for item in found:
            facts = f"score {item['score']:.2f}, quality {item['quality']:.2f}"
            say(f"# {item['episode']} ({facts})")
            say(render_example(item) + "\n")
        if not found:
            remark("There are no examples. A task becomes one when it succeeds.")

    return run
