"""`thrice patterns`."""

from argparse import ArgumentParser, Namespace

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, table
from thrice.workers.cli.session import session


def patterns(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        with session(args) as stack:
            found = stack.pages("patterns")
        if args.json:
            return emit(found)
        columns = ("id", "count", "type", "reason", "title")
        return table(found, columns, f"Project {stack.project} has no patterns yet.")

    return run
