"""Scores how well a guardrail applies to a query.

An exact match scores near 1. A match by meaning scores its cosine, and a guardrail with less
evidence needs a higher one.
"""

from collections.abc import Iterable
from typing import NamedTuple

from thrice.pipeline.guardrails.guardrail import Guardrail
from thrice.pipeline.guardrails.invocation import Invocation
from thrice.pipeline.guardrails.purposes import languages
from thrice.pipeline.guardrails.query import Query
from thrice.pipeline.text.concepts import concepts, notions
from thrice.pipeline.text.conflict import conflicts
from thrice.pipeline.text.paraphrase import differ, name_different_things
from thrice.pipeline.text.stance import stance
from thrice.pipeline.text.words import is_english, words

SAME_ERROR = 1.0
SAME_CALL = 0.95
SAME_COMMAND = 0.85
SAME_PROGRAM = 0.7
SAME_GOAL = 0.4
"""The cosine needed between a task and the mean of the guardrail's goals."""
SAME_JOB = 0.35
LIKE_ERROR = 0.65
TERM_BONUS = 0.1
LONG_QUERY = 12
"""For each so many topics in a query, one more is shared by chance."""
MAX_SERVED = 5


class Thresholds(NamedTuple):
    """The cosine needed with no term in common, with one, and with two or an exact name."""

    none: float
    one: float
    more: float


ESTABLISHED = Thresholds(0.38, 0.15, 0.1)
REPORTED = Thresholds(0.5, 0.3, 0.2)
UNCONFIRMED = Thresholds(0.65, 0.6, 0.5)


class Similarities(NamedTuple):
    text: float | None = None
    """None if the model could not be asked."""
    goals: float = 0.0


class Advice(NamedTuple):
    score: float
    guardrail: Guardrail


def relevance(query: Query, guardrail: Guardrail, near: Similarities) -> float:
    """From 0, for one that does not apply, to just under `SAME_ERROR`."""
    if not (query.is_english and is_english(guardrail.text)):
        near = Similarities()
    judge = {"task": _for_task, "action": _for_action, "error": _for_error}[query.kind]
    return min(judge(query, guardrail, near), SAME_CALL)


def best(found: Iterable[Advice]) -> list[Advice]:
    """The best few, without any that contradicts one that is better confirmed."""
    once: dict[str, Advice] = {}
    for advice in sorted(found, key=lambda advice: (-advice.score, *_most_confirmed_first(advice))):
        once.setdefault(advice.guardrail.pattern.id, advice)
    top = list(once.values())[: 2 * MAX_SERVED]
    kept: list[Advice] = []
    for advice in sorted(top, key=_most_confirmed_first):
        new = advice.guardrail
        contested = not new.rule and new.source != "tool"
        if not (contested and any(conflicts(new.text, old.guardrail.text) for old in kept)):
            kept.append(advice)
    return sorted(kept, key=lambda advice: -advice.score)[:MAX_SERVED]


def _most_confirmed_first(advice: Advice) -> tuple[bool, int, float]:
    """A sort key: rules first, then the most repeated, then the latest."""
    found = advice.guardrail
    return found.rule is None, -found.pattern.count, -found.pattern.last_seen


def _for_task(query: Query, guardrail: Guardrail, near: Similarities) -> float:
    if guardrail.source == "tool" and not guardrail.rule:
        return _by_meaning(query, guardrail, near) if guardrail.pattern.count > 1 else 0.0
    by_goal = (
        near.goals if near.goals >= (SAME_GOAL if guardrail.rule else UNCONFIRMED.none) else 0.0
    )
    if query.languages and guardrail.languages and query.languages.isdisjoint(guardrail.languages):
        # One project may mix languages, so a goal that named the same one still counts.
        return by_goal if query.languages & languages(" ".join(guardrail.goals)) else 0.0
    for goal in map(concepts, guardrail.goals):
        shared = len(goal & query.topics)
        if shared >= 2 and shared >= 0.6 * len(goal | query.topics):
            by_goal = max(by_goal, SAME_GOAL)
    jobs = (job for call in guardrail.calls for job in call.jobs)
    same_job = guardrail.rule and query.intents and not query.intents.isdisjoint(jobs)
    return max(by_goal, SAME_JOB if same_job else 0.0, _by_meaning(query, guardrail, near))


def _thresholds(guardrail: Guardrail) -> Thresholds:
    if guardrail.established:
        return ESTABLISHED
    return UNCONFIRMED if guardrail.source == "tool" else REPORTED


