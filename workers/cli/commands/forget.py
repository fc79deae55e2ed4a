"""`thrice forget --episode E | --text STRING | --everything`."""

import getpass
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.pipeline.safety.scrub import Scrubber
from thrice.producers.events.decoding import decode
from thrice.workers.cli.commands.maintenance import finish
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import progress, remark
from thrice.workers.cli.session import session
from thrice.workers.maintenance.reserved_words import reserved_words

if TYPE_CHECKING:
    from thrice.workers.operations.forget import Forgotten


def forget(parser: ArgumentParser) -> Run:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--episode", metavar="E", help="one episode of the project")
    what.add_argument(
        "--text",
        nargs="?",
        const="-",
        metavar="STRING",
        help="a leaked string, in every project; with none it is read from standard input",
    )
    what.add_argument("--everything", action="store_true", help="the project that --project names")

    def run(args: Namespace) -> int:
        operation, given = _operation_for(args)
        with session(args) as stack, progress("Forgetting"):
            stack.wait(60, everything=True, stages=["count"])  # so that none of it is in transit
            done: Forgotten = stack.call(operation, **given)
            stack.project = "default"  # waiting on the erased project would store its name again
            for place in done["left"]:
                remark(f"thrice: {place}")
            if done["left"]:
                summary = "It is gone from everywhere else."
            elif done["rows"]:
                summary = "Forgotten. Backups, git history and other checkouts keep their copies."
            else:
                summary = "No trace of it was found in the archive; check the spelling and project."
            return finish(stack, args, done, summary) or bool(done["left"])

    return run


def _operation_for(args: Namespace) -> tuple[str, dict[str, str]]:
    if args.episode is not None:
        return "forget.episode", {"episode": args.episode}
    if args.everything:
        if not args.project:
            raise WrongUsage("--everything needs the project spelled out, with --project")
        return "forget.project", {}
    leaked = args.text
    if leaked == "-" and sys.stdin.isatty():
        leaked = getpass.getpass("String to forget: ")
    elif leaked == "-":
        leaked = decode(sys.stdin.buffer.read(), "surrogateescape")
    leaked = leaked.removeprefix("\ufeff")  # `--text "$(cat FILE)"` keeps a byte-order mark
    # Validate here, so that a refused string never reaches Redis.
    Scrubber(leaked, reserved_words())
    return "forget.text", {"leaked": leaked}
