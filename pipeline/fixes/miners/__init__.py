"""A failure and a retry in, candidate fixes out; a proven fix in, the rule's sentence out.

A miner is a module for one kind of fix, with `candidates(failure, retry)`, `sentence(fact, fix)`,
or both. The first sentence that is not None is the rule.
"""

from thrice.pipeline.fixes.failure import Failure, Retry
from thrice.pipeline.fixes.fix import Fact, Fix
from thrice.pipeline.fixes.miners import (
    added_code,
    changed_call,
    changed_request,
    empty_success,
    named_check,
    preparation,
    refusal,
    working_folder,
    wrong_path,
)
from thrice.pipeline.model.findings import FixCandidate

# If one of these miners finds a candidate, no other miner is asked.
_DECISIVE = (wrong_path.candidates, working_folder.candidates, preparation.formatter)
_OTHERS = (
    refusal.candidates,
    changed_request.candidates,
    preparation.candidates,
    added_code.candidates,
)
_SENTENCES = (
    refusal.sentence,
    wrong_path.sentence,
    working_folder.sentence,
    preparation.sentence,
    named_check.sentence,
    empty_success.sentence,
    changed_request.sentence,
    changed_call.sentence,
    added_code.sentence,
)


def candidates(failure: Failure, retry: Retry) -> tuple[FixCandidate, ...]:
    for mine in _DECISIVE:
        if found := mine(failure, retry):
            return tuple(found)
    if changed := changed_call.candidates(failure, retry):
        # Other commands in between are ignored. If one of them installed or set up something, it
        # gets the credit in place of the changed call.
        setup = tuple(filter(preparation.sets_up, retry.between))
        retry, changed = retry._replace(between=setup), [] if setup else changed
    return (*changed, *(candidate for mine in _OTHERS for candidate in mine(failure, retry)))


def sentence(fact: Fact, fix: Fix | None) -> str | None:
    return next(filter(None, (word(fact, fix) for word in _SENTENCES)), None)
