"""`thrice run`."""

import logging
from argparse import REMAINDER, ArgumentParser, Namespace

from thrice.producers import shell_runner
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import remark


def run(parser: ArgumentParser) -> Run:
    parser.add_argument("--episode", help="default: THRICE_EPISODE")
    parser.add_argument("--guard", action="store_true", help="after a failure, print the known fix")
    parser.add_argument("words", nargs=REMAINDER, metavar="-- CMD ...")

    def run_command(args: Namespace) -> int:
        if not (words := args.words[args.words[:1] == ["--"] :]):
            raise WrongUsage("name a command, as in: thrice run -- pytest tests")
        ran = shell_runner.run(words)
        try:
            _report(ran, args)
        except (ValueError, OSError) as error:  # the exit code stays the command's
            remark(f"thrice: {error}")
        return ran.exit_code

    return run_command


def _report(ran: shell_runner.Ran, args: Namespace) -> None:
    from thrice.producers import Client

    logging.getLogger("thrice").setLevel(logging.ERROR)  # do not warn that the step was spooled
    step = {"kind": "step", "tool": "bash", "input": ran.command, "episode": args.episode}
    with Client(args.project, timeout=1) as client:
        client.publish(step | {"output": ran.output, "exit_code": ran.exit_code})
        if args.guard and ran.exit_code:
            for item in client.guard(action=ran.command, error=ran.output, episode=args.episode):
                remark(f"[thrice] {item['text']}")
