"""`thrice rules`."""

from argparse import ArgumentParser, Namespace

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, table
from thrice.workers.cli.session import session


def rules(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        with session(args) as stack:
            found = stack.call("rules")
        if args.json:
            return emit(found)
        columns = ("id", "count", "status", "in_file", "text")
        return table(found, columns, f"Project {stack.project} has no rules yet.")

    return run
