"""Removes prompt injections from an example before an agent reads it.

An example is a record and not an instruction, so it may hold `rm` or `sudo`, unlike a rule. Text
that addresses the reader is withheld, as is output that directs the reader to an outside address.
"""

from msgspec import structs

from thrice.pipeline.examples.trajectory import Step, Trajectory
from thrice.pipeline.safety.screen import injection_risk, risk

WITHHELD = "[withheld: "


def is_example(trajectory: Trajectory) -> bool:
    """Whether a screened trajectory is a success, and some of its goal was not withheld."""
    lines = trajectory.goal.splitlines() if trajectory.success else []
    return any(line.strip() and not line.startswith(WITHHELD) for line in lines)


def screened(trajectory: Trajectory) -> Trajectory:
    """The trajectory with injections withheld. A failure is never shown, so is not screened."""
    if not trajectory.success:
        return trajectory
    steps = [
        Step(_output(step.observation), _own_words(step.reasoning), _own_words(step.action))
        for step in trajectory.steps
    ]
    goal, plan = _own_words(trajectory.goal), _own_words(trajectory.plan)
    first = _output(trajectory.observation)
    return structs.replace(trajectory, goal=goal, plan=plan, observation=first, steps=steps)


def _own_words(text: str) -> str:
    """A goal, a thought or a command, with only the offending lines withheld."""
    if not injection_risk(text):
        return text
    rest = "\n".join(_unless(injection_risk(line), line) for line in text.split("\n"))
    return _unless(injection_risk(rest), rest)


def _output(text: str) -> str:
    """A tool's output, withheld whole if it holds an injection."""
    if why := injection_risk(text, is_output=True):
        return _unless(why, text)
    if "://" not in text:
        return text
    return "\n".join(
        _unless(risk(line), line) if "://" in line else line for line in text.split("\n")
    )


def _unless(why: str | None, text: str) -> str:
    return f"{WITHHELD}{why}]" if why else text
