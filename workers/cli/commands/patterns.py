"""`thrice patterns`, and its subcommands `show`, `merge`, `split`, `ignore` and `promote`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from thrice.workers.cli.dispatch import Run, add_common
from thrice.workers.cli.output import emit, say, table
from thrice.workers.cli.session import session


def patterns(parser: ArgumentParser) -> Run:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, summary: str) -> ArgumentParser:
        added = add_common(actions.add_parser(name, help=summary, description=summary))
        added.add_argument("id", help="a pattern's id, or the start of it")
        return added

    action("show", "explain why its records are grouped, and why it has or lacks a rule")
    action("merge", "make patterns one").add_argument("others", nargs="+", metavar="other")
    action("split", "take variants out of a pattern for good").add_argument(
        "variants", nargs="*", metavar="variant", help="as `show` lists them; default: all"
    )
    action("ignore", "never make a rule of it, and never serve it").add_argument(
        "--undo", action="store_true", help="stop ignoring it"
    )
    action("promote", "make its rule now, whatever its count")
    return lambda args: _act(args) if args.action else _list(args)


def _list(args: Namespace) -> None:
    with session(args) as stack:
        found = stack.pages("patterns")
        empty = "" if found else stack.lack_of("patterns")
    if args.json:
        return emit(found)
    columns = ("id", "count", "type", "reason", "title")
    return table(found, columns, empty)


def _act(args: Namespace) -> None:
    given = {name: getattr(args, name) for name in ("id", "variants", "undo") if name in args}
    if args.action == "merge":
        given = {"ids": [args.id, *args.others]}
    with session(args) as stack:
        result = stack.call(f"patterns.{args.action}", **given)
        if args.action != "show":
            stack.settle()
    if args.json:
        return emit(result)
    for pattern in result if args.action == "split" else [result]:
        _summarise(pattern)
    return _explain(result) if args.action == "show" else None


def _summarise(pattern: dict[str, Any]) -> None:
    id, rule = pattern["id"], pattern["rule"]
    say(f"Pattern {id} ({pattern['type']}, count {pattern['count']}): {_line(pattern['title'])}")
    if rule is None:
        say(f"  No rule: {pattern['why']}.")
        if pattern["served"]:
            say(f"  Lookups serve: {pattern['text']}")
        return
    why = f" ({rule['why']})" if rule["why"] else ""
    say(f"  Rule {rule['id']} is {rule['status']}{why}: {rule['text']}")
    if rule["status"] == "held":
        say(f"  `thrice rules approve {rule['id']}` releases it.")


def _explain(pattern: dict[str, Any]) -> None:
    say("\nVariants (records with one fingerprint):")
    for variant in pattern["variants"]:
        say(f"  {variant['id']}  {variant['occurrences']}x  {_line(variant['cause'])}")
        if variant["joined"]:
            say(f"    joined: {variant['joined']}")
    say(f"\nNewest records ({len(pattern['records'])} of {pattern['occurrences']}):")
    for record in pattern["records"]:
        when = record["time"][:16].replace("T", " ")
        about = record["situation"] or record["cause"]
        say(f"  {when}  {_line(record['episode'] or '-', 36)}  {_line(about, 80)}")


def _line(text: str, limit: int = 160) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
