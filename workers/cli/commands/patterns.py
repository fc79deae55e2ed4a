"""`thrice patterns`, and its subcommands `show`, `merge`, `split`, `ignore` and `promote`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.workers.cli.commands.changes import add_yes, after_warning, not_written
from thrice.workers.cli.commands.rules import user
from thrice.workers.cli.dispatch import Run, add_common, at_least_0
from thrice.workers.cli.output import emit, one_line, remark, say, table
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.listings import Totals
    from thrice.workers.operations.pattern_lists import Cursor, FoundPattern
    from thrice.workers.operations.patterns import PatternDetail
    from thrice.workers.operations.results import Page

LIMIT, PAGE = 30, 5000
TYPES = ("ERROR", "CORRECTION", "RETRY_EXCEEDED", "MISUNDERSTAND")
REASONS = (
    "rule",
    "below_threshold",
    "work",
    "transient",
    "no_remedy",
    "held",
    "retired",
    "ignored",
)


def patterns(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--limit",
        type=at_least_0,
        metavar="N",
        help=f"0 for all (default: {LIMIT}; all with --json)",
    )
    parser.add_argument("--search", default="", metavar="WORDS", help="only those with every word")
    parser.add_argument("--type", type=str.upper, choices=TYPES)
    parser.add_argument(
        "--reason", choices=REASONS, help="why it has no rule; `rule` if it has one"
    )
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, summary: str) -> ArgumentParser:
        added = add_common(actions.add_parser(name, help=summary, description=summary))
        added.add_argument("id", help="a pattern's id, or the start of it")
        if name in ("merge", "ignore", "promote"):
            add_yes(added)
        return added

    action("show", "explain why its records are grouped, and why it has or lacks a rule")
    action("merge", "make patterns one").add_argument("others", nargs="+", metavar="other")
    action("split", "take variants out of a pattern for good").add_argument(
        "variants", nargs="*", metavar="variant", help="as `show` lists them; default: all"
    )
    action("ignore", "never make a rule of it, and never serve it").add_argument(
        "--undo", action="store_true", help="stop ignoring it"
    )
    action("promote", "make its rule now, whatever its count").add_argument(
        "--text", metavar="WORDS", help="what the rule says (default: the pattern's lesson)"
    )
    return lambda args: _run_action(args) if args.action else _list(args)


def _list(args: Namespace) -> None:
    limit = (0 if args.json else LIMIT) if args.limit is None else args.limit
    filters = {"words": args.search.strip(), "type": args.type, "reason": args.reason}
    found: list[FoundPattern] = []
    page: Page[FoundPattern, Cursor] = {"items": [], "next": None}
    with session(args) as stack:
        while not found or (page["next"] and not 0 < limit < len(found)):
            size = min(limit + 1, PAGE) if limit else PAGE
            page = stack.call("patterns.search", **filters, limit=size, after=page["next"])
            if not page["items"]:
                break
            found += page["items"]
        totals: Totals | None = stack.call("totals") if any(filters.values()) else None
        is_filtered = totals and totals["patterns"]
        empty = (
            "" if found else "No pattern matches." if is_filtered else stack.why_empty("patterns")
        )
    if args.json:
        return emit(found[: limit or None])
    table(found[: limit or None], ("id", "count", "type", "reason", "title"), empty)
    if 0 < limit < len(found):
        remark(f"These are the first {limit}; --limit 0 lists all.")
    return None


def _run_action(args: Namespace) -> None:
    given = {
        name: getattr(args, name) for name in ("id", "variants", "undo", "text") if name in args
    }
    if args.action == "merge":
        given = {"ids": [args.id, *args.others]}
    with session(args) as stack:
        operation = f"patterns.{args.action}"
        result: PatternDetail | list[PatternDetail]
        if "yes" in args:
            result = after_warning(stack, operation, args.yes, **given, by=user())
        else:
            result = stack.call(operation, **given)
        if args.action != "show":
            stack.wait_and_report()
    if args.json:
        return emit(result)
    for pattern in result if isinstance(result, list) else [result]:
        _print_summary(pattern)
        if args.action == "show":
            _print_details(pattern)
    return None


def _print_summary(pattern: PatternDetail) -> None:
    id, rule = pattern["id"], pattern["rule"]
    say(f"Pattern {id} ({pattern['type']}, count {pattern['count']}): {one_line(pattern['title'])}")
    if rule is None:
        say(f"  No rule: {pattern['why']}.")
        if pattern["served"]:
            say(f"  Lookups serve: {pattern['text']}")
        return
    why = f" ({rule['why']})" if rule["why"] else ""
    say(f"  Rule {rule['id']} is {rule['status']}{why}: {rule['text']}")
    if obstacle := rule.get("not_written"):
        say(f"  {not_written(obstacle)}")
    if rule["status"] == "held":
        say(f"  `thrice rules approve {rule['id']}` releases it.")


def _print_details(pattern: PatternDetail) -> None:
    say("\nVariants (records with one fingerprint):")
    for variant in pattern["variants"]:
        say(f"  {variant['id']}  {variant['occurrences']}x  {one_line(variant['cause'])}")
        if variant["joined"]:
            say(f"    joined: {variant['joined']}")
    say(f"\nNewest records ({len(pattern['records'])} of {pattern['occurrences']}):")
    for record in pattern["records"]:
        when = record["time"][:16].replace("T", " ")
        about = record["situation"] or record["cause"]
        say(f"  {when}  {one_line(record['episode'] or '-', 36)}  {one_line(about, 80)}")
