"""Rules, patterns and a stand-in for the store's side of writing a file."""

from datetime import datetime

from thrice.pipeline.files.rule_files.compose import Wanted
from thrice.pipeline.files.rule_files.manual_edits import apply_edit
from thrice.pipeline.files.rule_files.rule_file import RuleFile
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.rule import Rule

NOON = datetime(2026, 5, 4, 12).timestamp()


def rule(text, **fields):
    id = digest(text)[:10]
    defaults = {
        "id": id,
        "pattern": id,
        "project": "shop",
        "type": "ERROR",
        "title": f"title {id}",
        "cause": f"cause {id}",
        "count": 3,
        "status": "active",
        "promoted": NOON,
    }
    return Rule(text=text, **defaults | fields)


def record(cause, number=0, **fields):
    id = digest(cause, str(number))
    defaults = {
        "id": id,
        "event": f"event-{id}",
        "project": "shop",
        "time": NOON,
        "type": "ERROR",
        "title": cause,
        "fingerprint": digest(cause),
        "run": id,
        "source": "report",
    }
    return Record(cause=cause, **defaults | fields)


def pattern(text, first=None, **fields):
    first = first or record(f"cause of: {text}")
    fields = {"count": 3, "reason": None} | fields
    variant = Variant(first=first, first_seen=NOON, last_seen=NOON, occurrences=fields["count"])
    return Pattern(id=first.fingerprint, project="shop", variants=[variant], text=text, **fields)


def settle(path, format, rules, max_rules=25, max_bytes=4096, **wanted):
    """Write the rules, first taking the file's changes by hand into the list."""
    while True:
        written = RuleFile(path, format).write(Wanted(rules, max_rules, max_bytes, **wanted))
        if not written.pending_edits:
            return written
        for change in written.pending_edits:
            index = [each.id for each in rules].index(change.rule)
            rules[index] = apply_edit(rules[index], change) or rules[index]


def without_line(text, holding):
    return "".join(line for line in text.splitlines(keepends=True) if holding not in line)


def only_gained(old: bytes, new: bytes) -> bool:
    """Whether every line is still there, byte for byte and in order."""
    remaining = iter(new.splitlines(keepends=True))
    *whole, last = old.splitlines(keepends=True) or [b""]
    return all(line in remaining for line in whole) and (
        not last or any(line.startswith(last) for line in remaining)
    )
