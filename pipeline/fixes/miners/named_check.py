"""A linter's or a hook's check that keeps firing on code that the agent has just written.

`detection.checks` finds it. The remedy is to write the code otherwise, so there are no candidates.
"""

from collections import Counter

from thrice.pipeline.fixes.fix import Fact, Fix, listed
from thrice.pipeline.model.record import NAMED_CHECKS
from thrice.pipeline.safety.screen import quote

_MAX_HOOKS = 3
MAX_MESSAGE = 120


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    record = fact.record
    if record.diagnosis == "reformatting hook":
        variants = sorted(fact.pattern.variants, key=lambda each: -each.evidence.runs)
        ids = sorted({each.first.subject for each in variants[:_MAX_HOOKS]} - {""})
        hooks = listed(ids) or "they"
        rewrite = "rewrites" if len(ids) == 1 else "rewrite"
        return (
            "Run the commit hooks on changed files before committing, and stage the result; "
            f"{hooks} {rewrite} files, which fails the commit."
        )
    if record.diagnosis == "commit check" and fix is None:
        return f"Run {quote(record.subject)} before committing; a commit hook keeps failing on it."
    if record.diagnosis in NAMED_CHECKS and fix is None:
        said = " and ".join(quote(message) for message in _usual_messages(fact))
        reports = f"reporting {said}" if said else f"failing {fact.call}"
        return f"Write code that passes {quote(record.subject, 70)}, which keeps {reports}."
    return None


def _usual_messages(fact: Fact) -> list[str]:
    """The check's commonest message, and a second one if that is frequent too."""
    causes = {cause for each in fact.pattern.variants for cause in each.evidence.causes}
    said = fact.record.cause.removesuffix(f" ({fact.record.subject})").rstrip(".")
    if len(causes) == 1 and "…" in fact.record.template and len(said) <= MAX_MESSAGE:
        return [said]  # the names in it are the check's own, since every run had them
    runs: Counter[str] = Counter()
    for variant in fact.pattern.variants:
        runs.update(variant.evidence.messages)
    usual = [
        message for nth, (message, count) in enumerate(runs.most_common(2)) if not nth or count > 2
    ]
    return sorted(message for message in usual if message.strip("… "))
