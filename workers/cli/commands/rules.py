"""`thrice rules`, and what a person can do to one."""

from __future__ import annotations

import getpass
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.environment.project import worktree
from thrice.workers.cli.commands.changes import add_yes, after_warning, not_written
from thrice.workers.cli.dispatch import Run, add_common
from thrice.workers.cli.output import emit, remark, say, some, table
from thrice.workers.cli.session import fields_of, session

if TYPE_CHECKING:
    from thrice.workers.operations.results import ChangedRule, RuleView
    from thrice.workers.operations.rule_actions import ApprovedRule
    from thrice.workers.operations.rules import RuleDetail
    from thrice.workers.operations.wait import Waited

_CHANGES = {
    "approve": "release a held rule, or take proposed words; a rule that says the opposite retires",
    "reject": "turn a rule down for good",
    "edit": "give a rule your own words",
    "retire": "take a rule out of the files and the lookups",
    "restore": "bring a retired rule back",
    "pin": "keep a rule in the file whatever the budget",
    "enforce": "have hooks deny the call that a rule warns against, or wait for a check",
    "add": "write a rule of your own",
}


def rules(parser: ArgumentParser) -> Run:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    parsers = {
        name: add_common(actions.add_parser(name, help=summary, description=summary))
        for name, summary in {
            "show": "show a rule's evidence and audit trail",
            **_CHANGES,
            "pull": "write the rules into this checkout, and send its hand edits back",
        }.items()
    }
    for name in parsers.keys() - {"add", "pull"}:
        parsers[name].add_argument("rule", help="its id, or the start of it")
    for name in ("edit", "add"):
        parsers[name].add_argument("text", nargs="+", help="what the rule says")
    for name in _CHANGES.keys() - {"add"}:
        parsers[name].add_argument(
            "--if-version", metavar="V", help="refuse if the rule's `version` is no longer this"
        )
    for name in ("approve", "edit", "restore", "add"):
        add_yes(parsers[name])
    for name in ("reject", "retire"):
        parsers[name].add_argument("--why", help="the reason, for the audit trail")
    parsers["reject"].add_argument(
        "--new-words", action="store_true", help="turn down only the words proposed for the rule"
    )
    for name in ("pin", "enforce"):
        parsers[name].add_argument("--off", action="store_true", help="undo it")
    parsers["enforce"].add_argument("--command", help="deny calls that start with these words")
    parsers["enforce"].add_argument(
        "--require",
        metavar="CHECK",
        help="deny them (default: `git commit`) only until this has passed since the last edit",
    )
    mode = parsers["pull"].add_mutually_exclusive_group()
    mode.add_argument("--watch", action="store_true", help="go on until interrupted")
    mode.add_argument("--check", action="store_true", help="only exit 1 if a file is behind")
    add_target(parsers["pull"])

    def run(args: Namespace) -> int | None:
        if args.action == "pull":
            from thrice.workers.cli.commands.pull import pull

            return pull(args)
        return {None: _list, "show": _show}.get(args.action, _change)(args)

    return run


def add_target(parser: ArgumentParser) -> None:
    parser.add_argument("--target", metavar="FILE", help="the rule file")
    parser.add_argument("--format", choices=("agents-md", "claude-md", "cursorrules", "plain"))


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "an operator"


def describe_status(rule: RuleView) -> str:
    """A rule's status and the reasons for it, in words."""
    if rule["status"] != "active":
        stays = "; its line is still in the file" * rule["in_file"]
        return f"{rule['status']}: {rule['why']}{stays}"
    until = f" until `{rule['requires']}` has passed" if rule["requires"] else ""
    notes = [
        _file_status(rule),
        rule.get("proposed") and "new words wait for review",
        "pinned" if rule["pinned"] else "",
        rule["enforced"] and f"hooks deny `{rule['enforced']}`{until}",
        rule["flag"],
    ]
    return "active: " + "; ".join(filter(None, notes))


def _file_status(rule: RuleView) -> str:
    why = (rule.get("not_written") or rule["left_out"] or "`thrice sync` writes it").rstrip(".")
    if not rule["in_file"]:
        return f"not in the file; {why}"
    return f"not written, because {why}" if rule.get("not_written") else "in the file"


