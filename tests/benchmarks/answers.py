"""What the benchmarks with a language model share: saved answers, and intervals."""

import json
import threading

import numpy as np

from thrice.producers import ChatModel
from thrice.producers.agent.llm import CutShort

TIMEOUT_SECONDS = 1800  # a long prompt on one busy core


class SavedModel:
    """`THRICE_LLM_MODEL` at temperature 0. Answers are added to a file, so that a run resumes."""

    def __init__(self, path):
        self._model = ChatModel.from_environment(temperature=0, timeout=TIMEOUT_SECONDS)
        self.name, self._path, self._lock = self._model.name, path, threading.Lock()
        path.touch()
        saved = map(json.loads, path.read_text().splitlines())
        self._saved = {(each["model"], each["system"], each["user"]): each for each in saved}

    def complete(self, system, user):
        key = self.name, system, user
        answer = self._saved.get(key) or self._saved.setdefault(key, self._ask(system, user))
        if answer["cut"]:
            raise CutShort("length", answer["text"])
        return answer["text"]

    def _ask(self, system, user):
        answer = {"model": self.name, "system": system, "user": user}
        try:
            answer |= {"text": self._model.complete(system, user), "cut": False}
        except CutShort as error:
            answer |= {"text": error.text, "cut": True}
        with self._lock, self._path.open("a") as file:
            print(json.dumps(answer), file=file)
        return answer


def mean_and_interval(values, groups):
    """The mean and its 95% bootstrap interval. Values of one group are drawn together."""
    _, group = np.unique(groups, return_inverse=True)
    sums, sizes = np.bincount(group, np.asarray(values, float)), np.bincount(group)
    drawn = np.random.default_rng(0).integers(len(sums), size=(10_000, len(sums)))
    means = sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)
    return sums.sum() / sizes.sum(), *np.percentile(means, [2.5, 97.5])


def share(values, groups):
    return "{:.2f} ({:.2f} to {:.2f})".format(*mean_and_interval(values, groups))


def gain(values, controls, groups):
    """Each value is paired with the control at its place."""
    differences = np.asarray(values, float) - np.asarray(controls, float)
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*mean_and_interval(differences, groups))
