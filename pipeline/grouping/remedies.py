"""Merging patterns that the same remedy cures, however different their errors."""

from thrice.pipeline.fixes.failure import NAME
from thrice.pipeline.fixes.fix import Fix
from thrice.pipeline.fixes.miners.working_folder import ROOT
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.pattern import Pattern
from thrice.pipeline.model.record import NAMED_CHECKS

SAME_REMEDY = "the same remedy worked for both"
_KEYS = 2
# For these kinds of fix, one clean success is enough to identify the cause.
_CAUSE_SPECIFIC = ("runner", "without", "folder", "path", "formatter", "permission")
_PRODUCES = ("install", "sync", "generate", "codegen")


def remedy_keys(pattern: Pattern, fixes: list[Fix]) -> list[str]:
    """Keys for the pattern's well-proven remedies. Patterns that share a key are merged."""
    diagnosis = pattern.first.diagnosis
    if diagnosis == "reformatting hook":
        return [digest("remedy", diagnosis)]
    if diagnosis == "drift":
        return [digest("remedy", "folder", ROOT)]
    if diagnosis in ("declared work", "group"):
        return []
    # A linter's id may be cut off in some runs, and its message is the same.
    said = pattern.first.template if diagnosis == "check" else ""
    keys = [digest("remedy", "check", said)] if said.count(" ") > 3 else []
    for fix in fixes[:_KEYS]:
        if fix.kind in ("code", "argument", "then") or _looks_up(fix):
            continue
        # Red tests and findings have many causes under one fingerprint.
        if diagnosis in ("red test", *NAMED_CHECKS) and (
            fix.worked < 2 or fix.worked * 2 <= min(pattern.runs, 8)
        ):
            continue
        if fix.worked > 1 or _identifies_cause(fix):
            keys.append(digest("remedy", fix.kind, fix.term))
        if fix.kind in ("first", "instead", "formatter") and pattern.jobs:
            # An error that names a task's file differs each time, so also key by the job and its
            # fix.
            keys.append(digest("remedy", fix.kind, fix.term, pattern.jobs[0]))
    return keys


def shared_remedy(a: Pattern, b: Pattern) -> str | None:
    """Why the two are one pattern, or None."""
    if set(a.remedies).isdisjoint(b.remedies) or a.type != b.type or are_kept_apart(a, b):
        return None
    return SAME_REMEDY + (f" ({a.fix})" if a.fix == b.fix != "" else "")


def are_kept_apart(a: Pattern, b: Pattern) -> bool:
    """Whether a person has split the two, in which case they never merge again."""
    return any(variant.fingerprint in b.apart for variant in a.variants) or any(
        variant.fingerprint in a.apart for variant in b.variants
    )


def _identifies_cause(fix: Fix) -> bool:
    if fix.kind == "first":
        return fix.direct and fix.term.rpartition(" ")[2] in _PRODUCES
    return fix.direct and (fix.kind in _CAUSE_SPECIFIC or fix.term.endswith(("PATH", NAME)))


def _looks_up(fix: Fix) -> bool:
    """Whether the fix is only a call of another tool first, which identifies no cause."""
    return fix.kind == "first" and " " not in fix.term
