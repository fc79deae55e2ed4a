"""`thrice records` and `thrice projects`."""

from argparse import ArgumentParser, Namespace

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, table
from thrice.workers.cli.session import session


def records(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        with session(args) as stack:
            found = stack.pages("records")
        if args.json:
            return emit(found)
        rows = [item | {"time": item["time"][:16].replace("T", " ")} for item in found]
        columns = ("time", "type", "pattern", "title")
        return table(rows, columns, f"Project {stack.project} has no records yet.")

    return run


def projects(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        with session(args) as stack:
            found = stack.call("projects")
        if args.json:
            return emit(found)
        return table(found, ("project", "rules", "min_count", "folders"), "There are no projects.")

    return run
