"""`thrice publish`."""

import os
import queue
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, BinaryIO

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.events import Event
from thrice.producers.readers.lines import read_events
from thrice.producers.readers.refusal import Refusal, UnknownFormat
from thrice.workers.cli.dispatch import Run
from thrice.workers.cli.output import emit, remark, say
from thrice.workers.cli.session import Session, session

if TYPE_CHECKING:
    from thrice.workers.operations.event_outcomes import EventOutcome

BATCH = 500
MAX_ERRORS = 1000
MAX_EXPLAINED = 1000


def publish(parser: ArgumentParser) -> Run:
    parser.add_argument("file", nargs="?", default="-", help="default: standard input")

    def run(args: Namespace) -> int:
        source = nullcontext(sys.stdin.buffer) if args.file == "-" else open(args.file, "rb")  # noqa: SIM115
        with source as stream, session(args) as stack:
            stack.attach(quiet=True)
            result = _publish(stack, stream, explain=sys.stdout.isatty() and not args.json)
        if args.json:
            emit(result)
        else:
            say(f"{result['accepted']} accepted, {result['refused']} refused.")
        return 1 if result["refused"] else 0

    return run


def _publish(stack: Session, stream: BinaryIO, explain: bool) -> dict[str, Any]:
    result: dict[str, Any] = {"accepted": 0, "refused": 0, "errors": []}
    episode = os.environ.get("THRICE_EPISODE")
    unexplained: list[Event] = []
    for batch in _batches(stream):
        events = [item for item in batch if not isinstance(item, Refusal)]
        for refusal in (item for item in batch if isinstance(item, Refusal)):
            remark(f"line {refusal.line}: {refusal.reason}")
            result["refused"] += 1
            result["errors"] += [refusal._asdict()] * (result["refused"] <= MAX_ERRORS)
        for event in events if episode else ():
            event.setdefault("episode", episode or "")
        stack.send(events)
        result["accepted"] += len(events)
        if explain:
            unexplained = (unexplained + events)[-MAX_EXPLAINED:]
            if stream.isatty():
                _explain_failures(stack, unexplained)
    if unexplained:
        _explain_failures(stack, unexplained)
    return result


def _batches(stream: BinaryIO) -> Iterator[list[Event | Refusal]]:
    """Yield events as they are read, so that a slow pipe's do not wait for a full batch."""
    items: queue.Queue[Event | Refusal | Exception | None] = queue.Queue(2 * BATCH)

    def read() -> None:
        try:
            for item in read_events(stream):
                items.put(item)
            items.put(None)
        except Exception as error:
            items.put(InvalidRequest(str(error)) if isinstance(error, UnknownFormat) else error)

    threading.Thread(target=read, daemon=True).start()
    batch: list[Event | Refusal] = []
    while (item := items.get()) is not None and not isinstance(item, Exception):
        batch.append(item)
        if len(batch) == BATCH or items.empty():
            yield batch
            batch = []
    yield batch
    if item is not None:
        raise item


def _explain_failures(stack: Session, events: list[Event]) -> None:
    """Print how each failure in the events was counted, and empty the list."""
    ids = defaultdict(list)
    for event in events:
        ids[event["project"]].append(event["id"])
    events.clear()
    for project in ids:
        stack.wait_and_report(project=project)
        failures: list[EventOutcome] = stack.call("fates", project=project, events=ids[project])
        for item in failures:
            say(f"[{item['type']}] {item['title']}\n    {item['fate']}")
        if not failures:
            say("No failure was found, so nothing was counted.")
