"""`thrice learn`."""

import time
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import convert

from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.rules.audit import Contradiction, StaleLine, contradictions
from thrice.pipeline.settings_merge import settings_for
from thrice.producers.environment.project import checkout, current_project
from thrice.producers.events import Event
from thrice.producers.events.harness_text import user_role
from thrice.producers.readers.files import Source
from thrice.workers.cli import keyboard
from thrice.workers.cli.commands import review
from thrice.workers.cli.commands.audit import files_here, stale_lines_here
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.importer import history, repositories, sources, summary
from thrice.workers.cli.importer.reading import Reading
from thrice.workers.cli.importer.summary import Learned
from thrice.workers.cli.output import emit, progress, remark, say, some
from thrice.workers.cli.session import Session, rule_files, session
from thrice.workers.config import given_settings

if TYPE_CHECKING:
    from thrice.workers.operations.listings import Totals
    from thrice.workers.operations.projects import FolderView
    from thrice.workers.operations.results import Page, PatternView, RuleView

Batches = Iterator[list[Event]]


def learn(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="files or folders (default: each agent's history of this checkout)",
    )
    parser.add_argument("--dry-run", action="store_true", help="show the result; change nothing")
    parser.epilog = (
        "Transcripts of several repositories each go to their own project, "
        "unless --project names one for them all."
    )
    return _run


def _run(args: Namespace) -> int:
    user_role()  # a wrong setting is told before anything is published
    project, reading = args.project or current_project(), Reading()
    found = _find(args.paths, reading)
    if found:
        others = {} if args.project or not args.paths else repositories.elsewhere(found)
        if others:
            shares = ", ".join(f"{n} to {name}" for name, n in Counter(others.values()).items())
            remark(f"Transcripts of other repositories go to their own projects: {shares}.")
            remark("To take them as one, name it with --project.")
        batches = _batches(reading, found, {s.path: others.get(s.path, project) for s in found})
        if args.dry_run:
            _tell(args, project, reading, _preview(batches, project))
        else:
            with session(args) as stack:
                _tell(args, project, reading, learned := _publish(stack, batches))
                if not args.json and any(one.project == project for one in learned):
                    _offer_review(stack, f" --project {project}" * bool(args.project))
    elif args.json:
        emit(summary.as_json(reading, []))
    else:
        summary.tell_skipped(reading)
    return int(reading.has_fault or bool(args.paths and not found))


def _tell(args: Namespace, project: str, reading: Reading, learned: list[Learned]) -> None:
    if args.json:
        return emit(summary.as_json(reading, learned))
    summary.tell_reading(reading)
    for one in learned:
        option = f" --project {one.project}" if args.project or one.project != project else ""
        summary.tell_learned(one, option, args.dry_run)
    if args.dry_run:
        say("\nNothing was changed. A real run also merges causes and adds earlier counts.")
    elif any(one.failures for one in learned):
        say("\n`thrice patterns` lists a project's causes, each with why it has no rule.")
    return summary.tell_skipped(reading)


def _offer_review(stack: Session, option: str) -> None:
    if not (items := review.waiting(stack)):
        return
    say(f"\n`thrice review{option}` goes through {some(len(items), 'item')}, one key each.")
    if keyboard.is_interactive() and keyboard.key("Review now? [y/n]", "yn\n", "n") != "n":
        review.go_through(stack, items)


def _find(paths: list[Path], reading: Reading) -> list[Source]:
    """The files to read, oldest first."""
    found = []
    with progress("Looking") as advance:
        for file in sources.named(paths) if paths else history.own_history():
            if isinstance(file, Source):
                found.append(file)
                advance(description=f"Looking, {len(found):,} files")
            else:
                reading.skip(file)
    chosen = list(sources.without_copies(found))
    found = [file for file in chosen if isinstance(file, Source)]
    for file in chosen:
        if not isinstance(file, Source):
            reading.skip(file)
    if not found and paths and reading.skipped != 1:  # a single file's reason was just given
        remark("thrice: no file there is in a format that thrice reads.")
    elif not found and not paths:
        remark(f"No agent's history of {checkout()} is in any of these folders:")
        for place in history.places():
            remark(f"  {place.folder}")
        remark("Name files of agents' runs (thrice learn PATH), or connect an agent (thrice init).")
    return sorted(found, key=lambda source: source.began)


def _batches(reading: Reading, found: list[Source], projects: dict[Path, str]) -> Batches:
    with progress("Reading", len(found)) as advance:
        yield from reading.batches(found, projects, advance)


def _publish(stack: Session, batches: Batches) -> list[Learned]:
    began = time.time()
    stack.attach()
    before: dict[str, tuple[int, set[str]]] = {}
    for batch in batches:
        for project in {event["project"] for event in batch} - before.keys():
            rules: list[RuleView] = stack.call("rules", project=project)
            totals: Totals = stack.call("totals", project=project)
            before[project] = totals["records"], {r["id"] for r in rules if not r["suggested"]}
        stack.send(batch)
    with progress("Counting, grouping and writing"):
        for project in before:
            stack.wait_and_report(project=project)
    order = sorted(before, key=lambda project: (project == stack.project, project))
    return [_learned(stack, project, began, *before[project]) for project in order]


def _learned(
    stack: Session, project: str, began: float, had_failures: int, had_rules: set[str]
) -> Learned:
    totals: Totals = stack.call("totals", project=project)
    rules: list[RuleView] = stack.call("rules", project=project)
    new_rules = [r["id"] for r in rules if r["status"] == "active" and r["id"] not in had_rules]
    page: Page[PatternView, int] = stack.call("patterns", project=project)
    failures, patterns = totals["records"], page["items"]
    folders: list[FolderView] = stack.call("folders", project=project)
    files = [str(Path(f["path"], path)) for f in folders for path in rule_files(f)]
    learned = Learned(project, failures, failures - had_failures, patterns, rules, new_rules, files)
    places = (
        Path(f["path"], name) for f in folders for name in (f["failures_dir"], f["learnings_dir"])
    )
    learned.record_folders = [str(place) for place in places if _was_written(place, began)]
    if project == stack.project:
        learned.stale_lines = _stale_lines(convert(stack.call("audit"), list[Contradiction]))
    return learned


def _was_written(folder: Path, since: float) -> bool:
    """Whether a Markdown or JSON file in the folder has changed since that time."""
    with suppress(OSError):
        files = (path for path in folder.iterdir() if path.suffix in (".md", ".json"))
        return any(path.stat().st_mtime >= since for path in files)
    return False


def _stale_lines(known: list[Contradiction]) -> list[StaleLine]:
    try:
        return stale_lines_here(known, files_here())
    except InvalidRequest as error:  # what was learned stands all the same
        remark(f"thrice: {error}")
        return []


def _preview(batches: Batches, here: str) -> list[Learned]:
    # Only a dry run needs the pipeline in this process.
    from thrice.workers.cli.importer.preview import Preview

    settings = settings_for(given_settings(checkout()).values)
    previews: defaultdict[str, Preview] = defaultdict(lambda: Preview(settings))
    for batch in batches:
        for event in batch:
            previews[event["project"]].take(event)
    learned = {project: preview.learned(project) for project, preview in sorted(previews.items())}
    if here in learned:
        known = previews[here].project
        learned[here].stale_lines = _stale_lines(
            contradictions(known.by_id.values(), known.baseline(), known.settings().mask)
        )
    return list(learned.values())
