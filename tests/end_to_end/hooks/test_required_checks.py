"""A command that waits for a check."""

import os

import pytest

from tests.end_to_end.hooks.hooked import hook
from tests.harness import eventually
from tests.pipeline.learner import edit, sh
from tests.producers.hooks.payloads import bash, claude
from thrice.pipeline.model.rule import Rule
from thrice.pipeline.rules.required_checks import MAX_DENIALS, lacking

EDIT, GREEN = edit("src/cart.py", "a", "b"), sh("make test", "3 passed")
COMMIT = "git commit -m 'Add coupons'"


def rule(requires="make test"):
    texts = dict.fromkeys(("id", "pattern", "project", "type", "title", "cause", "text"), "r")
    state = {"count": 1, "status": "active", "promoted": 0}
    return Rule(**texts, **state, enforced="git commit", requires=requires)


@pytest.mark.parametrize(
    ("steps", "action", "waits"),
    [
        ([EDIT], COMMIT, True),
        ([EDIT, GREEN], COMMIT, False),
        ([EDIT, GREEN, sh("git add -A"), sh("git diff > /tmp/d")], COMMIT, False),
        ([EDIT, sh("cd /srv/shop && make test 2>&1 | tail -5", "3 passed")], COMMIT, False),
        ([GREEN, EDIT], COMMIT, True),
        ([GREEN, sh("sed -i s/a/b/ src/cart.py")], COMMIT, True),
        ([GREEN, sh("make test", "1 failed", 2)], COMMIT, True),
        ([EDIT, sh("make test | tail -1", "1 failed, 2 passed in 0.1s")], COMMIT, True),
        ([EDIT, sh("make test &")], COMMIT, True),
        ([EDIT, sh("make test -n")], COMMIT, True),
        ([GREEN, sh("prettier --write .")], COMMIT, True),
        ([GREEN, edit("/tmp/message", "a", "b"), EDIT | {"error": True}], COMMIT, False),
        ([EDIT], "git -C shop commit", True),
        ([*[{"denied": "r"}] * MAX_DENIALS, GREEN, EDIT], COMMIT, True),
        ([EDIT, sh("echo make test")], COMMIT, True),
        ([EDIT], f"make test && {COMMIT}", False),
        ([EDIT], f"make test; {COMMIT}", True),
        ([EDIT], f"{COMMIT} && make test", True),
        ([EDIT, *[{"denied": "r"}] * MAX_DENIALS], COMMIT, False),
        ([*[{"denied": "r"}] * MAX_DENIALS, sh(COMMIT), EDIT], COMMIT, True),
    ],
)
def test_the_check_must_have_passed_since_the_last_edit(steps, action, waits):
    assert lacking(rule(), action, steps) == ["make test"] * waits


def test_only_the_checks_that_are_lacking_are_named():
    both = rule("ruff check . && pytest")
    assert lacking(both, COMMIT, [EDIT, sh("uv run pytest -q", "3 passed")]) == ["ruff check ."]
    assert len(lacking(both, COMMIT, [EDIT, sh("pytest tests/test_cart.py", "1 passed")])) == 2


def test_the_hook_denies_until_the_check_passes_and_only_when_asked(project):
    def denial(session):
        reply = hook(project, bash("PreToolUse", COMMIT, session))
        return (reply or {}).get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def denied():
        session = os.urandom(4).hex()
        change = {"tool_name": "Edit", "tool_input": EDIT["input"], "tool_response": {}}
        hook(project, claude("PostToolUse", session, tool_use_id=session, **change))
        return session if "`make test`" in denial(session) else None

    id = project.json("rules", "add", "Run `make test` before you commit.")["id"]
    assert denied() is None
    assert project.json("rules", "enforce", id)["requires"] == "make test"

    session = eventually(denied, pause=0.2)
    hook(project, bash("PostToolUse", "make test", session, tool_response={"stdout": "3 passed"}))
    assert denial(session) == ""

    stuck = eventually(denied, pause=0.2)
    assert sum(bool(denial(stuck)) for _ in range(MAX_DENIALS + 1)) < MAX_DENIALS
