"""What of an example an agent may read.

An example reports what was done and orders nothing, so the `rm` or `sudo` that would hold a rule
may stand in it. Text that speaks to whoever reads it may not, nor output that sends them elsewhere.
"""

from msgspec import structs

from thrice.pipeline.examples.trajectory import Step, Trajectory
from thrice.pipeline.safety.screen import injection_risk, risk

WITHHELD = "[withheld: "


def is_example(trajectory: Trajectory) -> bool:
    """Whether a screened trajectory is a success with a goal that was more than an attack."""
    lines = trajectory.goal.splitlines() if trajectory.success else []
    return any(line.strip() and not line.startswith(WITHHELD) for line in lines)


def screened(trajectory: Trajectory) -> Trajectory:
    """A failure is never shown, so it is left as it is."""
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
    """A goal, a thought or a command loses only the lines at fault."""
    if not injection_risk(text):
        return text
    rest = "\n".join(_unless(injection_risk(line), line) for line in text.split("\n"))
    return _unless(injection_risk(rest), rest)


def _output(text: str) -> str:
    """Output that holds an attack is suspect throughout."""
    if why := injection_risk(text, is_output=True):
        return _unless(why, text)
    if "://" not in text:
        return text
    return "\n".join(
        _unless(risk(line), line) if "://" in line else line for line in text.split("\n")
    )


def _unless(why: str | None, text: str) -> str:
    return f"{WITHHELD}{why}]" if why else text
