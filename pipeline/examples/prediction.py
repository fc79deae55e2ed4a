"""The chance that a goal succeeds, from the goals that did and did not."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from thrice.producers.events import cut

MIN_ATTEMPTS = 50
MIN_OF_EACH = 10
MAX_ATTEMPTS = 2000

_SHARPNESS = 2
_RIDGE = 1
_NEWTON_STEPS = 25


def task_text(goal: str, observation: str) -> str:
    """The text to predict from: the goal and the first observation."""
    return f"{cut(goal, 700)}\n{cut(observation, 300)}".strip()


def shortfall(outcomes: Sequence[bool]) -> str | None:
    """Why nothing can be predicted from these outcomes yet, or None."""
    successes = sum(outcomes)
    failures = len(outcomes) - successes
    if len(outcomes) >= MIN_ATTEMPTS and min(successes, failures) >= MIN_OF_EACH:
        return None
    return (
        f"too little data: {successes} succeeded and {failures} failed; a prediction needs "
        f"{MIN_ATTEMPTS} outcomes, with at least {MIN_OF_EACH} of each"
    )


class Predictor:
    """Kernel ridge regression over unit vectors, with a sigmoid that turns its score into a chance.

    The sigmoid is fitted to the score that each attempt gets from all the others.
    """

    def __init__(self, vectors: Sequence[Any], outcomes: Sequence[bool]) -> None:
        self._vectors = np.array(vectors, dtype=np.float32)
        centred = np.array(outcomes) - np.mean(outcomes)
        inverse = np.linalg.inv(self._nearness(self._vectors) + _RIDGE * np.eye(len(centred)))
        self._weights = inverse @ centred
        left_out = centred - self._weights / inverse.diagonal()
        self._slope, self._offset = _fit_sigmoid(left_out, np.array(outcomes))
        # A negative slope is an artefact of leaving one out among similar attempts, so drop it.
        if self._slope < 0:
            self._slope, self._offset = _fit_sigmoid(0 * left_out, np.array(outcomes))

    def chance(self, vector: Sequence[float]) -> float:
        score = self._nearness(np.array(vector)) @ self._weights
        return float(_sigmoid(self._slope * score + self._offset))

    def _nearness(self, vectors: Any) -> Any:
        return np.exp(_SHARPNESS * (vectors @ self._vectors.T - 1))


def _fit_sigmoid(scores: Any, outcomes: Any) -> tuple[float, float]:
    """Platt's scaling, by Newton's method. His softened targets keep the slope finite."""
    successes, failures = outcomes.sum(), (~outcomes).sum()
    targets = np.where(outcomes, (successes + 1) / (successes + 2), 1 / (failures + 2))
    inputs, fitted = np.column_stack([scores, np.ones_like(scores)]), np.zeros(2)
    for _ in range(_NEWTON_STEPS):
        chances = _sigmoid(inputs @ fitted)
        curvature = (inputs.T * chances * (1 - chances)) @ inputs
        fitted += np.linalg.pinv(curvature) @ inputs.T @ (targets - chances)
    return fitted[0], fitted[1]


def _sigmoid(value: Any) -> Any:
    return (1 + np.tanh(value / 2)) / 2
