"""A test run in which no test ran, and another form of the command that ran some.

Detection takes the empty run for a failure, so `changed_call` finds the other form.
"""

from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.safety.screen import quote


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fact.record.diagnosis != "no tests" or fix is None or fix.kind not in ("instead", "runner"):
        return None
    return f"Run the tests with {quote(fix.quotes[0])}; {fact.call} runs none."
