"""`thrice curate`."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING, Any

from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, say, table
from thrice.workers.cli.session import fields_of, session

if TYPE_CHECKING:
    from thrice.workers.operations.curation import CurationView, StoredExample

_CHANGES = ("populations", "best_example_only", "checkpoint", "pool")


def curate(parser: ArgumentParser) -> Run:
    parser.add_argument("--list", action="store_true", help="list every example with its quality")
    parser.add_argument(
        "--best-example-only",
        action=BooleanOptionalAction,
        help="serve one example for each task id (the default), or all of them",
    )
    parser.add_argument(
        "--populations", type=int, metavar="N", help="let N databases compete; 0 ends the contest"
    )
    now: dict[str, Any] = {"action": "store_const", "const": True}
    parser.add_argument("--checkpoint", **now, help="replace the worst database by the best now")
    parser.add_argument("--pool", **now, help="give every database the examples of all")

    def run(args: Namespace) -> None:
        changes = {name: value for name in _CHANGES if (value := getattr(args, name)) is not None}
        with session(args) as stack:
            stack.wait_and_report()
            if changes:
                stack.call("curate", **changes)
                stack.wait_and_report()
            found: list[StoredExample] | CurationView = (
                stack.pages("all_examples", steps=False) if args.list else stack.call("curation")
            )
        if args.json:
            emit(found)
        elif isinstance(found, list):
            rows = [{**item, "goal": item["goal"][:80]} for item in found]
            columns = ("episode", "task", "quality", "rated", "retrievals", "served", "goal")
            table(rows, columns, "There are no examples.")
        else:
            _describe(found)

    return run


def _describe(state: CurationView) -> None:
    say(f"{state['successes']} of {state['attempts']} attempts succeeded.")
    which = "the best for each task" if state["best_example_only"] else "exemplar curation is off"
    say(f"{state['served']} of {state['examples']} examples are served ({which}).")
    say(f"{state['rated']} have been retrieved for enough tasks to have a quality of their own.")
    if not state["databases"]:
        say("Database curation is off.")
        return
    say("")
    columns = ("database", "leader", "attempts", "recent_success", "examples", "served")
    table(state["databases"], columns, "")
    say("")
    for checkpoint in map(fields_of, state["checkpoints"]):
        best, replaced = checkpoint["best"], checkpoint["replaced"]
        verdict = "a tie" if replaced is None else f"database {best} replaced database {replaced}"
        say(f"At {checkpoint['tasks']} attempts each: {verdict}.")
    say(f"The next checkpoint comes when each has had {state['next_checkpoint']} attempts.")
