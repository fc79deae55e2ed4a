"""The chance that a goal succeeds, from the goals that did and did not."""

from collections.abc import Sequence
from typing import Any

from thrice.producers.events import cut

MIN_ATTEMPTS = 50
MIN_OF_EACH = 10
MAX_ATTEMPTS = 2000

_FOLDS = 5
_TREES = 100


def situation(goal: str, observation: str) -> str:
    """All that is known before the first step."""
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
    """A random forest over embeddings, with sigmoid calibration."""

    def __init__(self, vectors: Sequence[Any], outcomes: Sequence[bool]) -> None:
        # scikit-learn takes a second and 80 MB, which a stack that never predicts is spared.
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.model_selection import StratifiedKFold

        forest = RandomForestClassifier(_TREES, random_state=0)
        folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
        self._model = CalibratedClassifierCV(forest, method="sigmoid", cv=folds, ensemble=False)
        self._model.fit(vectors, outcomes)

    def chance(self, vector: Sequence[float]) -> float:
        return float(self._model.predict_proba([vector])[0, 1])
