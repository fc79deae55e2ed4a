"""A dry run: detects and counts in memory, with no stack and no model."""

from collections import defaultdict

from thrice.pipeline.grouping.counting import begin, tally
from thrice.pipeline.model.evidence import Background
from thrice.pipeline.model.findings import Finding, Sample
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import Record
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.observer import Episode, observe
from thrice.pipeline.rules.eligibility import weigh
from thrice.producers.events import Event
from thrice.workers.learning.summary import Learned
from thrice.workers.operations.listings import pattern_view


class Preview:
    """One project, as if it knew nothing yet. Only exact repeats are grouped."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._seen: set[int] = set()
        self._episodes: defaultdict[str, Episode] = defaultdict(Episode)
        self._patterns: dict[str, Pattern] = {}
        self._runs: set[tuple[str, str]] = set()
        self._background = Background()

    def take(self, event: Event) -> None:
        if (mark := hash(event["id"])) in self._seen:
            return
        self._seen.add(mark)
        state = self._episodes[event["episode"]] if event.get("episode") else Episode()
        for finding in observe(state, event, self._settings.detect):
            self._count(finding)
        if event["kind"] == "outcome":
            self._episodes.pop(event.get("episode", ""), None)

    def learned(self, project: str) -> Learned:
        for pattern in self._patterns.values():
            every = self._settings.count_every_occurrence
            pattern.count = pattern.occurrences if every else pattern.runs
            weigh(pattern, self._background, self._settings)
        patterns = sorted(map(pattern_view, self._patterns.values()), key=lambda p: -p["count"])
        rules = [p | {"status": "active", "in_file": False} for p in patterns if not p["reason"]]
        failures = sum(pattern["occurrences"] for pattern in patterns)
        return Learned(project, failures, failures, patterns, rules, [str(r["id"]) for r in rules])

    def _count(self, finding: Finding) -> None:
        if isinstance(finding, Sample):
            self._background.note(finding)
        elif isinstance(finding, Record):
            if finding.fingerprint not in self._patterns:
                self._patterns[finding.fingerprint] = begin(finding)
            run = finding.fingerprint, finding.run
            tally(self._patterns[finding.fingerprint], finding, run not in self._runs)
            self._runs.add(run)
        elif pattern := self._patterns.get(finding.fingerprint):
            pattern.variants[0].evidence.note(finding)
