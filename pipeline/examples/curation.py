"""All that one project's curation remembers, apart from the examples themselves."""

from msgspec import Struct, field

from thrice.pipeline.examples.contest import Contest, new_contest


class Curation(Struct):
    attempts: int = 0
    """Trajectories that ended in success or failure. Seeds are not attempts."""
    successes: int = 0
    exemplars: bool = True
    """Whether only each task's best example is served."""
    inferring: bool = False
    """Whether the episodes so far have been read for successes that nobody stated."""
    contest: Contest = field(default_factory=new_contest)

    @property
    def success_rate(self) -> float:
        return self.successes / self.attempts if self.attempts else 0.5
