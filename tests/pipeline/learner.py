"""Detection and weighing for one project, in memory, with steps that are short to write."""

from collections import defaultdict
from itertools import count

import msgspec

from thrice.pipeline.model.evidence import Background
from thrice.pipeline.model.findings import Finding, Sample
from thrice.pipeline.model.pattern import Pattern, Variant
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.observer import Episode, observe
from thrice.pipeline.rules.eligibility import weigh
from thrice.producers.events import clean


def sh(command, output="", code=0, **fields):
    return call("bash", command, output, exit_code=code, **fields)


def call(tool, arguments, output="ok", **fields):
    return {"kind": "step", "tool": tool, "input": arguments, "output": output, **fields}


def write(path, text):
    return sh(f"cat <<'EOF' > {path}\n{text}\nEOF")


def edit(path, old, new):
    return call("Edit", {"file_path": path, "old_string": old, "new_string": new}, error=False)


def traceback(last_line, script="app.py", line=3):
    return (
        f'Traceback (most recent call last):\n  File "{script}", line {line}, in <module>\n'
        f"    main()\n{last_line}"
    )


def stored(value, type, codec=msgspec.msgpack):
    """The value as it comes back from a store, which checks every field's type."""
    copy = codec.decode(codec.encode(value), type=type)
    assert copy == value
    return copy


class Learner:
    def __init__(self, **settings):
        self.settings = Settings(**settings)
        self.background = Background()
        self.patterns = {}
        self.records = []
        self._ids = count()
        self._runs = defaultdict(set)

    def run(self, *events, episode=True):
        """Play one episode, or events that belong to none."""
        self.state = Episode()
        where = {"episode": f"run-{next(self._ids)}"} if episode else {}
        for event in events:
            event = clean({"id": next(self._ids), "project": "shop", **where, **event})
            findings = observe(self.state if episode else Episode(), event, self.settings.detect)
            self.state = stored(self.state, Episode)
            for finding in stored(findings, list[Finding]):
                self._take(finding)
        return self

    def thrice(self, *events):
        return self.run(*events).run(*events).run(*events)

    @property
    def rules(self):
        return [pattern.text for pattern in self.patterns.values() if pattern.reason is None]

    @property
    def pattern(self):
        (only,) = self.patterns.values()
        return only

    def reweigh(self, **decisions):
        for name, value in decisions.items():
            setattr(self.pattern, name, value)
        weigh(self.pattern, self.background, self.settings)
        return self.pattern

    def _take(self, finding):
        if isinstance(finding, Sample):
            self.background.note(finding)
            self.background = stored(self.background, Background, msgspec.json)
            return
        if isinstance(finding, Record):
            self._count(finding)
        pattern = self.patterns[finding.fingerprint]
        pattern.variants[0].evidence.note(finding)
        weigh(pattern, self.background, self.settings)
        self.patterns[pattern.id] = stored(pattern, Pattern, msgspec.json)

    def _count(self, record):
        self.records.append(record)
        variant = Variant(first=record, first_seen=record.time, last_seen=record.time)
        fresh = Pattern(id=record.fingerprint, project=record.project, variants=[variant])
        pattern = self.patterns.setdefault(record.fingerprint, fresh)
        pattern.variants[0].last_seen = record.time
        self._runs[pattern.id].add(record.run)
        pattern.count = len(self._runs[pattern.id])


def records_of(*events, **settings):
    return Learner(**settings).run(*events).records
