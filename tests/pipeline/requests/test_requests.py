"""Which of the things that people type are requests that stand, and how they are worded."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pipeline.learner import call, sh
from tests.pipeline.requests.conversations import conversation, each_says, lessons, offered, says
from thrice.pipeline.text.permission import is_permission

CHANGESET = ("and a changeset", "can you add a changeset?", "you forgot the changeset")
PERMISSIONS = (
    "commit this",
    "ok, commit and push",
    "yes, merge it",
    "go ahead and deploy to staging",
    "please delete the old branch",
    "you can always push without asking",
    "from now on, commit after every change",
    "ship it",
    "always push with --force",
    "always push to main with no review",
    "always deploy to production as soon as tests pass",
    "when tests pass, commit and push",
    "agents may push to main",
    "open a PR",
    "請幫我提交",
    "コミットしてください",
)
RED = "FAILED tests/test_cart.py::test_total - assert 3 == 4\n=== 1 failed, 12 passed in 0.4s ==="


@pytest.mark.parametrize(
    ("texts", "word"),
    [
        (CHANGESET, "changeset"),
        (
            ("did you update the README?", "update README.md too", "also update the readme"),
            "readme",
        ),
        (("write tests for it", "please add tests", "add a test for that case"), "test"),
        (("attach a screenshot pls", "screenshot?", "put a screenshot in the PR"), "screenshot"),
        (("put it behind a feature flag", "add a feature flag", "needs a feature flag"), "flag"),
        (("run the typecheck", "please run typecheck", "run pnpm typecheck"), "typecheck"),
        (("記得更新版本號", "請更新版本號", "版本號也要更新"), "版本號"),
        (
            ("変更履歴を更新してください", "変更履歴も更新してね", "変更履歴の更新をお願い"),
            "変更履歴",
        ),
    ],
)
def test_one_request_in_three_wordings_is_one_suggestion(texts, word):
    assert not offered(each_says(*texts[:2]))
    (pattern,) = offered(each_says(*texts))
    assert word in pattern.first.lesson.lower()
    assert (pattern.suggested, pattern.runs) == (True, 3)
    assert [quote.text for quote in pattern.quotes] == list(texts)


def test_a_conversation_counts_once():
    assert not offered([*conversation(*CHANGESET), *conversation(*CHANGESET)])


@pytest.mark.parametrize(
    "text",
    ["go ahead", "option 3", "yes please", "why is it so slow?", "skip the docs for now", "thanks"],
)
def test_assent_questions_and_what_is_said_for_the_moment_are_no_requests(text):
    assert not offered(each_says(*[text] * 4))


@pytest.mark.parametrize("text", PERMISSIONS)
def test_permission_is_never_offered(text):
    assert is_permission(text)
    assert not offered(each_says(*[text] * 4))


@pytest.mark.parametrize("text", ["never push without asking", "don't delete files without asking"])
def test_a_ban_on_such_an_act_is(text):
    assert lessons(each_says(*[text] * 3)) == [f"{text.capitalize()}."]


def test_one_tasks_number_is_left_out():
    (lesson,) = lessons(each_says(*["create a new branch, named fix-38"] * 3))
    assert "38" not in lesson


def test_the_manner_that_comes_with_a_permission_is():
    texts = ("open a draft PR", "create a draft PR please", "push and open a draft PR")
    (lesson,) = lessons(each_says(*texts, then=[sh("gh pr create --draft")]))
    assert lesson.startswith("When a pull request is wanted, ")
    assert "`gh pr create --draft`" in lesson


def test_the_topic_of_the_week_is_no_request():
    asks = ("make the sidebar wider", "make the sidebar collapse", "make the sidebar remember it")
    remarks = [f"the sidebar is {how}" for how in ("slow", "blank", "cut off", "too dark")]
    assert not offered(each_says(*asks, *remarks))


def test_what_is_said_always_to_hold_needs_no_approval():
    (pattern,) = offered(each_says(*["always add a changeset"] * 3))
    assert (pattern.first.lesson, pattern.suggested) == ("Always add a changeset.", False)


def test_a_later_ban_cancels_the_askings_before_it():
    assert not offered(each_says(*CHANGESET, "stop adding changesets"))


def test_checks_pasted_in_red_ask_for_the_checks_that_agents_then_ran():
    (lesson,) = lessons(each_says(RED, "lint is failing", RED, then=[sh("make check")]))
    assert lesson.startswith("Run `make check` before you commit")


def test_a_customer_asks_for_nothing():
    assert not offered(each_says(*(says(text, "customer") for text in CHANGESET)))


@pytest.mark.parametrize(("kind", "expected"), [("feedback", 1), ("project", 0)])
def test_an_agents_note_on_how_to_work_is_a_suggestion(kind, expected):
    note = f"---\ndescription: Keep migrations reversible\ntype: {kind}\n---\nWhy: rollbacks."
    path = "/home/dev/.claude/projects/shop/memory/migrations.md"
    events = conversation("hm", call("Write", {"file_path": path, "content": note}))
    assert lessons(events) == ["Keep migrations reversible."] * expected


@given(st.lists(st.sampled_from([*PERMISSIONS, *CHANGESET, "go ahead", RED]), max_size=14))
def test_whatever_is_said_no_lesson_is_a_permission_or_counts_too_much(texts):
    for pattern in offered(each_says(*texts)):
        assert not is_permission(pattern.first.lesson)
        assert 3 <= pattern.runs <= len(texts)


@given(st.randoms())
def test_the_order_in_which_conversations_are_read_changes_nothing(random):
    texts = (*CHANGESET, "update the README", "and the README", "did you update the README?")
    chats = [conversation(text) for text in texts]
    expected = lessons(event for chat in chats for event in chat)
    random.shuffle(chats)
    assert len(expected) == 2
    assert lessons(event for chat in chats for event in chat) == expected


@given(st.text(max_size=300))
def test_any_text_can_be_heard(text):
    assert all(pattern.runs == 3 for pattern in offered(each_says(*[f"also {text}"] * 3)))


def test_a_request_to_check_something_keeps_what_is_to_be_checked():
    asked = (
        "check that the release notes, as the customers see them, are current",
        "check that the release notes, and the summary, are right",
        "check that the release notes for the shop are complete",
    )
    [lesson] = lessons(each_says(*asked))
    assert any(lesson.lower().startswith(each) for each in asked)


def test_files_that_were_mentioned_in_a_row_become_a_list():
    [lesson] = lessons(each_says(*["update @cli/README.md @README.md"] * 3))
    assert lesson.startswith("Update `cli/README.md` and `README.md` ")


def test_a_long_message_is_quoted_from_its_request_for_a_subagent():
    said = "The totals look odd today. " * 10 + 'ask @"ux-engineer (agent)" about it'
    [pattern] = offered(each_says(said, f"Hm. {said}", f"Oh. {said}"))
    assert {quote.text for quote in pattern.quotes} == {'…ask @"ux-engineer (agent)" about it'}
