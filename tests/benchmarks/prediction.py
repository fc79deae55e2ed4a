"""How well `predict` tells from the question which recorded InterCode-SQL episodes succeeded.

For each of five fixed splits, 800 episodes are published to a new project and the rest are asked
about. Many questions are paraphrases, so a second kind of split keeps each reference query's
questions on one side.
"""

import argparse
import gzip
import json
import random
import statistics
from collections import defaultdict
from pathlib import Path

from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.benchmarks.crafting import find
from tests.benchmarks.load import scratch_stack

TRAINING_SHARE = 800 / 1034
SPLITS = range(5)


def load(data):
    """Each episode as its question, its reference query and whether it succeeded."""
    tasks = json.loads(find(data, "ic_spider_dev.json").read_bytes())
    runs = json.loads(gzip.decompress(find(data, "runs_*.json.gz").read_bytes()))
    return [
        (run["query"], tasks[run["task_id"]]["gold"], run["summary"]["max_reward"] == 1)
        for run in runs.values()
    ]


def split(episodes, seed, by_query):
    groups = defaultdict(list)
    for at, episode in enumerate(episodes):
        groups[episode[1] if by_query else at].append(episode)
    train, test = [], []
    for group in random.Random(seed).sample(list(groups.values()), len(groups)):
        (train if len(train) < round(TRAINING_SHARE * len(episodes)) else test).extend(group)
    return train, test


def chances(stack, project, train, test):
    events = [
        event | {"episode": str(at)}
        for at, (question, _, success) in enumerate(train)
        for event in ({"kind": "task", "goal": question}, {"kind": "outcome", "success": success})
    ]
    stack.send(events, project)
    stack.wait(project, 600)
    return [stack.call("predict", project=project, goal=goal)["chance"] for goal, _, _ in test]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds the tasks and recorded runs")
    episodes = load(parser.parse_args().data)
    with scratch_stack() as stack:
        for name, by_query in (("random split", False), ("split by query", True)):
            areas, said, were = [], [], []
            for seed in SPLITS:
                train, test = split(episodes, seed, by_query)
                found = chances(stack, f"split-{by_query}-{seed}", train, test)
                outcomes = [success for _, _, success in test]
                areas.append(roc_auc_score(outcomes, found))
                said, were = said + found, were + outcomes
            each = " ".join(f"{area:.3f}" for area in areas)
            print(f"{name}: mean AUROC {statistics.mean(areas):.3f} ({each})")
            brier, constant = brier_score_loss(were, said), statistics.pvariance(map(int, were))
            print(
                f"  Brier score {brier:.3f}; always giving the success rate scores {constant:.3f}"
            )
            observed, predicted = calibration_curve(were, said, n_bins=5, strategy="quantile")
            pairs = (f"{p:.2f} -> {o:.2f}" for p, o in zip(predicted, observed, strict=True))
            print("  predicted -> observed, by fifths:", ", ".join(pairs), flush=True)


if __name__ == "__main__":
    main()
