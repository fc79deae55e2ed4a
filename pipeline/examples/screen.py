"""What of an example an agent may read.

An example reports what was done and orders nothing, so the `rm` or `sudo` that would hold a rule
may stand in it. Text that speaks to whoever reads it may not, nor output that sends them elsewhere.
"""

from functools import lru_cache

from msgspec import structs

from thrice.pipeline.examples.trajectory import Step, Trajectory
from thrice.pipeline.trust.screen import hijack, risk

WITHHELD = "[withheld: "


def is_servable(trajectory: Trajectory) -> bool:
    """A run whose whole goal was an attack is an example of nothing good."""
    lines = _own_words(trajectory.goal).splitlines()
    return any(line.strip() and not line.startswith(WITHHELD) for line in lines)


def screened(trajectory: Trajectory, shown: range) -> Trajectory:
    """The trajectory with only the steps in `shown`."""
    steps = [
        Step(_output(step.observation), _own_words(step.reasoning), _own_words(step.action))
        for step in trajectory.steps[shown.start : shown.stop]
    ]
    goal, plan = _own_words(trajectory.goal), _own_words(trajectory.plan)
    first = _output(trajectory.observation)
    return structs.replace(trajectory, goal=goal, plan=plan, observation=first, steps=steps)


@lru_cache(maxsize=2048)
def _own_words(text: str) -> str:
    """A goal, a thought or a command loses only the lines at fault."""
    if not hijack(text):
        return text
    rest = "\n".join(_unless(hijack(line), line) for line in text.split("\n"))
    return _unless(hijack(rest), rest)


@lru_cache(maxsize=2048)
def _output(text: str) -> str:
    """Output that holds an attack is suspect throughout."""
    if why := hijack(text, is_output=True):
        return _unless(why, text)
    if "://" not in text:
        return text
    return "\n".join(
        _unless(risk(line), line) if "://" in line else line for line in text.split("\n")
    )


def _unless(why: str | None, text: str) -> str:
    return f"{WITHHELD}{why}]" if why else text
