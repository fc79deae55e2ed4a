"""A lesson's instruction: how it is taken out, and that a model's wording must keep it."""

import pytest
from msgspec.structs import replace

from tests.pipeline.learner import Team, sh
from thrice.pipeline.detection.catalog import known_errors
from thrice.pipeline.guardrails.guardrail import Guardrail
from thrice.pipeline.rules.instruction import instruction_of
from thrice.pipeline.rules.rewording import objection

WRAPPER = "Run `bun` without `rtk`, which fails with `unrecognized subcommand`."
LINT = "Write code that passes `noUnusedVariables`, which keeps reporting `… is unused`."
HOOK = "Run `tsc --noEmit` before committing; a commit hook keeps failing on it."


@pytest.fixture
def pattern():
    missing = sh("pytest tests", "bash: pytest: command not found", 127)
    return Team().thrice(missing, sh("bin/test tests", "3 passed")).pattern


@pytest.mark.parametrize(
    ("lesson", "instruction"),
    [
        (WRAPPER, "Run `bun` without `rtk`."),
        (HOOK, "Run `tsc --noEmit` before committing."),
        ("Use `a; b. c`, not `d`, which does not exist.", "Use `a; b. c`."),
        ("Run `ls` without `-Z`, an option that it does not have.", "Run `ls` without `-Z`."),
        ("`make` fails with `no quota; ask ops`.", ""),
        ("Scripts fail with `no quota`.", ""),
    ],
)
def test_the_reason_is_left_out(lesson, instruction):
    assert instruction_of(lesson) == instruction


def test_the_catalog_s_advice_is_kept_whole():
    for advice in filter(None, (known.advice for known in known_errors().values())):
        assert instruction_of(f"{advice} It fails.") == advice


def test_only_mined_words_are_shortened(pattern):
    assert Guardrail(pattern, None).instruction == "Use `bin/test tests`."
    text = "There is no `pytest`. Use `bin/test tests`."
    assert Guardrail(replace(pattern, text=text, worded=text), None).instruction == text
    report = {"kind": "failure", "type": "ERROR", "cause": "no pytest here", "lesson": text}
    assert Guardrail(Team().thrice(report).pattern, None).instruction == text


@pytest.mark.parametrize(
    ("draft", "reply", "is_taken"),
    [
        (WRAPPER, "`bun` is not recognized as a command in `rtk`, so it fails.", False),
        (WRAPPER, "`rtk` does not know `bun`, so run `bun` without `rtk`.", True),
        (LINT, "You have an unused variable that breaks `noUnusedVariables`.", False),
        (LINT, "Do not leave `pytest tests` unused, for `noUnusedVariables`.", False),
        (LINT, "New code must pass `noUnusedVariables`.", True),
        (HOOK, "The command 'git commit' failed. Run the compiler first.", False),
        (HOOK, "Before each commit, run `tsc --noEmit`.", True),
    ],
)
def test_a_wording_must_still_say_what_to_do(pattern, draft, reply, is_taken):
    assert (objection(replace(pattern, text=draft, fix=""), reply) is None) == is_taken
