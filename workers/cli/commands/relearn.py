"""`thrice relearn`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.producers.environment.project import checkout
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, progress, remark, say, some
from thrice.workers.cli.session import session
from thrice.workers.config import given_settings

if TYPE_CHECKING:
    from thrice.workers.operations.projects import ProjectView
    from thrice.workers.operations.relearn import Relearned


def relearn(parser: ArgumentParser) -> Run:
    parser.add_argument("--dry-run", action="store_true", help="show the result; change nothing")
    parser.epilog = (
        "Rules keep their ids, and whatever a person edited, approved or retired stands."
    )
    return _run


def _run(args: Namespace) -> int:
    with session(args) as stack:
        detect = None
        projects: list[ProjectView] = stack.call("projects")
        # The settings of this folder count only if it is one of the project's.
        folders = (
            path
            for each in projects
            if each["project"] == stack.project
            for path in each["folders"]
        )
        if str(checkout()) in folders:
            if args.dry_run:
                detect = given_settings(checkout()).values.get("detect", {})
            else:
                stack.attach()
        with progress("Learning again"):
            stack.wait(stages=["count", "archive"])
            done: Relearned = stack.call("relearn", dry_run=args.dry_run, detect=detect)
            settled = args.dry_run or stack.wait_and_report()
    if args.json:
        emit(done)
    else:
        _print_changes(done)
    return 0 if settled else 1


def _print_changes(done: Relearned) -> None:
    for change in ("added", "reworded", "withdrawn"):
        if done[change]:
            verb = f"would be {change}" if done["dry_run"] else change
            say(f"{some(len(done[change]), 'rule')} {verb}:")
        for rule in done[change]:
            say(f"  {rule['id']}  {rule['text']}")
            notes = {
                "was": rule.get("was"),
                "held" if rule["status"] == "held" else "why": rule["why"],
            }
            for label, note in notes.items():
                if note and note != rule["text"]:
                    say(f"  {label + ':':>10}  {note}")
    if not (done["added"] or done["reworded"] or done["withdrawn"]):
        say("The rules stay as they are.")
    elif done["dry_run"]:
        say("\nNothing was changed. `thrice relearn` makes these changes.")
    for problem in done["left"]:
        remark(f"thrice: {problem}")
