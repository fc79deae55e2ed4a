"""`thrice wait`."""

from argparse import ArgumentParser, Namespace

from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import emit, remark
from thrice.workers.cli.session import session, unfinished


def wait(parser: ArgumentParser) -> Run:
    parser.add_argument("--timeout", type=float, metavar="S", help="give up after S seconds")

    def run(args: Namespace) -> int:
        if args.timeout is not None and not args.timeout >= 0:
            raise WrongUsage("--timeout must be 0 or more")
        with session(args) as stack:
            state = stack.wait(args.timeout, everything=args.project is None)
            stack.warn_once(state["notices"])
        problems = unfinished(state)
        for problem in problems:
            remark(f"thrice: {problem}")
        if args.json:
            emit({"done": not problems, **state})
        return 1 if problems else 0

    return run
