"""The learner for one project, in memory, with steps that are short to write."""

from itertools import count, zip_longest

import msgspec

from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.findings import Finding
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.observer import EpisodeState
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


class Team:
    """A project in memory. All that would be stored is written out and read back on the way."""

    def __init__(self, **settings):
        self.project = MemoryProject(Settings(**settings))
        self.records = []
        self._ids = count()

    def run(self, *events, episode=True):
        """Play one episode, or events that belong to none."""
        where = {"episode": f"run-{next(self._ids)}"} if episode else {}
        for event in events:
            self.take(where | event)
        return self

    def thrice(self, *events):
        return self.run(*events).run(*events).run(*events)

    def interleave(self, *runs):
        """Play episodes at once, a step of each in turn."""
        names = [f"run-{next(self._ids)}" for _ in runs]
        for steps in zip_longest(*runs):
            for name, step in zip(names, steps, strict=True):
                if step:
                    self.take(step | {"episode": name})
        return self

    def take(self, event):
        project = self.project
        event = clean({"id": next(self._ids), "project": "shop", **event})
        findings = stored(project.observe(event), list[Finding])
        if episode := event.get("episode"):
            project.episodes[episode] = stored(project.episodes[episode], EpisodeState)
        self.records += [item.record for item in project.learn(findings)]
        stored(project.baseline(), Baseline, msgspec.json)
        for id in project.resolve(getattr(each, "fingerprint", "") for each in findings).values():
            if id in project.by_id:
                project.by_id[id] = stored(project.by_id[id], Pattern, msgspec.json)

    @property
    def patterns(self):
        return self.project.by_id

    @property
    def rules(self):
        return self.with_status("active")

    def with_status(self, status):
        return [rule.text for rule in self.project.rules().values() if rule.status == status]

    @property
    def pattern(self):
        (only,) = self.patterns.values()
        return only

    def decide(self, **decisions):
        for name, value in decisions.items():
            setattr(self.pattern, name, value)
        with self.project.learner() as learner:
            learner.update(self.pattern)
        return self.pattern


def records_of(*events, **settings):
    return Team(**settings).run(*events).records
