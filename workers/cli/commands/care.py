"""`thrice backup`, `restore` and `reindex`. Each covers every project."""

import os
import time
from argparse import ArgumentParser, Namespace
from typing import Any

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, progress, remark
from thrice.workers.cli.session import Session, session


def backup(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "file", nargs="?", help="on the keeper's machine; default: thrice-DATE-TIME.zip"
    )
    parser.add_argument("--replace", action="store_true", help="overwrite the file")

    def run(args: Namespace) -> None:
        path = os.path.abspath(args.file or time.strftime("thrice-%Y%m%d-%H%M%S.zip"))
        with session(args) as stack, progress("Backing up"):
            done = stack.call("backup", path=path, replace=args.replace)
        if args.json:
            return emit(done)
        return remark(f"Saved {_projects(done)} in {path} ({done['bytes'] / 2**20:.1f} MiB).")

    return run


def restore(parser: ArgumentParser) -> Run:
    parser.add_argument("file", help="a backup, on the keeper's machine")
    parser.add_argument("--replace", action="store_true", help="lose what this stack holds now")

    def run(args: Namespace) -> int:
        with session(args) as stack:
            with progress("Restoring"):
                done = stack.call("restore", path=os.path.abspath(args.file), replace=args.replace)
            return finish(stack, args, done, f"Restored {_projects(done)}.")

    return run


def reindex(parser: ArgumentParser) -> Run:
    def run(args: Namespace) -> int:
        with session(args) as stack:
            done = stack.call("reindex")
            return finish(stack, args, done, f"Qdrant was filled again, with {done['model']}.")

    return run


def finish(stack: Session, args: Namespace, done: dict[str, Any], summary: str) -> int:
    """Wait for the index and the files, and report."""
    with progress("Indexing"):
        settled = stack.settle(everything=True)
    if args.json:
        emit(done)
    elif settled:
        remark(summary)
    return 0 if settled else 1


def _projects(done: dict[str, Any]) -> str:
    names = done["projects"]
    return f"project {names[0]}" if len(names) == 1 else f"{len(names)} projects"
