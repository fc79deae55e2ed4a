"""A dry run: detects and counts in memory, with no stack and no model."""

from thrice.pipeline.memory import MemoryProject
from thrice.pipeline.model.findings import Finding
from thrice.pipeline.model.settings import Settings
from thrice.pipeline.requests.suggestions import MAX_TURNS, choose, is_lasting, patterns_in
from thrice.pipeline.requests.turns import TurnBuilder
from thrice.producers.environment.masking import masked
from thrice.producers.events import Event
from thrice.workers.cli.importer.summary import Learned
from thrice.workers.operations.listings import pattern_view
from thrice.workers.operations.rules import rule_view

BATCH = 1000


class Preview:
    """Learns one project in memory, starting from nothing. It does not group by meaning."""

    def __init__(self, settings: Settings) -> None:
        self.project = MemoryProject(settings)
        self._listener = TurnBuilder()
        self._seen: set[int] = set()
        self._findings: list[Finding] = []

    def take(self, event: Event) -> None:
        if (key := hash(event["id"])) in self._seen:
            return
        self._seen.add(key)
        self._listener.take(masked(event, self.project.settings().mask))
        self._findings += self.project.observe(event)
        if event["kind"] == "outcome":
            self.project.episodes.pop(event.get("episode", ""), None)
        if len(self._findings) >= BATCH:
            self._learn()

    def learned(self, name: str) -> Learned:
        self._learn()
        self._suggest(name)
        views = (
            pattern_view(p, self.project.rules().get(id)) for id, p in self.project.by_id.items()
        )
        patterns = sorted(views, key=lambda pattern: -pattern["count"])
        rules = [rule_view(rule) for rule in self.project.rules().values()]
        failures = sum(pattern["occurrences"] for pattern in patterns)
        active = [rule["id"] for rule in rules if rule["status"] == "active"]
        return Learned(name, failures, failures, patterns, rules, active)

    def _suggest(self, name: str) -> None:
        project, turns = self.project, list(self._listener.turns.values())[-MAX_TURNS:]
        wanted = patterns_in(name, turns, project.settings().min_count, [])
        wanted += sorted(filter(is_lasting, project.by_id.values()), key=lambda p: -p.last_seen)
        with project.learner() as learner:
            learner.suggest(choose(wanted, project.by_id, project.rules(), None))

    def _learn(self) -> None:
        self.project.learn(self._findings)
        self._findings = []
