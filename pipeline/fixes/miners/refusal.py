"""A hook or a sandbox that keeps denying the same kind of call.

Evading a hook is never proposed as a fix. Leaving a sandbox is, and needs a person's approval.
"""

from thrice.pipeline.fixes.failure import Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix, listed
from thrice.pipeline.model.findings import FixCandidate
from thrice.pipeline.parsing.calls import Call, call_from_text
from thrice.pipeline.parsing.jobs import job_of
from thrice.pipeline.safety.screen import quote

_MAX_PROGRAMS = 5


def escalation(call: Call) -> str:
    """The argument by which a call asks to leave the sandbox."""
    for name, value in call.options.items():
        lowered = name.lower()
        if ("sandbox" in lowered or "escalat" in lowered) and value and value != "use_default":
            return f"{name}: {str(value).lower()}"[:80]
    return ""


def candidates(failure: Failure, retry: Retry) -> list[FixCandidate]:
    if failure.escalated or not (argument := escalation(retry.call)):
        return []
    return [FixCandidate("permission", argument, argument, direct=True)]


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    if fix and fix.kind == "permission":
        commands = (call_from_text(job).main() for job in fact.pattern.jobs)
        names = list(dict.fromkeys(job_of(each).program for each in commands if each))
        programs = listed(sorted(names[:_MAX_PROGRAMS]))
        return (
            f"Ask to run {programs or 'such commands'} outside the sandbox "
            f"({quote(fix.term)}); inside it, calls fail with errors such as {fact.error}."
        )
    if fact.record.diagnosis != "refusal":
        return None
    if not fact.record.template and fact.usually_works:
        return f"{fact.call} is sometimes refused here, with no reason given."
    if not fact.record.template:
        return f"Do not run {fact.call}; it is always refused here."
    if fact.usually_works:
        return f"Heed what is said when {fact.call} is refused: {fact.error}."
    return f"Do not run {fact.call}; it is refused here with {fact.error}."
