"""Readers and hooks see an error wherever detection does, though they cannot load it."""

import pytest

from tests.pipeline.learner import Team, call
from thrice.pipeline.detection.outcome import outcome_of
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.parsing.calls import call_of
from thrice.producers.hooks.steps import went_wrong
from thrice.producers.readers.results import judged

FAILURES = [
    ("pytest tests", "bash: pytest: command not found"),
    ("npm run build", 'npm error Missing script: "build"\nnpm error'),
    ("node a.js", "node:internal\n  throw err;\nError: Cannot find module 'x'\nNode.js v20.1"),
    ("cargo build", "   Compiling shop\nerror: linker `cc` not found"),
]
RED_TESTS = ("pytest", "FAILED tests/test_cart.py::test_total\n=== 1 failed, 3 passed in 0.2s ===")


def logged(command, output):
    """A step from a log that has no exit codes."""
    return call("bash", {"command": command}) | judged("bash", {"command": command}, output)


def outcome(step):
    return outcome_of(step, call_of(step), Overrides())


@pytest.mark.parametrize(("command", "output"), [*FAILURES, RED_TESTS])
def test_a_log_with_no_exit_codes_loses_no_failure(command, output):
    assert outcome(logged(command, output)) == "failed"
    assert len(Team().run(logged(command, output)).records) == 1


@pytest.mark.parametrize(
    ("command", "output"),
    [("npm ci", ""), ("make", "cc -o shop shop.c"), ("git log -1", "Mend it\n\nerror: no cart")],
)
def test_a_command_that_shows_no_error_of_its_own_passed(command, output):
    assert outcome(logged(command, output)) == "succeeded"


@pytest.mark.parametrize("hiding", [" 2>&1 | tail -5", "; echo done", " || true"])
@pytest.mark.parametrize(("command", "output"), FAILURES)
def test_a_hook_asks_for_the_fix_of_a_failure_that_the_line_hides(command, output, hiding):
    step = call("Bash", {"command": command + hiding}, output, exit_code=0, error=False)
    assert outcome(step) == "failed"
    assert went_wrong(step)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest | tail", "12 passed"),
        ("cat old.log | tail", "bash: pytest: command not found"),
        ("make", "error: this is only the name of a test"),
    ],
)
def test_a_hook_asks_nothing_after_a_success(command, output):
    assert not went_wrong(call("Bash", {"command": command}, output, exit_code=0, error=False))
