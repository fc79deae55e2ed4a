"""Noticing that what a rule warns against has started to work."""

from thrice.pipeline.fixes.scoring import mined_fix
from thrice.pipeline.model.evidence import Background
from thrice.pipeline.model.pattern import Pattern

_RUNS = 3


def recovered(pattern: Pattern, background: Background) -> str | None:
    """The failing command, if it has worked unchanged in several runs since the last failure."""
    fix = mined_fix(pattern, background)
    if fix and fix.way not in ("instead", "without", "then"):
        return None  # it works unchanged for every agent that follows the rule
    for variant in pattern.variants:
        for command in variant.evidence.commands:
            habit = background.habits.get(command)
            if habit and sum(time > pattern.last_seen for time in habit.recent) >= _RUNS:
                return command
    return None
