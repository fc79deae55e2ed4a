"""`thrice records` and `thrice projects`."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from thrice.pipeline.model.errors import Unavailable
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, table
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.projects import FolderView, ProjectView
    from thrice.workers.operations.results import RecordView


def records(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        with session(args) as stack:
            found: list[RecordView] = stack.pages("records")
            empty = "" if found else stack.why_empty("records")
        if args.json:
            return emit(found)
        rows = [{**item, "time": item["time"][:16].replace("T", " ")} for item in found]
        columns = ("time", "type", "pattern", "title")
        return table(rows, columns, empty)

    return run


def projects(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> None:
        with session(args) as stack:
            found: list[ProjectView] = stack.call("projects")
            with suppress(Unavailable):  # only the keeper knows where its own folders are
                for item in found:
                    if not (item["folders"] or args.json):
                        own: list[FolderView] = stack.call("folders", project=item["project"])
                        item["folders"] = [folder["path"] for folder in own]
        if args.json:
            return emit(found)
        return table(found, ("project", "rules", "min_count", "folders"), "There are no projects.")

    return run
