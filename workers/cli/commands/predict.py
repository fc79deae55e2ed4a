"""`thrice predict`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import emit, say
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.prediction import Prediction


def predict(parser: ArgumentParser) -> Run:
    parser.add_argument("words", nargs="?", metavar="GOAL", help="what an agent is to achieve")
    parser.add_argument("--goal", help="the same, as `thrice examples` takes it")
    parser.add_argument("--observation", help="what it sees at the start")
    parser.add_argument("--agent", help="learn only from this agent's attempts")

    def run(args: Namespace) -> None:
        if (args.words is None) == (args.goal is None):
            raise WrongUsage("give one goal")
        asked = {"observation": args.observation, "agent": args.agent}
        with session(args) as stack:
            found: Prediction = stack.call("predict", goal=args.goal or args.words or "", **asked)
        if args.json:
            emit(found)
        elif found["why"]:
            say(f"No prediction: {found['why']}.")
        else:
            say(
                f"{found['chance']:.0%} chance of success "
                f"({found['successes']} of the last {found['attempts']} attempts succeeded)."
            )

    return run
