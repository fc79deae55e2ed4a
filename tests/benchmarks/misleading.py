"""Synthetic: whether exemplar curation removes examples that were planted to mislead.

Each Wordcraft task gets a true example. Half also get a false one, which claims that useless pairs
worked; it is published first and is as short, so it is the one served. The imitation policy then
plays the tasks with one spare thing in the inventory, each variant being a task of its own. Only
those games' lookups and outcomes tell the two kinds apart. Their successes are not shown in the
test, so that what is won back is won by curation and not by new examples.
"""

import argparse
import random
import statistics
from itertools import combinations
from pathlib import Path

from tests.benchmarks import crafting
from tests.benchmarks.crafting import MADE, Game
from tests.benchmarks.load import batched, scratch_stack

TASKS = 100
ROUNDS = 6
TRIALS = 5
SEEDS = range(3)


def false_example(recipes, task, rng):
    """Two steps that make nothing, reported as a success."""
    useless = [p for p in combinations(task["inventory"], 2) if frozenset(p) not in recipes]
    game = Game(recipes, task)
    game.steps = [(" + ".join(pair), f"{MADE}{task['goal']}.") for pair in rng.sample(useless, 2)]
    game.won = True
    return game


def can_mislead(recipes, task):
    return sum(frozenset(p) not in recipes for p in combinations(task["inventory"], 2)) >= 2


class Trial:
    def __init__(self, stack, recipes, player, k, seed, name):
        self._stack, self._recipes, self._player = stack, recipes, player
        self._k, self._seed, self._project = k, seed, f"{name}-{k}-{seed}"

    def publish(self, games):
        events = [event for episode, game in games.items() for event in game.events(episode)]
        self._stack.send(events, self._project)
        self._stack.wait(self._project, 600)

    def practise(self, variants):
        for batch in batched(variants, 50):
            self.publish({v["id"]: self._play(v, self._ask(v, self._k, v["id"])) for v in batch})

    def success(self, tasks):
        wins = []
        for task in tasks:
            found = self._ask(task, self._k * (ROUNDS + 1))
            shown = [e for e in found if not e["episode"].startswith("game")][: self._k]
            wins += [self._play(task, shown, trial).won for trial in range(TRIALS)]
        return statistics.mean(wins)

    def share_served(self, kind):
        items, after = [], 0
        while after is not None:
            page = self._stack.call("all_examples", project=self._project, after=after, steps=False)
            items, after = items + page["items"], page["next"]
        return statistics.mean(item["served"] for item in items if item["episode"].startswith(kind))

    def _ask(self, task, k, episode=None):
        asked = crafting.keys(task) | {"k": k, "episode": episode}
        return self._stack.call("examples", project=self._project, **asked)

    def _play(self, task, examples, trial=0):
        game = Game(self._recipes, task)
        self._player.play(game, examples, random.Random(f"{self._seed} {task['id']} {trial}"))
        return game


def measure(stack, recipes, pool, player, k, seed):
    rng = random.Random(seed)
    tasks = rng.sample(pool, TASKS)
    things = sorted({name for task in pool for name in task["inventory"]})
    true = {f"true-{task['id']}": crafting.solved(recipes, task) for task in tasks}
    false = {f"false-{task['id']}": false_example(recipes, task, rng) for task in tasks[::2]}
    trial = Trial(stack, recipes, player, k, seed, "clean")
    trial.publish(true)
    result = {"clean": trial.success(tasks)}

    trial = Trial(stack, recipes, player, k, seed, "planted")
    trial.publish(false)
    trial.publish(true)
    result |= {"planted": trial.success(tasks), "false served before": trial.share_served("false")}
    for number in range(ROUNDS):
        trial.practise(_variant(task, number, things, rng) for task in tasks)
    return result | {
        "curated": trial.success(tasks),
        "false served after": trial.share_served("false"),
    }


def _variant(task, number, things, rng):
    spare = rng.choice([name for name in things if name not in (task["goal"], *task["inventory"])])
    return task | {"id": f"game-{task['id']}-{number}", "inventory": [*task["inventory"], spare]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds alchemy2.json, at any depth")
    recipes, parts = crafting.load(parser.parse_args().data)
    pool = list({t["goal"]: t for t in parts["train"] if can_mislead(recipes, t)}.values())
    player = crafting.Imitator()
    print(f"Synthetic: {TASKS} tasks, half with a false example; means of {len(SEEDS)} seeds.")
    with scratch_stack() as stack:
        for k in (1, 3):
            results = [measure(stack, recipes, pool, player, k, seed) for seed in SEEDS]
            mean = {name: statistics.mean(each[name] for each in results) for name in results[0]}
            back = (mean["curated"] - mean["planted"]) / (mean["clean"] - mean["planted"])
            cells = ", ".join(f"{name} {value:.2f}" for name, value in mean.items())
            print(f"k = {k}: {cells}; {back:.0%} of the loss won back", flush=True)


if __name__ == "__main__":
    main()
