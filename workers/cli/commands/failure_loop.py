"""`thrice sync` and `thrice promote`, which replace agent-failure-loop's two scripts."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import convert

from thrice.pipeline.files.journal import promotable
from thrice.pipeline.files.journal.collect import day_files, entries_of
from thrice.pipeline.files.rule_files.checkout import learnings_of
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.settings import Folder
from thrice.producers.environment import paths
from thrice.producers.environment.project import checkout
from thrice.producers.events import Event
from thrice.producers.readers.lines import checked
from thrice.producers.readers.refusal import Refusal
from thrice.workers.cli.commands.pull import folder_at, pull_into, target_flags
from thrice.workers.cli.commands.rules import add_target, describe_status, user
from thrice.workers.cli.dispatch import Run, WrongUsage
from thrice.workers.cli.output import emit, remark, say, some
from thrice.workers.cli.session import Session, session

if TYPE_CHECKING:
    from thrice.workers.operations.listings import Totals
    from thrice.workers.operations.results import RuleView

BATCH = 500


def sync(parser: ArgumentParser) -> Run:
    _add_shared(parser)

    def run(args: Namespace) -> int:
        flags = _folder_flags(args)
        if args.dry_run or args.json:
            from thrice.workers.cli.commands.preview import preview_sync

            return preview_sync(args, flags)
        with session(args) as stack:
            journal = Journal(folder := _attached(stack, flags)[0])
            _send(stack, journal.by_hand)
            is_done = stack.wait_and_report()
            totals: Totals = stack.call("totals")
        say(
            f"{some(len(journal.by_hand), 'hand-written record')} in {folder.failures_dir}. "
            f"Project {stack.project} has {some(totals['records'], 'record')}, "
            f"{some(totals['patterns'], 'pattern')} and {some(totals['rules'], 'rule')}."
        )
        return 0 if is_done and not journal.refused else 1

    return run


def promote(parser: ArgumentParser) -> Run:
    _add_shared(parser)
    add_target(parser)
    parser.add_argument("--min-count", type=int, metavar="N", help="repeats that make a rule")
    parser.add_argument("--force", action="store_true", help="add rules that were deleted again")

    def run(args: Namespace) -> int:
        if args.min_count is not None and args.min_count < 1:
            raise WrongUsage("--min-count must be 1 or more")
        flags = _folder_flags(args) | target_flags(args) | {"min_count": args.min_count}
        if args.dry_run:
            from thrice.workers.cli.commands.preview import preview_promote

            return preview_promote(args, flags)
        # Before the stack starts, since the keeper replaces `promotable.json`.
        journal = Journal(folder_at(checkout(), flags), with_promotable=True)
        with session(args) as stack:
            folder, is_attached = _attached(stack, flags)
            if folder.failures_dir != journal.folder.failures_dir:  # set by an earlier `sync`
                journal = Journal(folder, with_promotable=True)
            _send(stack, journal.by_hand)
            stack.wait()
            stack.call("rules.readmit", force=args.force, by=user())
            is_done = stack.wait_and_report()
            if not is_attached and (args.target or paths.service_url()):
                update = pull_into(stack, folder)
                stack.warn_once(update.notices)
                is_done &= not update.untouched
            rules: list[RuleView] = stack.call("rules")
        if args.json:
            emit(rules)
        else:
            for rule in rules:
                say(
                    f"[{rule['type']}] {rule['count']}x {rule['text']}\n    {describe_status(rule)}"
                )
            placed = sum(rule["in_file"] for rule in rules)
            say(f"The file has {placed} of {some(len(rules), 'rule')}.")
        return 0 if is_done and not journal.refused else 1

    return run


class Journal:
    """A folder's failure records as events. An invalid entry is printed and counted."""

    def __init__(self, folder: Folder, with_promotable: bool = False) -> None:
        self.folder = folder
        self.by_hand: list[Event] = []
        self.generated: list[Event] = []
        self.refused = 0
        for path in day_files(Path(folder.path, folder.failures_dir)):
            for entry in entries_of(path):
                draft = entry.event() | {"id": entry.record or entry.id}
                self._add(self.generated if entry.record else self.by_hand, draft, path, entry.line)
        # `promotable.json` is derived from the records, so it is read only if there are none.
        if with_promotable and not self.by_hand:
            for draft in promotable.events(learnings_of(folder)):
                self._add(self.by_hand, draft, learnings_of(folder) / "promotable.json", 1)

    def _add(self, events: list[Event], draft: dict[str, Any], path: Path, line: int) -> None:
        if isinstance(event := checked(draft, line), Refusal):
            remark(f"{path}, line {line}: {event.reason}")
            self.refused += 1
        else:
            events.append(event)


def _add_shared(parser: ArgumentParser) -> None:
    parser.add_argument("--failures-dir", metavar="DIR", help="default: memory/failures")
    parser.add_argument("--learnings-dir", metavar="DIR", help="default: .learnings")
    parser.add_argument("--dry-run", action="store_true", help="show the result, change nothing")


def _folder_flags(args: Namespace) -> dict[str, Any]:
    if args.failures_dir and not os.path.isdir(args.failures_dir):
        raise InvalidRequest(f"there is no folder {args.failures_dir}")
    given = {"failures_dir": args.failures_dir, "learnings_dir": args.learnings_dir}
    return {name: path and os.path.abspath(path) for name, path in given.items()}


def _attached(stack: Session, flags: dict[str, Any]) -> tuple[Folder, bool]:
    """The current folder, and whether the keeper writes to it."""
    attached = stack.attach(flags)
    return convert(attached, Folder) if attached else folder_at(checkout(), flags), bool(attached)


def _send(stack: Session, events: list[Event]) -> None:
    for start in range(0, len(events), BATCH):
        stack.send(events[start : start + BATCH])
