"""Database curation: several databases of examples compete, and the worst copies the best."""

from msgspec import Struct

FIRST_CHECKPOINT = 10
MAX_DATABASES = 32
_HISTORY = 20


class DatabaseStats(Struct):
    """How the attempts that drew on one database have fared."""

    attempts: int = 0
    recent: int = 0
    """Attempts since the last checkpoint."""
    wins: int = 0
    """Successes among the recent ones."""

    @property
    def rate(self) -> float:
        return self.wins / self.recent if self.recent else 0.0


class Checkpoint(Struct):
    tasks: int
    rates: list[float]
    best: int
    replaced: int | None
    """The worst database, which becomes a copy of the best; None if all tied."""


class Contest(Struct):
    """With one database there is no contest, and no checkpoint ever comes."""

    databases: list[DatabaseStats]
    next_checkpoint: int = FIRST_CHECKPOINT
    leader: int = 0
    checkpoints: list[Checkpoint] = []

    @property
    def is_on(self) -> bool:
        return len(self.databases) > 1

    @property
    def tasks(self) -> int:
        """How many attempts every database has had."""
        return min(stats.attempts for stats in self.databases)

    def note(self, database: int, success: bool) -> Checkpoint | None:
        """Count an attempt, and return the checkpoint that it completes."""
        stats = self.databases[database]
        stats.attempts += 1
        stats.recent += 1
        stats.wins += success
        if not self.is_on or self.tasks < self.next_checkpoint:
            return None
        self.next_checkpoint *= 2
        return self.judge()

    def judge(self) -> Checkpoint:
        """Rank the databases that have had attempts since the last checkpoint."""
        rates = [stats.rate for stats in self.databases]
        tried = [at for at, stats in enumerate(self.databases) if stats.recent] or [self.leader]
        best = max(tried, key=lambda at: (rates[at], at == self.leader))
        worst = min(tried, key=rates.__getitem__)
        replaced = worst if rates[worst] < rates[best] else None
        checkpoint = Checkpoint(self.tasks, rates, best, replaced)
        self.leader = best
        self.checkpoints = [*self.checkpoints, checkpoint][-_HISTORY:]
        for stats in self.databases:
            stats.recent = stats.wins = 0
        return checkpoint


def new_contest(populations: int = 0) -> Contest:
    return Contest([DatabaseStats() for _ in range(max(populations, 1))])