def _by_meaning(query: Query, guardrail: Guardrail, near: Similarities) -> float:
    shared = len(query.topics & guardrail.topics) + 2 * len(query.names & guardrail.names)
    shared //= 1 + len(query.topics) // LONG_QUERY
    if near.text is None:
        # Words alone: two in common, or one in a query that has little else.
        enough = shared >= 2 or (shared == 1 and len(query.topics) <= 3 and guardrail.established)
        return min(shared, 3) * 2 * TERM_BONUS if enough else 0.0
    bar = _thresholds(guardrail)
    # Under the threshold only the cause is embedded, so a query about the lesson is not near.
    covered = bar is REPORTED and shared * 2 > len(query.topics)
    if near.text < (ESTABLISHED.more if covered else bar[min(shared, 2)]):
        return 0.0
    return near.text + TERM_BONUS * (min(shared, 2) + bool(guardrail.rule))


def _for_error(query: Query, guardrail: Guardrail, near: Similarities) -> float:
    """The score for an error whose fingerprint is not the guardrail's."""
    if guardrail.source in ("user", "customer"):
        return _by_meaning(query, guardrail, near) if query.names & guardrail.names else 0.0
    cause = guardrail.pattern.first.cause[:300]
    if not set(words(guardrail.subject)) <= set(words(query.main_text)):
        return 0.0
    if guardrail.source == "report":
        apart = name_different_things(query.description, cause)
        score = 0.0 if apart else _by_meaning(query, guardrail, near)
        return score if score >= REPORTED.none else 0.0
    if differ(query.description, guardrail.pattern.first.template or cause, instructions=False):
        return 0.0
    said = notions(guardrail.pattern.first.template or cause)
    if len(said) >= 2 and said <= notions(query.description):
        return max(near.text or 0.0, LIKE_ERROR)
    return near.text if near.text and near.text >= LIKE_ERROR else 0.0


def _for_action(query: Query, guardrail: Guardrail, near: Similarities) -> float:
    if guardrail.source == "tool":
        if _follows(query, guardrail.pattern.fix):
            return 0.0
        by_call = (_repeats(call, guardrail) for call in query.calls)
        return max(*by_call, _imports(query, guardrail), 0.0)
    doing = [call for call in query.calls if not call.only_reads]
    banned = stance(guardrail.text).unwanted
    if any(ban <= call.terms for call in query.calls for ban in banned):
        return SAME_COMMAND
    named = bool(doing and query.names & guardrail.names)
    about = any(call.purpose & guardrail.topics for call in doing)
    if near.text is None:
        return SAME_GOAL if named or (about and guardrail.established) else 0.0
    bar = _thresholds(guardrail)
    needed = bar.more if named else bar.one + TERM_BONUS / 2 if about else UNCONFIRMED.none
    return near.text + TERM_BONUS * (named + about) if near.text >= needed else 0.0


def _repeats(call: Invocation, guardrail: Guardrail) -> float:
    """How closely the call repeats one that failed. Without a rule it must be the very same."""
    if guardrail.missing in (call.program.lower(), *call.launchers):
        return SAME_CALL
    failed = [known for known in guardrail.calls if known.program == call.program]
    if not call.program or not failed or _is_unaffected(call, failed, guardrail):
        return 0.0
    alike = any(known.shape == call.shape for known in failed)
    if not guardrail.rule:
        whole = call.shape == call.text or call.text in guardrail.pattern.first.action
        return SAME_PROGRAM if alike and whole and not call.only_reads else 0.0
    if alike or call.only_reads:
        return SAME_CALL if alike else 0.0
    heads = {known.head for known in failed}
    if call.head in heads:
        return SAME_COMMAND
    return SAME_PROGRAM if len(heads) > 2 or call.program in heads else 0.0


def _imports(query: Query, guardrail: Guardrail) -> float:
    return SAME_COMMAND if guardrail.missing in query.imports else 0.0


def _is_unaffected(call: Invocation, failed: list[Invocation], guardrail: Guardrail) -> bool:
    """Whether the failure takes an option or a name that this call does not have."""
    first = guardrail.pattern.first
    if first.diagnosis in ("unknown option", "missing task", "ignored path"):
        return guardrail.subject not in call.text.lower()
    # The error names what every failed call was aimed at, and this one is aimed elsewhere.
    blamed = set(words(first.cause)).intersection(*(known.targets for known in failed))
    aimed = len(call.targets) >= len(failed[0].targets)
    return bool(blamed) and aimed and blamed.isdisjoint(words(call.text))


def _follows(query: Query, fix: str) -> bool:
    """Whether the command already does what fixed it, such as setting a variable."""
    return bool(fix) and not fix.isalpha() and fix in query.text
