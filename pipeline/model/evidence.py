"""What is remembered of the runs that met one failure. Every part is bounded."""

from msgspec import Struct, field

from thrice.pipeline.model.findings import Attempt, Format1Clue
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.record import NAMED_CHECKS, Category, Record

MAX_OBSERVATIONS = 24
_MAX_BARE = 8
_MAX_ATTEMPTS = 6
_EXAMPLES = 4
_SAMPLES = 3
"""A rule is worded from this many first runs, so that later runs do not change its text."""


class Observation(Struct, array_like=True):
    """A failure in one run: its first category, and each retry that followed."""

    category: Category
    attempts: list[Attempt] = []
    dropped: int = 0
    """How many runs after this one had no retry, and were dropped to save space."""


class _Format1Lead(Struct, array_like=True):
    clue: Format1Clue
    runs: int
    last_run: str
    early: int = 0
    quotes: list[str] = []


class Evidence(Struct, omit_defaults=True):
    runs: int = 0
    observations: dict[str, Observation] = {}
    """The latest runs, oldest first. Those that show a try are kept longest."""
    lesson: str = ""
    """The first lesson that came with a record."""
    goals: list[str] = []
    actions: list[str] = []
    commands: dict[str, int] = {}
    """Runs by the shape of the failing call."""
    jobs: dict[str, int] = {}
    """Runs by the job of the failing call."""
    messages: dict[str, int] = {}
    """For a named check, runs by what it said, without the names in the code."""
    causes: list[str] = []
    """The different lines of the first few runs, or else the first two that differ."""
    shapes: list[str] = []
    """The failing calls of the first few runs."""
    words: list[str] = []
    """The failing commands of the first few runs, as typed."""

    # Format 1 kept totals in place of observations. They are converted as they are read.
    format1_work: int = field(name="work", default=0)
    format1_studied: int = field(name="studied", default=0)
    format1_leads: dict[str, _Format1Lead] = field(name="leads", default_factory=dict)

    def __post_init__(self) -> None:
        if self.format1_work or self.format1_studied or self.format1_leads:
            self._migrate()

    def add_record(self, record: Record) -> None:
        """Add a record's run, unless it is known already or its output forged thrice's markers."""
        self.lesson = self.lesson or record.lesson
        if record.forged or (run := _key(record.run)) in self.observations:
            return
        self.runs += 1
        self._keep(run, Observation(record.category))
        for examples, example in ((self.goals, record.goal), (self.actions, record.action)):
            if example and example not in examples and len(examples) < _EXAMPLES:
                examples.append(example)
        if record.source == "tool":
            _count_key(self.commands, record.command)
            _count_key(self.jobs, record.job)
            if record.diagnosis in NAMED_CHECKS:
                _count_key(self.messages, record.template)
            if len(self.shapes) < _SAMPLES or len(self.causes) == 1:
                self.causes = list(dict.fromkeys([*self.causes, record.cause]))
            self.shapes = [*self.shapes, record.command][:_SAMPLES]
            self.words = [*self.words, record.words][:_SAMPLES]

    def add_attempt(self, run: str, attempt: Attempt, category: Category) -> None:
        """Add a retry to its run. `category` is used if that run's observation has been dropped."""
        observation = self.observations.get(key := _key(run)) or Observation(category)
        if attempt not in observation.attempts:
            observation.attempts = [*observation.attempts[1 - _MAX_ATTEMPTS :], attempt]
        self._keep(key, observation)

    def add_observations(self, other: "Evidence") -> None:
        """Add the retries that `other` has."""
        for run, observation in other.observations.items():
            if observation.attempts:
                known = self.observations.get(run, observation).attempts
                attempts = list(dict.fromkeys([*known, *observation.attempts]))
                self._keep(run, Observation(observation.category, attempts[-_MAX_ATTEMPTS:]))

    def _keep(self, run: str, observation: Observation) -> None:
        self.observations[run] = observation
        if len(self.observations) > MAX_OBSERVATIONS:
            runs, kept = list(self.observations), list(self.observations.values())
            bare = [at for at, each in enumerate(kept) if not each.attempts]
            at = bare[0] if len(bare) > _MAX_BARE else 0
            if at:
                kept[at - 1].dropped += 1 + kept[at].dropped
            del self.observations[runs[at]]

    def _migrate(self) -> None:
        """Convert format 1's totals into synthetic observations with the same proportions."""
        runs = min(self.runs, MAX_OBSERVATIONS)
        scale = runs / max(self.runs, 1)
        for run in range(runs):
            candidates = tuple(
                lead.clue.candidate([lead.clue.quote, *lead.quotes][run % (1 + len(lead.quotes))])
                for lead in self.format1_leads.values()
                if run < lead.runs * scale
            )
            attempts = [Attempt("passed", candidates)] if candidates else []
            if not candidates and runs - run <= self.format1_studied * scale:
                attempts = [Attempt("passed", edited=True)]
            category: Category = "work" if run < self.format1_work * scale else "mistake"
            self.observations[f"format1-{run}"] = Observation(category, attempts)
        self.format1_work, self.format1_studied, self.format1_leads = 0, 0, {}


def _key(run: str) -> str:
    return digest(run)[:10]


def _count_key(counts: dict[str, int], key: str) -> None:
    """Count the commonest few keys: a new one takes the place of one that was seen once."""
    if key not in counts and len(counts) >= _EXAMPLES:
        rarest = min(reversed(counts), key=counts.__getitem__)
        if counts[rarest] > 1:
            return
        del counts[rarest]
    counts[key] = counts.get(key, 0) + 1
