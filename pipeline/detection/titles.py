"""The few words under which a record is listed."""

from thrice.pipeline.detection.signatures import states_fault
from thrice.pipeline.text.words import terms

MAX_LENGTH = 80
# A line with no other words says that something failed, but not what.
_ONLY_A_VERDICT = frozenset(
    terms(
        """fail failure error fatal exit code status command task build test check lint issue
        problem found summary message warning exception abort passed total s ms elifecycle err"""
    )
)


def title_of(text: str) -> str:
    line = text.partition("\n")[0]
    if len(line) <= MAX_LENGTH:
        return line
    cut = line[: MAX_LENGTH - 1]
    words = cut.rpartition(" ")[0]
    return (words if len(words) > MAX_LENGTH // 2 else cut).rstrip() + "…"


def error_title(diagnosis: str, line: str, call: str) -> str:
    """The line that states the cause, or the call where no line tells one failure from another."""
    if diagnosis == "time-out":
        return title_of(f"Timed out: {call}")
    if diagnosis == "silent":
        return title_of(f"Failed with {line}: {call}")
    if diagnosis == "red test" and not states_fault(line):
        return title_of(f"Tests failed: {call}")
    if call and _ONLY_A_VERDICT.issuperset(term for term in terms(line) if term.isalpha()):
        return title_of(f"{title_of(line)[:30]}: {call}" if line else call)
    return title_of(line)
