"""`thrice seed` and `thrice outcome`: two ways to add an example from outside a run."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from typing import TYPE_CHECKING

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.events import clean
from thrice.producers.readers.refusal import Refusal
from thrice.producers.readers.seeds import read_seeds
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.curation import EpisodeOutcome

_WORDS = {True: "a success", False: "a failure"}


def seed(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        help="JSON or JSON Lines of {goal, plan, steps: [{observation, reasoning, action}]}; "
        "default: standard input",
    )

    def run(args: Namespace) -> int:
        source = nullcontext(sys.stdin.buffer) if args.file == "-" else open(args.file, "rb")  # noqa: SIM115
        accepted = refused = 0
        with source as stream, session(args) as stack:
            for item in read_seeds(stream):
                if isinstance(item, Refusal):
                    remark(f"line {item.line}: {item.reason}")
                    refused += 1
                else:
                    stack.send(item)
                    accepted += 1
            settled = stack.wait_and_report()
        if args.json:
            emit({"accepted": accepted, "refused": refused})
        else:
            say(f"{accepted} accepted, {refused} refused.")
        return 0 if settled and not refused else 1

    return run


def outcome(parser: ArgumentParser) -> Run:
    parser.add_argument("episode", help="an episode that has no outcome yet, or an unknown one")
    verdict = parser.add_mutually_exclusive_group(required=True)
    verdict.add_argument("--success", action="store_true", help="it worked: make it an example")
    verdict.add_argument("--failure", action="store_true", help="it did not")

    def run(args: Namespace) -> int:
        event = clean({"kind": "outcome", "episode": args.episode, "success": args.success})
        with session(args) as stack:
            stack.wait_and_report(stages=["archive"])
            found: EpisodeOutcome = stack.call("verdict", episode=args.episode)
            if not found["known"]:
                raise InvalidRequest(f"project {stack.project} has no episode {args.episode!r}")
            if found["success"] is None:
                stack.send([event])
                stack.wait_and_report()
                found = stack.call("verdict", episode=args.episode)
        is_recorded = found["success"] is args.success
        if args.json:
            emit(
                {"episode": args.episode, "success": found["success"], "example": found["example"]}
            )
        if found["success"] is None:
            remark("thrice: the outcome was published, and has yet to take effect")
        elif not is_recorded:
            remark(
                f"thrice: {args.episode} was {_WORDS[not args.success]} already, and that stands"
            )
        elif not args.json:
            kind = "an example" if found["example"] else "no example"
            say(f"{args.episode} is {_WORDS[args.success]}, and {kind}.")
        return 0 if is_recorded else 1

    return run
