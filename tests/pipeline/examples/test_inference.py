"""Successes that nobody stated."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pipeline.learner import call, edit, sh
from tests.pipeline.requests.conversations import says
from thrice.pipeline.examples.inference import inferred
from thrice.pipeline.model.overrides import Overrides
from thrice.producers.events import clean

GOAL = "Add a coupon field to the cart page"
ASK, EDIT = says(GOAL), edit("src/cart.py", "a", "b")
GREEN, RED = sh("pytest", "3 passed"), sh("pytest", "1 failed, 2 passed in 0.1s", 1)
COMMIT = sh('git commit -m "Add a coupon field"')


def successes(*events):
    return list(inferred(map(clean, events), Overrides()))


@pytest.mark.parametrize("ending", [COMMIT, says("works, thanks")])
def test_a_green_check_after_the_last_edit_and_then_acceptance_is_a_success(ending):
    (found,) = successes(ASK, EDIT, GREEN, ending)
    assert (found.goal, found.success, found.inferred) == (GOAL, True, True)


@pytest.mark.parametrize(
    "events",
    [
        [EDIT, GREEN],
        [EDIT, COMMIT],
        [GREEN, COMMIT],
        [EDIT, RED, COMMIT],
        [EDIT, GREEN, EDIT, COMMIT],
        [EDIT, GREEN, sh("ruff check .", "Found 2 errors.", 1), COMMIT],
        [EDIT, sh("pytest | tail -3", "1 failed, 2 passed in 0.1s"), COMMIT],
        [EDIT, GREEN, sh("git commit --no-verify -m wip")],
        [EDIT, GREEN, sh("git commit -m x", "error: gpg failed to sign the data", 128)],
        [EDIT, GREEN, sh("git commit -n -m wip")],
        [EDIT, RED, EDIT, sh("ruff check .", "All checks passed!"), COMMIT],
        [EDIT, RED | {"input": "pytest tests/a.py"}, sh("pytest tests/b.py", "1 passed"), COMMIT],
        [EDIT, GREEN, says("thanks, but the total is still wrong")],
        [EDIT, GREEN, says("Thanks. But it still crashes when I submit")],
        [EDIT, GREEN, says("great, now the page is blank")],
        [EDIT, GREEN, says("Works on Chrome only, Safari is broken")],
    ],
)
def test_anything_less_is_none(events):
    assert successes(ASK, *events) == []


def test_the_example_has_no_dead_ends():
    look = call("Read", {"file_path": "src/cart.py"})
    missing = sh("tox", "bash: tox: command not found", 127)
    (found,) = successes(ASK, look, EDIT, missing, RED, EDIT, GREEN, COMMIT)
    assert [step.action for step in found.steps] == ["edit src/cart.py", "pytest", COMMIT["input"]]


def test_each_task_of_a_conversation_has_its_own_goal():
    other = "Round the tax on the invoice to whole cents"
    second = [says(other), edit("src/invoice.py", "a", "b"), GREEN, sh("git commit -m 'Round tax'")]
    assert [each.goal for each in successes(ASK, EDIT, GREEN, COMMIT, *second)] == [GOAL, other]


@given(st.lists(st.sampled_from([ASK, EDIT, GREEN, RED, COMMIT, says("great")]), max_size=25))
def test_later_events_never_change_a_success(events):
    events = [event | {"time": 1_772_000_000 + n} for n, event in enumerate(events)]
    earlier = successes(*events[: len(events) // 2])
    assert successes(*events)[: len(earlier)] == earlier
