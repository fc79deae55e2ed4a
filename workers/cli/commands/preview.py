"""What `sync` and `promote` would do. No stack is started, since a keeper writes when it starts."""

from argparse import Namespace
from contextlib import suppress
from typing import Any

from msgspec import convert

from thrice.pipeline.embedder import Embedder
from thrice.pipeline.files.rule_files import checkout as files
from thrice.pipeline.files.rule_files import promoted_keys
from thrice.pipeline.files.rule_files.compose import Wanted
from thrice.pipeline.files.rule_files.manual_edits import apply_edit, by_id
from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.reports.offline_report import OfflineReport, offline_report
from thrice.pipeline.rules.pattern_keys import pattern_keys
from thrice.pipeline.settings_merge import folder_for, settings_for
from thrice.producers.environment.project import checkout, current_project
from thrice.producers.events import Event
from thrice.workers import stack_settings
from thrice.workers.cli.commands.failure_loop import Journal
from thrice.workers.cli.output import emit, remark, say, some
from thrice.workers.cli.session import Session
from thrice.workers.config import given_settings


def preview_sync(args: Namespace, flags: dict[str, Any]) -> int:
    given = given_settings(checkout(), flags)
    settings, journal = settings_for(given.values), Journal(folder_for(checkout(), given))
    report = _offline_report(args, journal.by_hand + journal.generated, settings).report(
        settings.min_count
    )
    if args.json:
        emit(report)
    else:
        for key, pattern in report["repeated_patterns"].items():
            say(f"{key} {pattern['count']}x {pattern['cause']}")
        say(
            f"{some(report['total_entries'], 'record')}, "
            f"{some(len(report['patterns']), 'pattern')}, "
            f"{len(report['repeated_patterns'])} repeated. Nothing was written."
        )
    return 1 if journal.refused else 0


def preview_promote(args: Namespace, flags: dict[str, Any]) -> int:
    given = given_settings(checkout(), flags)
    settings, folder = settings_for(given.values), folder_for(checkout(), given)
    journal = Journal(folder, with_promotable=True)
    rules = _rules(args, _offline_report(args, journal.by_hand, settings), settings)
    wanted = Wanted(list(rules.values()), settings.max_rules, settings.max_bytes)
    while (update := files.update(folder, wanted, dry_run=True)).pending_edits:
        for change in (change for changes in update.pending_edits.values() for change in changes):
            rule = by_id(wanted.rules)[change.rule]
            rules[rule.id] = apply_edit(rule, change) or rule
            wanted.rules = list(rules.values())
    for id, why in update.left_out.items():
        rules[id].left_out = why
    lists = filter(None, [promoted_keys.read(files.learnings_of(folder))])
    rules |= {rule.id: rule for rule in promoted_keys.readmitted(rules.values(), lists, args.force)}
    wanted.rules = list(rules.values())
    update = files.update(folder, wanted, dry_run=True)

    rows = [
        {name: getattr(rule, name) for name in ("id", "type", "text", "count", "status")}
        | {"in_file": id in update.in_file, "why": rule.why or update.left_out.get(id, "")}
        for id, rule in rules.items()
    ]
    for notice in update.notices:
        remark(f"thrice: {notice}")
    if args.json:
        emit(rows)
    else:
        for row in rows:
            say(f"[{row['type']}] {row['count']}x {row['text']}")
            say(f"    {row['why'] or 'would be in the file'}")
        say(f"Would write {', '.join(map(str, update.changed)) or 'no file'}. Nothing was written.")
    return 1 if journal.refused else 0


def _offline_report(args: Namespace, events: list[Event], settings: Settings) -> OfflineReport:
    project = args.project or current_project()
    for event in events:
        event["project"] = project
    try:
        return offline_report(events, settings, Embedder(stack_settings.current().embedding_model))
    except Unavailable as error:
        remark(f"thrice: only exact repeats are grouped: {error}")
        return offline_report(events, settings, None)


def _rules(args: Namespace, found: OfflineReport, settings: Settings) -> dict[str, Rule]:
    """The rules of the stack, if one is running, and those that the report's patterns would add."""
    stored: list[Rule] = []
    with suppress(Unavailable):
        stored = convert(Session(args.project).call("rules.wanted"), Wanted).rules
    keys = {key for rule in stored for key in rule.keys}
    with MemoryProject(settings).learner() as learner:
        for rule in stored:
            learner.set_rule(rule)
        for pattern in found.patterns:
            if pattern.id not in learner.rules and keys.isdisjoint(pattern_keys(pattern)):
                learner.update(pattern)
    return {rule.id: rule for rule in learner.rules.values()}