def _list(args: Namespace) -> None:
    with session(args) as stack:
        # Wait briefly, so that a manual edit just made is shown unless the stack is behind.
        state: Waited = stack.call("wait", timeout=1, stages=["write"])
        stack.warn_once(state["notices"])
        found: list[RuleView] = stack.call("rules")
        empty = "" if found else stack.why_empty("rules")
    if args.json:
        return emit(found)
    rows = []
    for rule in found:
        notes = describe_status(rule).partition(": ")[2]
        note = "" if notes == "in the file" else f" [{notes}]"
        verdict = rule["effect"] and fields_of(rule["effect"])["verdict"]
        rows.append({**rule, "effect": verdict, "text": rule["text"] + note})
    columns = ("id", "count", "status", "in_file", "effect", "text")
    table(rows, columns, empty)
    if unknown := _in_files_here() - {rule["id"] for rule in found}:
        remark(
            f"The files here also have {some(len(unknown), 'rule')} from another store or "
            "project. Such lines are kept, but not listed or looked up."
        )
    return None


def _in_files_here() -> set[str]:
    from thrice.pipeline.files.rule_files.checkout import ids_in_files
    from thrice.workers.cli.commands.pull import folder_at

    try:
        return ids_in_files(folder_at(worktree(), {}), []) or set()
    except InvalidRequest:  # wrong settings are named by the commands that need them
        return set()


def _change(args: Namespace) -> None:
    names = ("rule", "why", "off", "command", "require", "new_words")
    given = {name: getattr(args, name, None) for name in names}
    text = " ".join(getattr(args, "text", ()))
    with session(args) as stack:
        given |= {"text": text, "version": getattr(args, "if_version", None), "by": user()}
        operation = f"rules.{args.action}"
        if "yes" in args:
            changed: ChangedRule = after_warning(stack, operation, args.yes, **given)
        else:
            changed = stack.call(operation, **given)
        stack.wait_and_report()
        current: list[RuleView] = stack.call("rules")
    rule = next((each for each in current if each["id"] == changed["id"]), changed)
    if args.json:
        return emit({**changed, **rule})
    say(f"{rule['text']}\nRule {rule['id']} is {describe_status(rule)}.")
    if changed.get("changed") is False:
        say("It was so already; nothing was changed.")
    if rule["status"] != "active" and (obstacle := rule.get("not_written")):
        say(not_written(obstacle))
    for id in cast("ApprovedRule", changed).get("replaced", ()):  # only `approve` has it
        say(f"Rule {id} said the opposite and is retired.")
    return None


def _show(args: Namespace) -> None:
    with session(args) as stack:
        rule: RuleDetail = stack.call("rules.show", rule=args.rule)
    if args.json:
        return emit(rule)
    evidence, fix = rule["evidence"], rule["fix"]
    period = f"{evidence['first_seen'][:10]} to {evidence['last_seen'][:10]}"
    seen = f"{evidence['occurrences']} times in {rule['count']} runs"
    if rule["quotes"]:
        seen = f"in {some(rule['count'], 'conversation')}"
    facts = {
        "Rule": f"{rule['id']} ({rule['type']}, pattern {rule['pattern']})",
        "Status": describe_status(rule),
        "Proposed": rule.get("proposed"),
        "Retires": ", ".join(
            f"rule {each['id']}, if approved" for each in rule.get("replaces", ())
        ),
        "Seen": rule["count"] and f"{seen}, {period}",
        "Effect": rule["effect"] and fields_of(rule["effect"])["summary"],
        "Fix": fix and " and ".join(fix["quotes"]),
        "For": "; ".join(rule["for"]),
        "Against": "; ".join(rule["against"]) or (rule["for"] and "nothing"),
    }
    say(rule["text"] + "\n")
    for name, fact in facts.items():
        if fact:
            say(f"{name:<9}{fact}")
    sections: tuple[tuple[str, Sequence[Mapping[str, object]], tuple[str, ...]], ...] = (
        ("Causes", rule["variants"] if rule["records"] else [], ("occurrences", "cause")),
        ("What people said", _short_times(rule["quotes"]), ("time", "episode", "text")),
        ("Latest records", _short_times(rule["records"]), ("time", "episode", "situation")),
        ("Denied", _short_times(rule.get("denials", [])), ("time", "episode", "command")),
        ("Audit trail", _short_times(rule["history"]), ("time", "action", "by", "why", "text")),
    )
    for title, rows, columns in sections:
        if rows:
            say(f"\n{title}")
            table(rows, [name for name in columns if any(row[name] for row in rows)], "")
    return None


def _short_times(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{**row, "time": row["time"][:19] + "Z"} for row in rows]
