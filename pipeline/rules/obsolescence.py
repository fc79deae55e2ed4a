"""Noticing that what a rule warns against has started to work."""

from thrice.pipeline.model.baseline import Baseline
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.rules.eligibility import assess
from thrice.pipeline.rules.enforcement import failing_starts

_RUNS = 3


def job_that_works_again(pattern: Pattern, baseline: Baseline) -> str | None:
    """The failing job, if it has worked unchanged in several runs since the last failure."""
    found = assess(pattern, baseline)
    # Success counts only for a call that the rule warns against. Otherwise the rule may be why it
    # works.
    avoided = failing_starts(pattern, found.fix).split("; ")
    bare = not found.fix and not found.worked
    for job in pattern.jobs:
        warned_against = bare or any(f"{job} ".startswith(f"{start} ") for start in avoided)
        if warned_against and baseline.worked_since(job, pattern.last_seen) >= _RUNS:
            return job
    return None
