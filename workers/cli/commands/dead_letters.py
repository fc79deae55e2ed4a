"""`thrice dead-letters list|replay|clear`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.workers.cli.dispatch import Run, add_common
from thrice.workers.cli.output import emit, remark, table
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.dead_letters import Cleared, DeadLetter, Replayed


def dead_letters(parser: ArgumentParser) -> Run:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="ACTION")
    add_common(actions.add_parser("list", help="show each with the reason; --json has it whole"))
    for name, action, summary in (
        ("replay", _replay, "publish again those that can now be taken"),
        ("clear", _clear, "delete them"),
    ):
        chosen = add_common(actions.add_parser(name, help=summary))
        chosen.add_argument("ids", nargs="*", metavar="ID", help="default: all")
        chosen.set_defaults(action=action)
    return lambda args: args.action(args)


def _list(args: Namespace) -> None:
    with session(args) as stack:
        found: list[DeadLetter] = stack.pages("dead_letters")
    if args.json:
        return emit(found)
    rows = [{**item, "why": f"{item['reason']}: {item['event'][:120]}"} for item in found]
    return table(rows, ("id", "why"), "There are no dead letters.")


def _replay(args: Namespace) -> int:
    with session(args) as stack:
        done: Replayed = stack.call("dead_letters.replay", ids=args.ids)
    if args.json:
        emit(done)
    else:
        for error in done["errors"]:
            remark(f"{error['id']} stays: {error['reason']}")
        remark(f"Replayed {done['replayed']}; {done['refused']} still cannot be taken.")
    return 1 if done["refused"] else 0


def _clear(args: Namespace) -> None:
    with session(args) as stack:
        done: Cleared = stack.call("dead_letters.clear", ids=args.ids)
    return emit(done) if args.json else remark(f"Cleared {done['cleared']}.")
