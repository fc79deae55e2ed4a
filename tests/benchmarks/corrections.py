"""How well corrections are heard in labelled conversations: `make bench-corrections DATA=folder`.

The folder holds `labels/corrections-*.jsonl`, whose lines name a transcript (`file`), a typed turn
in it (`uuid`), its `label` and whether it is `durable`. Turns labelled `unsure` are left out.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from thrice.pipeline.detection.corrections import Conversation, detect_corrections
from thrice.producers.events import clean
from thrice.producers.readers import Refusal, read


@dataclass
class Score:
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    def add(self, found, true):
        self.hits += found and true
        self.false_alarms += found and not true
        self.misses += true and not found

    @property
    def precision(self):
        return self.hits / max(1, self.hits + self.false_alarms)

    @property
    def recall(self):
        return self.hits / max(1, self.hits + self.misses)

    def __str__(self):
        return (
            f"precision {self.precision:.2f} ({self.hits} of {self.hits + self.false_alarms}), "
            f"recall {self.recall:.2f} ({self.hits} of {self.hits + self.misses})"
        )


def load_labels(data):
    return [
        json.loads(line)
        for path in sorted(Path(data).glob("labels/corrections-*.jsonl"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]


def heard_in(transcript):
    """The records of one transcript, by the id of the message that each came from."""
    conversations, records = {}, {}
    for raw in read(transcript):
        if not isinstance(raw, Refusal):
            event = clean({"project": "bench", "id": "", **raw})
            conversation = conversations.setdefault(event.get("episode"), Conversation())
            records |= {record.event: record for record in detect_corrections(conversation, event)}
    return records


def measure(data, labels=None):
    """Two scores: corrections among typed turns, and lasting ones among those found."""
    labels = load_labels(data) if labels is None else labels
    names = {label["file"] for label in labels}
    heard = {path.name: heard_in(path) for path in Path(data).rglob("*") if path.name in names}
    corrections, lasting = Score(), Score()
    for label in labels:
        if label["label"] == "unsure":
            continue
        record = heard[label["file"]].get(label["uuid"])
        is_correction = label["label"] != "other"
        corrections.add(record is not None, is_correction)
        if record is not None:
            lasting.add(record.lasting, bool(label["durable"]))
    return corrections, lasting


if __name__ == "__main__":
    if len(sys.argv) != 2 or not load_labels(sys.argv[1]):
        sys.exit("DATA must be a folder that holds labels/corrections-*.jsonl")
    for name, score in zip(("corrections", "lasting"), measure(sys.argv[1]), strict=True):
        print(f"{name:12} {score}")
