"""The game Wordcraft (Jiang et al., arXiv 2007.09185), and two players of it."""

import json
import re
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from thrice.pipeline.embedder import Embedder
from thrice.producers import Agent, Episode, Feedback
from thrice.producers.agent.llm import CutShort
from thrice.producers.events import BARE_TOOL

MAX_STEPS = 4
MADE = "You made "


def find(data, name):
    return min(data.rglob(name), default=None) or sys.exit(f"{data} holds no {name}")


def load(data):
    """The recipe book, and the tasks of each part: seed, train and test."""
    book = find(data, "alchemy2.json")
    recipes = defaultdict(list)
    for name, entity in json.loads(book.read_bytes())["entities"].items():
        for pair in entity["recipes"]:
            recipes[frozenset(pair)].append(name)
    parts = defaultdict(list)
    for task in map(json.loads, book.with_name("tasks_by_goal.jsonl").read_text().splitlines()):
        parts[task["part"]].append(task)
    return dict(recipes), parts


def keys(task):
    """The starting inventory takes the place of the plan, as the second key of retrieval."""
    return {"goal": task["goal"], "plan": ", ".join(task["inventory"])}


class Game:
    actions = "Name two things that you have, as in: water + fire."

    def __init__(self, recipes, task, max_steps=MAX_STEPS):
        self._recipes, self._task, self.goal = recipes, task, task["goal"]
        self.inventory, self.newest = list(task["inventory"]), []
        self.steps, self.max_steps, self.valid_steps = [], max_steps, 0
        self.won = self.over = False

    def reset(self):
        return f"You have {', '.join(self.inventory)}."

    def step(self, action):
        named = self._named(action)
        products = self._recipes.get(frozenset(named), []) if named else []
        made = [name for name in dict.fromkeys(products) if name not in self.inventory]
        self.inventory += made
        self.newest = made or self.newest
        self.won = self.goal in made
        said = f"{MADE}{', '.join(made)}." if made else "Nothing happens."
        if not named:
            said = f"Name two of these: {', '.join(self.inventory)}."
        self.steps.append((action, said))
        self.valid_steps += bool(named)
        self.over = self.won or self._is_lost()
        return Feedback(said, self.over, self.won, error=False)

    def _named(self, action):
        """The first two things in hand that the action names, in any sentence."""
        names = "|".join(map(re.escape, sorted(self.inventory, key=len, reverse=True)))
        found = re.findall(rf"(?<!\w)(?:{names})(?!\w)", action.lower())
        return found[:2] if len(found) > 1 else None

    def _is_lost(self):
        """Every task has a solution of two steps, so only the last step may be of no use."""
        left = self.max_steps - len(self.steps)
        if left != 1:
            return left < 1
        pairs = combinations_with_replacement(self.inventory, 2)
        return not any(self.goal in self._recipes.get(frozenset(pair), []) for pair in pairs)

    def events(self, episode, **task):
        """The game so far, as a finished episode."""
        call = {"kind": "step", "tool": BARE_TOOL, "error": False}
        events = [
            {"kind": "task", "task": str(self._task["id"]), **keys(self._task), **task},
            *(call | {"input": action, "output": said} for action, said in self.steps),
            {"kind": "outcome", "success": self.won},
        ]
        return [event | {"episode": episode} for event in events]


def solved(recipes, task):
    game = Game(recipes, task)
    for pair in task["solution"]:
        game.step(" + ".join(pair))
    assert game.won
    return game


class Imitator:
    """No language model: it plays the pair whose names are most like a pair that worked before.

    It has two fixed habits, to combine different things and to use what it has just made. It never
    sees the recipes, and keeps nothing from one game to the next.
    """

    def __init__(self):
        embed = Embedder().embed
        self._vector = cache(lambda name: np.array(embed(name), np.float32))

    def play(self, game, examples, rng):
        worked = [[self._vector(name) for name in pair] for pair in _productive(examples)]
        tried = set()
        while not game.won and len(game.steps) < game.max_steps:
            likeness = self._likeness(game.inventory, np.array(worked))
            scores = {
                (a, b): likeness[i, j]
                + (a != b)
                + 2 * (a in game.newest or b in game.newest)
                + rng.uniform(0, 0.05)
                for (i, a), (j, b) in combinations_with_replacement(enumerate(game.inventory), 2)
                if (a, b) not in tried
            }
            if not scores:
                return
            tried.add(pair := max(scores, key=scores.get))
            game.step(" + ".join(pair))

    def _likeness(self, names, worked):
        if not len(worked):
            return np.zeros((len(names), len(names)))
        cosines = np.einsum("nd,wsd->snw", np.array([self._vector(n) for n in names]), worked)
        ordered = (cosines[0][:, None] + cosines[1][None, :]).max(axis=2) / 2
        return np.maximum(ordered, ordered.T)


def _productive(examples):
    """A step's result is the next step's observation, and a success's last step made the goal."""
    for example in examples:
        steps = example["steps"]
        for step, after in zip(steps, [*steps[1:], {"observation": MADE}], strict=False):
            if after["observation"].startswith(MADE):
                yield step["action"].split(" + ")


class ModelPlayer:
    """A language model in thrice's agent loop.

    Goal and inventory are fixed, so every lookup of a game would return the same examples. They
    are handed in, as they are to the imitator, so that the same controls apply.
    """

    def __init__(self, model, reasoning=True):
        self._model, self._reasoning = model, reasoning

    def play(self, game, examples, rng):
        """An action that runs into the server's limit on tokens loses the game."""
        client = _Handed([_as_the_agent_sees(example) for example in examples])
        agent = Agent(client, self._model, planning=False, reasoning=self._reasoning)
        with suppress(CutShort):
            agent.run(f"Make {game.goal}.", game)


def _as_the_agent_sees(example):
    """The inventory was stored as the plan, to be a key. The agent meets it as an observation."""
    first, *later = example["steps"]
    steps = [first | {"observation": f"You have {example['plan']}."}, *later]
    return {"goal": f"Make {example['goal']}.", "steps": steps}


class _Handed:
    """Stands in for a `Client`. The benchmark publishes the finished game itself."""

    def __init__(self, examples):
        self._examples = examples

    def episode(self, goal, **details):
        return Episode(self, goal, None, details)

    def examples(self, *_, **__):
        return self._examples

    def guard(self, *_, **__):
        return []

    def publish(self, event):
        pass
