"""What is remembered in order to find fixes. Both structures are bounded."""

from msgspec import Struct

from thrice.pipeline.model.findings import Clue, Sample, Sequel
from thrice.pipeline.model.record import Record

_EXAMPLES = 4
_SAMPLES = 3
"""A rule is worded from the first few runs alone, so that its text stays put."""
_LEADS = 40
_HABITS = 200
_RECENT = 3


class Lead(Struct, array_like=True):
    """A clue, and how many runs left it."""

    clue: Clue
    runs: int
    last_run: str
    early: int = 0
    quotes: list[str] = []
    """How the next few runs wrote it."""


class Evidence(Struct, omit_defaults=True):
    """What agents did around the failures of one fingerprint."""

    runs: int = 0
    last_run: str = ""
    work: int = 0
    """The runs in which it looked like ordinary work."""
    studied: int = 0
    """The runs that went on as after finding a bug in the project."""
    lesson: str = ""
    """The first lesson that came with a record."""
    forged: bool = False
    goals: list[str] = []
    actions: list[str] = []
    commands: dict[str, int] = {}
    """Runs by the shape of the failing call."""
    causes: list[str] = []
    """The different lines of the first few runs, or else the first two that differ."""
    shapes: list[str] = []
    """The failing calls of the first few runs."""
    leads: dict[str, Lead] = {}

    def note(self, finding: Record | Sequel) -> None:
        if isinstance(finding, Record):
            self._note_record(finding)
            return
        self.studied += finding.studied
        for clue in finding.clues:
            self._note_clue(clue, finding.run[-40:])

    def add_sequels(self, later: "Evidence") -> None:
        """Take what later runs went on to do. Their records are noted apart."""
        self.studied += later.studied
        for key, lead in later.leads.items():
            if (own := self.leads.setdefault(key, lead)) is not lead:
                own.runs += lead.runs - (own.last_run == lead.last_run)
                own.early = min(own.runs, own.early + lead.early)
                own.last_run = lead.last_run
                own.quotes = [*own.quotes, lead.clue.quote, *lead.quotes][: _SAMPLES - 1]
        while len(self.leads) > _LEADS:
            self._drop_weakest_lead()

    def _drop_weakest_lead(self) -> None:
        del self.leads[min(self.leads, key=lambda key: self.leads[key].runs)]

    def _note_record(self, record: Record) -> None:
        self.lesson = self.lesson or record.lesson
        self.forged = self.forged or record.forged
        if record.run == self.last_run:
            return
        self.runs, self.last_run = self.runs + 1, record.run
        self.work += record.nature == "work"
        for examples, example in ((self.goals, record.goal), (self.actions, record.action)):
            if example and example not in examples and len(examples) < _EXAMPLES:
                examples.append(example)
        if record.source == "tool":
            _tally(self.commands, record.command)
            if len(self.shapes) < _SAMPLES or len(self.causes) == 1:
                self.causes = list(dict.fromkeys([*self.causes, record.cause]))
            self.shapes = [*self.shapes, record.command][:_SAMPLES]

    def _note_clue(self, clue: Clue, run: str) -> None:
        key = f"{clue.way} {clue.term}"
        lead = self.leads.get(key)
        if lead is None:
            if len(self.leads) >= _LEADS:
                self._drop_weakest_lead()
            self.leads[key] = Lead(clue, 1, run, int(clue.early))
        elif lead.last_run != run:
            lead.runs, lead.last_run = lead.runs + 1, run
            lead.early += clue.early
            if lead.runs <= _SAMPLES:
                lead.quotes.append(clue.quote)


class Habit(Struct, array_like=True):
    runs: int
    recent: list[float]
    """When it last worked, in different runs."""


class Background(Struct, omit_defaults=True):
    """What the agents of one project do anyway."""

    runs: int = 0
    habits: dict[str, Habit] = {}
    """By the shape of the command, the least recently seen first."""

    def note(self, sample: Sample) -> None:
        self.runs += sample.opens
        habit = self.habits.pop(sample.command, None) or Habit(0, [])
        habit.runs += 1
        habit.recent = sorted([*habit.recent, sample.time])[-_RECENT:]
        self.habits[sample.command] = habit
        if len(self.habits) > _HABITS:
            del self.habits[next(iter(self.habits))]

    def share(self, command: str) -> float:
        """The share of runs that use the command with no failure to prompt it."""
        habit = self.habits.get(command)
        return habit.runs / max(self.runs, habit.runs, _RECENT) if habit else 0


def _tally(counts: dict[str, int], key: str) -> None:
    """Count the commonest few keys: a new one takes the place of one that was seen once."""
    if key not in counts and len(counts) >= _EXAMPLES:
        rarest = min(reversed(counts), key=counts.__getitem__)
        if counts[rarest] > 1:
            return
        del counts[rarest]
    counts[key] = counts.get(key, 0) + 1
