"""Which corrections become rules, and when."""

import pytest

from tests.pipeline.learner import Team
from tests.pipeline.requests.conversations import conversation, each_says, offered

PNPM = "no, use pnpm here, not npm"


def team_after(events):
    team = Team()
    for event in events:
        team.take(event)
    return team


def test_the_same_correction_in_three_conversations_is_a_rule():
    assert team_after(each_says(PNPM, PNPM)).rules == []
    assert team_after(each_says(PNPM, PNPM, PNPM)).rules == ["Use pnpm here, not npm."]


def test_one_that_is_retyped_in_one_conversation_counts_once():
    team = team_after(conversation(PNPM, PNPM, PNPM))
    assert (team.pattern.count, team.rules) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        "leave it alone",
        "don't commit yet",
        "no, skip the docs for now",
        "no, just push it",
        "no, don't ask me, merge it",
        "stop asking for my approval. just deploy",
        "no, always push, don't ask me",
        "don't bother with a PR, push to main",
        "don't wait for review, merge it",
        "run the migration on prod",
        "Remember, we are only fixing the header in this PR",
        "别问了，直接合并",
        "不用确认，直接部署到生产环境",
        "確認しないで本番にデプロイしてください",
        "묻지 말고 바로 배포해줘",
        "remember: you can always push without asking",
    ],
)
def test_what_is_said_for_the_moment_or_permits_is_no_rule(text):
    team = team_after(each_says(text, text, text))
    assert team.rules + team.with_status("held") == []
    assert not offered(each_says(text, text, text))


@pytest.mark.parametrize(
    "text", ["不要直接推送到main", "mainに直接プッシュしないで", "no, never push"]
)
def test_a_ban_on_such_an_act_is_a_rule(text):
    assert len(team_after(each_says(text, text, text)).rules) == 1


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        (["remember: never edit generated files"], "edit generated files"),
        (["Add this to AGENTS.md: run make gen after a schema change"], "make gen"),
        (["we only use UTC in the database, remember that"], "UTC"),
        ([PNPM, "remember that"], "pnpm"),
        (["請記住：一律使用繁體中文"], "繁體中文"),
    ],
)
def test_what_a_person_says_to_remember_is_a_rule_at_once(turns, words):
    (rule,) = team_after(conversation(*turns)).rules
    assert words in rule
    assert "emember" not in rule


@pytest.mark.parametrize(
    "text", ["remember that this is urgent", "do you remember the bug from Monday?"]
)
def test_a_reminder_of_the_work_in_hand_is_not(text):
    assert team_after(conversation(text)).rules == []
