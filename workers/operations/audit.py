"""What the runs show to be wrong. The caller, who has the rule files, looks for it in them."""

from thrice.pipeline.rules.audit import MIN_RUNS, Contradiction, contradictions
from thrice.workers.context import Keeper
from thrice.workers.jobs.archive import catch_up

PATTERNS = 2000


def known(keeper: Keeper, project: str) -> list[Contradiction]:
    catch_up(keeper, project)
    patterns = keeper.archive.patterns.page(project, 0, PATTERNS, MIN_RUNS)
    return contradictions(patterns, keeper.project(project).baseline())
