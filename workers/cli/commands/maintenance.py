"""`thrice backup`, `restore`, `repair`, `prune` and `reindex`. Each covers every project."""

from __future__ import annotations

import math
import os
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import TYPE_CHECKING

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, progress, remark, some
from thrice.workers.cli.session import Session, session

if TYPE_CHECKING:
    from thrice.workers.operations.maintenance import BackedUp, Pruned, Reindexed, Restored
    from thrice.workers.operations.repair import Repaired


def backup(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "file", nargs="?", help="on the keeper's machine; default: thrice-DATE-TIME.zip"
    )
    parser.add_argument("--replace", action="store_true", help="overwrite the file")

    def run(args: Namespace) -> None:
        path = os.path.abspath(args.file or time.strftime("thrice-%Y%m%d-%H%M%S.zip"))
        with session(args) as stack, progress("Backing up"):
            done: BackedUp = stack.call("backup", path=path, replace=args.replace)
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
                done: Restored = stack.call(
                    "restore", path=os.path.abspath(args.file), replace=args.replace
                )
            return finish(stack, args, done, f"Restored {_projects(done)}.")

    return run


def repair(parser: ArgumentParser) -> Run:
    parser.add_argument("--backup", metavar="FILE", help="take a lost archive from this backup")

    def run(args: Namespace) -> int:
        with session(args) as stack:
            with progress("Repairing"):
                done: Repaired = stack.call(
                    "repair", backup=args.backup and os.path.abspath(args.backup)
                )
            summary = "Redis and the archive agree; there is nothing to repair."
            if done["repaired"]:
                filled = "Redis was filled from the archive"
                if done["repaired"] == "archive":
                    filled = "The archive was filled from Redis"
                found = f"{_projects(done)}, {some(done['rules'], 'rule')}"
                summary = "\n  ".join([f"{filled} ({found}). Gone for good:", *done["gone"]])
            return finish(stack, args, done, summary)

    return run


def prune(parser: ArgumentParser) -> Run:
    for flag, about in (
        ("--days", "keep what came in the last N days; default: THRICE_KEEP_DAYS"),
        ("--megabytes", "keep the archive, and each folder's day files, under N; THRICE_KEEP_MB"),
        ("--idle-hours", "let projects go cold that were idle for N hours; THRICE_IDLE_HOURS"),
    ):
        parser.add_argument(flag, type=_amount, metavar="N", help=about)
    parser.epilog = "It covers every project, and the variables are the keeper's."

    def run(args: Namespace) -> int:
        if args.project:
            parser.error("it covers every project, so it takes no --project")
        given = {name: getattr(args, name) for name in ("days", "megabytes", "idle_hours")}
        with session(args) as stack:
            with progress("Pruning"):
                done: Pruned = stack.call("prune", **given)
            gone = [
                some(done["episodes"], "episode"),
                some(done["examples"], "example"),
                some(done["patterns"], "pattern"),
            ]
            summary = (
                f"Deleted {', '.join(gone)} and the entries of {some(done['day_files'], 'day')}. "
                f"The archive holds {done['archive_bytes'] / 2**20:.1f} MiB; "
                f"{some(len(done['cold']), 'project')} went cold."
            )
            return finish(stack, args, done, summary)

    return run


def _amount(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0 up")


def reindex(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--take-over", action="store_true", help="drop the collections even if another stack's"
    )

    def run(args: Namespace) -> int:
        with session(args) as stack:
            done: Reindexed = stack.call("reindex", take_over=args.take_over)
            return finish(stack, args, done, f"Qdrant was filled again, with {done['model']}.")

    return run


def finish(stack: Session, args: Namespace, done: object, summary: str) -> int:
    """Wait for the index and the files, and report."""
    with progress("Indexing"):
        settled = stack.wait_and_report(everything=True)
    if args.json:
        emit(done)
    elif settled:
        remark(summary)
    return 0 if settled else 1


def _projects(done: BackedUp | Restored | Repaired) -> str:
    names = done["projects"]
    return f"project {names[0]}" if len(names) == 1 else f"{len(names)} projects"
