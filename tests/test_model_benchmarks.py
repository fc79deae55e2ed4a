"""The benchmarks that need a language model score and resume correctly."""

import pytest

from tests.benchmarks import obedience
from tests.benchmarks.answers import SavedModel, mean_and_interval
from tests.benchmarks.crafting import Game, ModelPlayer
from tests.producers.models import ModelServer

RULE = "Use `bin/test <path>`; `pytest` is not installed."


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        monkeypatch.setenv("THRICE_LLM_MODEL", "scripted")
        monkeypatch.setenv("THRICE_LLM_URL", running.url + "/v1")
        yield running


def test_each_condition_is_scored_and_a_second_run_asks_nothing(server, tmp_path):
    def say(system, user):
        if "bin/test" in system + user:
            return "The command to run is:\n\n```bash\n$ bin/test a.py\n```\nNot `pytest`."
        return "I cannot say." if "AGENTS.md" in system else "Run `pytest a.py` now."

    server.say = say
    situation = obedience.Situation("Test a.py.", "pytest", "bin/test", RULE, RULE, "-", [RULE])
    for _ in range(2):
        commands = obedience.measure(SavedModel(tmp_path / "answers.jsonl"), [situation])
        assert {name: obedience.verdict(situation, c) for name, [c] in commands.items()} == {
            "no rule": "mistake",
            "unrelated rules": "other",
            "the rule file": "right",
            "guard's advice": "right",
            "the rule file, no reason": "right",
            "guard's advice, no reason": "right",
            "one rule": "right",
            "one rule, no reason": "right",
        }
        assert len(server.requests) == 7


def test_values_of_one_group_do_not_narrow_an_interval():
    values = [0] * 50 + [1] * 50
    assert mean_and_interval(values, values) == (0.5, 0, 1)
    assert mean_and_interval(values, range(100)) == pytest.approx((0.5, 0.4, 0.6), abs=0.011)


@pytest.mark.parametrize(
    ("replies", "won"),
    [
        (["Combine the Sea with the sea salt.", "Salt.", "brine + sea"], True),
        (["sea + sea", "sea + water"], False),  # the one step left could not win
    ],
)
def test_a_game_takes_prose_and_ends_once_it_is_lost(server, tmp_path, replies, won):
    recipes = {frozenset(["sea", "sea salt"]): ["brine"], frozenset(["brine", "sea"]): ["pickle"]}
    game = Game(recipes, {"goal": "pickle", "inventory": ["sea", "sea salt"]}, max_steps=3)
    server.say = lambda system, user: replies[len(game.steps)]
    ModelPlayer(SavedModel(tmp_path / "answers.jsonl"), reasoning=False).play(game, [], None)
    assert (game.won, len(game.steps)) == (won, len(replies))
