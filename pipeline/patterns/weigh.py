"""Whether a pattern deserves a rule, and if not, why."""

from thrice.pipeline.lessons.evidence import Background
from thrice.pipeline.patterns.pattern import Pattern
from thrice.pipeline.settings import Settings
from thrice.pipeline.trust.screen import quote


def weigh(pattern: Pattern, background: Background, settings: Settings) -> None:
    first = pattern.first
    pattern.text = (
        first.lesson or f"{quote(first.action, 60)} fails with {quote(first.cause, 100)}."
    )
    if pattern.ignored:
        pattern.reason, pattern.why = "ignored", "A person chose to ignore it."
    elif pattern.count < settings.min_count and not pattern.accepted:
        pattern.reason, pattern.why = "below_threshold", f"{pattern.count} of {settings.min_count}"
    else:
        pattern.reason, pattern.why = None, ""
    pattern.servable = pattern.reason is None
