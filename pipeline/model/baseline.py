"""Which jobs have worked in a project, and when."""

from msgspec import Struct, field

from thrice.pipeline.model.findings import SuccessfulCommand

MAX_JOBS = 400
_RECENT = 3


class CommandUsage(Struct, array_like=True):
    runs: int
    recent: list[float]
    """When it last worked, in different runs."""
    first: float = 0


class Baseline(Struct, omit_defaults=True):
    usage: dict[str, CommandUsage] = field(name="habits", default_factory=dict)
    """By job, the least recently seen job first."""

    def add(self, success: SuccessfulCommand) -> None:
        usage = self.usage.pop(success.job, None) or CommandUsage(0, [], success.time)
        usage.runs += 1
        usage.first = min(usage.first, success.time)
        usage.recent = sorted([*usage.recent, success.time])[-_RECENT:]
        self.usage[success.job] = usage
        if len(self.usage) > MAX_JOBS:
            oldest = list(self.usage)[: MAX_JOBS // 4]
            del self.usage[min(oldest, key=lambda job: self.usage[job].runs)]

    def remove(self, success: SuccessfulCommand) -> None:
        if usage := self.usage.get(success.job):
            usage.runs -= 1
            usage.recent = [time for time in usage.recent if time != success.time]
            if usage.runs <= 0:
                del self.usage[success.job]

    def worked(self, job: str, by: float) -> int:
        """In how many runs the job worked, if it had begun to by that time."""
        usage = self.usage.get(job)
        return usage.runs if usage and usage.first <= by else 0

    def worked_since(self, job: str, time: float) -> int:
        """In how many runs it worked after that time, up to three."""
        usage = self.usage.get(job)
        return sum(each > time for each in usage.recent) if usage else 0
