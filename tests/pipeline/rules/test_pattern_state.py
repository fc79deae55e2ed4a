import pytest

from tests.pipeline.learner import Team, sh
from thrice.pipeline.rules.pattern_state import needs_words


def blocker(text):
    return Team().run(sh("make", "done"), {"kind": "message", "role": "user", "text": text}).pattern


@pytest.mark.parametrize(
    "text",
    [
        "again, this is not correct:",
        "No, that's wrong.",
        "no, still wrong, see below:",
        "that's not right, here is the output:",
        "that is incorrect, check again:",
        "this is wrong, it still fails",
        "again, this is not correct:\nError: foo is undefined",
    ],
)
def test_a_protest_or_a_report_is_no_rule(text):
    assert needs_words(blocker(text))


@pytest.mark.parametrize(
    "text",
    [
        "No, use pnpm, not npm.",
        "No, rename it to total_cents.",
        "That's wrong, the totals should be in cents.",
        "No, don't touch line 12 of cart.py.",
        "npm 말고 pnpm 써줘",
    ],
)
def test_an_instruction_can_be_promoted_as_it_is(text):
    assert not needs_words(blocker(text))
