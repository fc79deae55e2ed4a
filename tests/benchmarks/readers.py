"""What the readers find, and what reading and redacting cost: `make bench-readers DATA=folder`.

Each subfolder of the folder is a row. Times are CPU time.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from thrice.producers.readers import Refusal, UnknownFormat, read
from thrice.producers.redact import redact

COLUMNS = (
    "files",
    "skipped",
    "refused",
    "episodes",
    "events",
    "steps",
    "failed",
    "prompts",
    "wins",
)
REPEATS = 5


def offline_report(folder):
    counts, events = Counter(), []
    started = time.process_time()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        try:
            items = list(read(path))
        except UnknownFormat:
            counts["skipped"] += 1
            continue
        counts["files"] += 1
        counts["refused"] += sum(isinstance(item, Refusal) for item in items)
        events += [item for item in items if not isinstance(item, Refusal)]
    seconds = time.process_time() - started
    counts["episodes"] = len({event["episode"] for event in events if "episode" in event})
    for event in events:
        counts["events"] += 1
        counts["steps"] += event["kind"] == "step"
        counts["failed"] += bool(event.get("exit_code") or event.get("error"))
        counts["prompts"] += event.get("role") in ("user", "customer")
        counts["wins"] += event.get("success") is True
    return counts, events, seconds


def free_text(event):
    """What a worker redacts: all but ids and other names."""
    for name in ("goal", "text", "input", "output", "error", "reasoning", "cause", "lesson"):
        yield from strings(event.get(name))


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def redaction_seconds(texts):
    started = time.process_time()
    for text in texts:
        redact(text)
    return time.process_time() - started


def main(data):
    print(f"{'':24}", *(f"{name:>8}" for name in (*COLUMNS, "events/s", "chars", "redact µs")))
    for folder in sorted(filter(Path.is_dir, Path(data).iterdir())):
        counts, events, seconds = offline_report(folder)
        row = [counts[name] for name in COLUMNS]
        if events:
            texts = [text for event in events for text in free_text(event)]
            best = min(redaction_seconds(texts) for _ in range(REPEATS))
            row += [round(len(events) / seconds), sum(map(len, texts)) // len(events)]
            row += [round(best / len(events) * 1e6, 1)]
        print(f"{folder.name[:24]:24}", *(f"{cell:>8,}" for cell in row))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
