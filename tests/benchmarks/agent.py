"""Do retrieved examples help a language model? `Agent` plays Wordcraft with THRICE_LLM_MODEL.

The imitation policy of `bench-wordcraft` fills a real store from the training tasks. The model then
plays each held-out task with the examples that the store returns, with none, and with those for
another goal, which show the form of an action and nothing about the task.
"""

import argparse
import json
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks import crafting
from tests.benchmarks.answers import SavedModel, gain, share
from tests.benchmarks.wordcraft import BATCH, Learner
from tests.harness import Stack


def retrieved(recipes, training, tests):
    """The examples for each test task, best first."""
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        learner = Learner(stack, recipes, crafting.Imitator(), seed=0)
        for start in range(0, len(training), BATCH):
            learner.train(training[start : start + BATCH], attempt=0)
            stack.wait(seconds=600)
        return [learner.look_up(task) for task in tests]


def report(tasks, arms):
    """Tasks with one goal are much alike, so the intervals resample goals."""
    goals = [task["goal"] for task in tasks]
    print(f"{len(tasks)} tasks with {len(set(goals))} goals, and 95% intervals:")
    wins = {arm: [game.won for game in games] for arm, games in arms.items()}
    for arm, games in arms.items():
        valid = sum(game.valid_steps for game in games)
        steps = sum(len(game.steps) for game in games)
        print(f"  {arm:12}{sum(wins[arm]):3} won, {share(wins[arm], goals)};", end=" ")
        cut = sum(not game.over for game in games)
        print(f"{valid} of {steps} actions named two things in hand; {cut} games were cut short")
    for control in ("no examples", "unrelated"):
        print(f"  gain over {control}:", gain(wins["retrieval"], wins[control], goals))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds alchemy2.json, at any depth")
    parser.add_argument("--tests", type=int, default=40, help="test tasks")
    parser.add_argument("-k", type=int, default=2, help="examples in a prompt, up to 10")
    parser.add_argument("--steps", type=int, default=crafting.MAX_STEPS, help="in a game")
    parser.add_argument("--reasoning", action="store_true", help="think before each action")
    parser.add_argument("--keep", type=Path, help="a folder for examples and answers, to resume")
    parser.add_argument("--parallel", type=int, default=1, help="games at once")
    args = parser.parse_args()
    recipes, parts = crafting.load(args.data)
    tasks = parts["test"][: args.tests]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.parallel) as pool:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        player = crafting.ModelPlayer(SavedModel(folder / "answers.jsonl"), args.reasoning)
        if not (saved := folder / "examples.json").exists():
            saved.write_text(json.dumps(retrieved(recipes, parts["train"], parts["test"])))
        arms, jobs = {"no examples": [], "unrelated": [], "retrieval": []}, []
        found = list(zip(parts["test"], json.loads(saved.read_text()), strict=True))
        rng = random.Random(0)
        for task, own in found[: args.tests]:
            unrelated = rng.choice([each for other, each in found if other["goal"] != task["goal"]])
            for games, shown in zip(arms.values(), ([], unrelated, own), strict=True):
                games.append(crafting.Game(recipes, task, args.steps))
                jobs.append(pool.submit(player.play, games[-1], shown[: args.k], rng=None))
        for job in jobs:
            job.result()
    report(tasks, arms)


if __name__ == "__main__":
    main()
