"""`thrice episodes`, and its subcommands `list`, `search` and `show`."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import TYPE_CHECKING

from thrice.producers.events import Event
from thrice.producers.events.ids import command_of
from thrice.workers.cli.dispatch import Run, add_common, at_least_0
from thrice.workers.cli.output import emit, one_line, remark, say, some, table
from thrice.workers.cli.session import session

if TYPE_CHECKING:
    from thrice.workers.operations.episodes import EpisodeDetail, EpisodeView

LIMIT, MAX_LIMIT = 20, 5000
_OUTCOME_NAMES: dict[bool | None, str] = {True: "success", False: "failure"}
OUTCOMES = ("success", "inferred", "failure", "unknown")


def episodes(parser: ArgumentParser) -> Run:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    listing, search, show = (
        add_common(actions.add_parser(name, help=summary, description=summary))
        for name, summary in (
            ("list", "the latest first; this is the default"),
            ("search", "those with every word in their goal, in what people typed or in a failure"),
            ("show", "one episode, event by event"),
        )
    )
    search.add_argument("words", nargs="+", metavar="word")
    show.add_argument("episode", help="its id, or the start of it")
    for each in (parser, listing, search):
        limit = f"at most {MAX_LIMIT}, which 0 stands for (default: {LIMIT})"
        each.add_argument("--limit", type=at_least_0, default=SUPPRESS, metavar="N", help=limit)
        each.add_argument("--outcome", choices=OUTCOMES, default=SUPPRESS)
    return lambda args: _show(args) if args.action == "show" else _list(args)


def _list(args: Namespace) -> None:
    limit = min(getattr(args, "limit", LIMIT) or MAX_LIMIT, MAX_LIMIT)
    filters = {"words": " ".join(getattr(args, "words", ())), "outcome": vars(args).get("outcome")}
    with session(args) as stack:
        found: list[EpisodeView[str]] = stack.call("episodes", **filters, limit=limit)
        empty = (
            "No episode matches." if found or any(filters.values()) else stack.why_empty("episodes")
        )
    if args.json:
        return emit(found)
    rows = [
        {**each, "started": _minute(each["started"]), "goal": one_line(each["goal"], 100)}
        for each in found
    ]
    table(rows, ("episode", "started", "events", "failures", "outcome", "goal"), empty)
    if len(found) == limit < MAX_LIMIT:
        remark(f"These are the latest {limit}; --limit sets how many.")
    return None


def _show(args: Namespace) -> None:
    with session(args) as stack:
        found: EpisodeDetail = stack.call("episodes.show", episode=args.episode)
        page = found
        while page["next"]:
            page = stack.call("episodes.show", episode=found["episode"], after=page["next"])
            found["items"] += page["items"]
            found["records"] += page["records"]
    if args.json:
        return emit({key: value for key, value in found.items() if key != "next"})
    outcome = "success, inferred" if found["outcome"] == "inferred" else found["outcome"]
    say(f"Episode {found['episode']}, {_minute(found['started'])} to {_minute(found['ended'])}")
    sizes = f"{some(found['events'], 'event')}, {some(found['failures'], 'failure')}"
    say(f"{sizes}; outcome: {outcome}\n")
    failures = {record["event"]: record for record in found["records"]}
    for event in found["items"]:
        who, what = _speaker_and_text(event)
        say(f"{one_line(who, 12):<12} {one_line(what, 160)}")
        if record := failures.get(event["id"]):
            say(f"{'':<12} ! {record['type']}, pattern {record['pattern']}: {record['title']}")
    return None


def _speaker_and_text(event: Event) -> tuple[str, str]:
    match event["kind"]:
        case "step":
            given = event["input"]
            return event["tool"], command_of(given) or json.dumps(given, ensure_ascii=False)
        case "message":
            return event["role"], event["text"]
        case "outcome":
            return "outcome", _OUTCOME_NAMES.get(event["success"], "ended, with none stated")
    return event["kind"], event.get("goal") or event["cause"]


def _minute(time: str) -> str:
    return time[:16].replace("T", " ")
