"""Whether self-generated examples help on Wordcraft, with goals that training never sees.

Each seed is a project on one real stack. A training game asks for ten examples, is played, and is
published; the store catches up after each batch. Test games name no episode and are not published.
After the curve, the training tasks are attempted again, so that curation has rivals to choose from.
"""

import argparse
import random
import statistics
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tests.benchmarks import crafting
from tests.benchmarks.crafting import Game
from tests.harness import Stack
from thrice.producers import ChatModel
from thrice.producers.transport import connect

K = 10
BATCH = 50
SEEDS = range(5)
T_95 = 2.776  # Student's t for five seeds
CHECKPOINTS = (0, 100, 400, 1000, 2000, 4000)


class Learner:
    """One seed's project."""

    def __init__(self, stack, recipes, player, seed):
        self.project = f"seed-{seed}"
        self._stack, self._recipes, self._player, self._seed = stack, recipes, player, seed
        self._link = connect(stack.redis_url, timeout=120)

    def ask(self, operation, **args):
        return self._link.call(operation, {"project": self.project, **args})

    def look_up(self, task, **args):
        return self.ask("examples", k=K, **crafting.keys(task), **args)

    def play(self, task, examples, attempt=0):
        """The same seed, task and attempt draw the same noise, so arms are paired."""
        game = Game(self._recipes, task)
        self._player.play(game, examples, random.Random(f"{self._seed} {task['id']} {attempt}"))
        return game

    def train(self, tasks, attempt):
        events = []
        for task in tasks:
            episode = f"{task['id']}-{attempt}"
            events += self.play(task, self.look_up(task, episode=episode), attempt).events(episode)
        self._stack.send(events, self.project)

    def stored(self):
        items, after = [], 0
        while after is not None:
            page = self.ask("all_examples", after=after)
            items, after = items + page["items"], page["next"]
        return items

    def test(self, tasks, curated):
        """Each arm's result on each task."""
        stored, rng = self.stored(), random.Random(self._seed)
        found = [self.look_up(task) for task in tasks]
        if curated:
            arms = {"highest Q": found} | _other_choices(stored, found, rng)
        else:
            arms = {"retrieval": found}
            arms["random retrieval"] = [rng.sample(stored, min(K, len(stored))) for _ in tasks]
        if all(example["seed"] for example in stored):
            arms["no examples"] = [[] for _ in tasks]
        return {
            arm: [self.play(task, shown).won for task, shown in zip(tasks, lookups, strict=True)]
            for arm, lookups in arms.items()
        }


def _other_choices(stored, found, rng):
    """A task's examples share their keys, so choosing another changes no ranking of tasks."""
    rivals = defaultdict(list)
    for example in stored:
        rivals[example["task"]].append(example)
    choices = {
        "random Q": rng.choice,
        "lowest Q": lambda group: min(group, key=lambda example: example["quality"]),
    }
    arms = {}
    for arm, choose in choices.items():
        swap = {}
        for group in rivals.values():
            swap |= dict.fromkeys((example["episode"] for example in group), choose(group))
        arms[arm] = [[swap[example["episode"]] for example in examples] for examples in found]
    return arms


def measure(stack, recipes, parts, player, checkpoints, attempts):
    """Yields the attempts made so far, and each arm's wins by seed and test task."""
    learners = [Learner(stack, recipes, player, seed) for seed in SEEDS]
    for learner in learners:
        for task in parts["seed"]:
            seeded = crafting.solved(recipes, task).events(f"seed-{task['id']}", seed=True)
            stack.send(seeded, learner.project)
    stack.wait(seconds=600)
    most = checkpoints[-1]
    spans = [(0, *span) for span in zip((0, *checkpoints), checkpoints, strict=False)]
    with ThreadPoolExecutor(len(learners)) as pool:
        for attempt, first, last in spans + [(n, 0, most) for n in range(1, attempts)]:
            for start in range(first, last, BATCH):
                batch = parts["train"][start : min(start + BATCH, last)]
                for job in [pool.submit(learner.train, batch, attempt) for learner in learners]:
                    job.result()
                stack.wait(seconds=600)
            jobs = [pool.submit(learner.test, parts["test"], attempt > 0) for learner in learners]
            results = [job.result() for job in jobs]
            arms = {arm: np.array([wins[arm] for wins in results], float) for arm in results[0]}
            yield attempt * most + last, arms


def over_seeds(wins):
    """The mean, and half its 95% interval."""
    means = wins.mean(axis=1)
    return means.mean(), T_95 * statistics.stdev(means) / len(means) ** 0.5


def show_gain(name, gain):
    """Seeds share their test tasks, so the interval over tasks is given too."""
    mean, spread = over_seeds(gain * 100)
    by_task = 196 * statistics.stdev(gain.mean(axis=0)) / gain.shape[1] ** 0.5
    print(f"  {name}: {mean:+.1f} points (±{spread:.1f} over seeds, ±{by_task:.1f} over tasks)")


def plot(curve, player, path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure((6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    lines = {arm: [curve[n][arm] for n in curve] for arm in ("retrieval", "random retrieval")}
    lines["seeds only"] = [curve[0]["retrieval"]] * len(curve)
    for (arm, results), style in zip(lines.items(), ("o-", "s-", "--"), strict=True):
        means, spreads = np.array([over_seeds(wins * 100) for wins in results]).T
        axes.plot(list(curve), means, style, label=arm, markersize=4)
        axes.fill_between(list(curve), means - spreads, means + spreads, alpha=0.15)
    axes.set(xlabel="training tasks attempted", ylabel="success on held-out goals (%)")
    axes.set_title(f"Wordcraft, played by {player}\nfive seeds, 95% intervals", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "thrice"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds alchemy2.json, at any depth")
    parser.add_argument("--tasks", type=int, default=CHECKPOINTS[-1], help="training tasks")
    parser.add_argument("--tests", type=int, help="test tasks (default: all)")
    parser.add_argument("--attempts", type=int, default=2, help="for each training task")
    parser.add_argument("--model", action="store_true", help="play with THRICE_LLM_MODEL")
    parser.add_argument("--plot", type=Path, metavar="SVG")
    args = parser.parse_args()
    model = ChatModel.from_environment(temperature=0.1) if args.model else None
    player = crafting.ModelPlayer(model) if model else crafting.Imitator()
    name = model.name if model else "an imitation policy, not a language model"
    recipes, parts = crafting.load(args.data)
    parts["test"] = parts["test"][: args.tests]
    checkpoints = [*(n for n in CHECKPOINTS if n < args.tasks), args.tasks]

    print(f"Success on {len(parts['test'])} held-out tasks, played by {name}.")
    curve = {}
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        for made, arms in measure(stack, recipes, parts, player, checkpoints, args.attempts):
            cells = ("{} {:.3f} ±{:.3f}".format(arm, *over_seeds(arms[arm])) for arm in arms)
            print(f"{made:6} attempts:", ", ".join(cells), flush=True)
            if made <= args.tasks:
                curve[made] = arms
            if made == args.tasks:
                show_gain("over seeds only", arms["retrieval"] - curve[0]["retrieval"])
                show_gain("over random retrieval", arms["retrieval"] - arms["random retrieval"])
                if args.plot:
                    plot(curve, name, args.plot)
            elif made > args.tasks:
                for control in ("random Q", "lowest Q"):
                    show_gain(f"highest Q over {control}", arms["highest Q"] - arms[control])


if __name__ == "__main__":
    main()
