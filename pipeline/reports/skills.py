"""Sequences of steps that recur in successful episodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from thrice.pipeline.detection.outcome import outcome_of
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import call_of, shape
from thrice.pipeline.safety.screen import risk
from thrice.producers.events import Event

Steps = tuple[str, ...]

LONGEST = 8
MOST_CANDIDATES = 10
_GOALS = 3
_SEPARATE = 2
"""Part of a listed sequence is listed too only if this many times as many episodes took it."""


class Routine(Struct):
    """What one successful episode did."""

    goal: str
    steps: Steps


class Candidate(Struct):
    steps: Steps
    episodes: int
    goals: list[str]


def steps_of(events: Iterable[Event], overrides: Overrides) -> Steps:
    """The shapes of the calls that worked. Looking around and editing differ from task to task."""
    steps: list[str] = []
    for event in events:
        if event["kind"] == "step":
            for step in _shapes(event, overrides):
                if step and [step] != steps[-1:]:
                    steps.append(step)
    return tuple(steps)


def candidates(routines: list[Routine], least: int) -> list[Candidate]:
    """The sequences that at least `least` episodes took, those with most repeated steps first."""
    takers: dict[Steps, list[Routine]] = defaultdict(list)
    for routine in routines:
        for sequence in set(_sequences(routine.steps)):
            takers[sequence].append(routine)
    common = [steps for steps, found in takers.items() if len(found) >= max(least, 2)]
    chosen: list[Candidate] = []
    for steps in sorted(common, key=lambda steps: (-len(takers[steps]) * (len(steps) - 1), steps)):
        candidate = Candidate(steps, len(takers[steps]), [])
        if not any(_repeats(candidate, other) for other in chosen):
            candidate.goals = _goals(takers[steps])
            chosen.append(candidate)
        if len(chosen) == MOST_CANDIDATES:
            break
    return chosen


def _goals(routines: list[Routine]) -> list[str]:
    """A few of the routines' goals, screened, since agents may read them."""
    goals = dict.fromkeys(routine.goal for routine in routines)
    return list(islice((goal for goal in goals if goal and not risk(goal)), _GOALS))


def _shapes(event: Event, overrides: Overrides) -> list[str]:
    call = call_of(event)
    if call.kind in ("read", "edit") or outcome_of(event, call, overrides) in ("failed", "void"):
        return []
    if call.kind != "shell":
        return [call.shape()]
    return [
        shape(command)
        for command in call.commands
        if command.role == "run" or (command.role == "chore" and command.program == "git")
    ]


def _sequences(steps: Steps) -> Iterator[Steps]:
    """Every sequence of two or more consecutive steps in which no step repeats."""
    for start in range(len(steps)):
        for end in range(start + 1, min(start + LONGEST, len(steps))):
            if steps[end] in steps[start:end]:
                break
            yield steps[start : end + 1]


def _repeats(candidate: Candidate, listed: Candidate) -> bool:
    """Whether it is mostly the same steps, in about as many episodes or fewer."""
    shared = len(set(candidate.steps) & set(listed.steps))
    alike = 2 * shared > min(len(candidate.steps), len(listed.steps))
    return alike and candidate.episodes < _SEPARATE * listed.episodes
