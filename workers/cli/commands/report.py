"""`thrice report`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from thrice.pipeline.reports import candidates_file
from thrice.producers.environment import paths
from thrice.producers.environment.project import checkout
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import Session, session

if TYPE_CHECKING:
    from thrice.workers.operations.projects import FolderView


def report(parser: ArgumentParser) -> Run:
    spans = parser.add_mutually_exclusive_group()
    spans.add_argument("--daily", action="store_true", help="review 24 hours")
    spans.add_argument("--weekly", action="store_true", help="review 7 days (the default)")
    parser.add_argument("--until", type=_end_of, metavar="DATE", help="the last day; default: now")
    parser.add_argument(
        "--dry-run", action="store_true", help=f"leave {candidates_file.PATH} alone"
    )

    def run(args: Namespace) -> None:
        with session(args) as stack:
            found = stack.call("report", span="daily" if args.daily else "weekly", until=args.until)
            folders = [] if args.dry_run else _folders(stack)
        page = found.pop("candidates_markdown")
        if args.json:
            emit(found)
        else:
            say(found["markdown"].rstrip())
        for folder in folders:
            remark(f"Skill candidates are in {candidates_file.write(folder, page)}.")

    return run


def _folders(stack: Session) -> list[Path]:
    """The project's folders if they are on this machine, else the current checkout."""
    folders: list[FolderView] = [] if paths.service_url() else stack.call("folders")
    attached = [Path(folder["path"]) for folder in folders]
    if here := [folder for folder in attached if folder.is_dir()]:
        return here
    root = checkout()
    return [] if root in (Path.home().resolve(), Path(root.anchor)) else [root]


def _end_of(day: str) -> float:
    try:
        return datetime.combine(date.fromisoformat(day), time.max, UTC).timestamp()
    except ValueError:
        raise ArgumentTypeError(f"give a date such as 2026-05-04, not {day[:40]!r}") from None
