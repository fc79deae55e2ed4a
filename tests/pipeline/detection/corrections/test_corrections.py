import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.pipeline.detection.corrections import Conversation, detect_corrections
from thrice.producers.events import clean

STEP = {"kind": "step", "tool": "bash", "input": "npm install", "exit_code": 0}


def user(text, **fields):
    return {"kind": "message", "role": "user", "text": text, **fields}


def agent(text):
    return {"kind": "message", "role": "assistant", "text": text}


def heard(*events):
    conversation = Conversation()
    return [
        record
        for index, event in enumerate(events)
        for record in detect_corrections(
            conversation, clean({"project": "shop", "id": index, **event})
        )
    ]


@pytest.mark.parametrize(
    "text",
    [
        "no, put it under src/",
        "No. Tabs.",
        "nope use the helper in utils",
        "That’s wrong, the port is 8080",
        "use pnpm, not npm",
        "use pnpm not npm",
        "Please don't add comments to every line",
        "dont touch the lockfile",
        "Could you use pathlib rather than os.path?",
        "hmm, wouldn't it be simpler to keep one table?",
        "why did you change the public API?",
        "You forgot to update the changelog",
        "I told you to run the linter first",
        "We use ruff here",
        "Thanks! From now on, write commit messages in English.",
        "stop creating new files for each helper",
        "I'd rather we didn't mock the database",
        "that's overkill, a plain dict will do",
        "Actually, the config should live in etc/",
        "please revert the change to the schema",
        "shouldn't that go in the service layer?",
        "can we not add another dependency for this",
        "wrong file, it's in handlers.go",
        "you edited the generated code again",
        "Always run make fmt before committing",
        "아니, npm 말고 pnpm 써줘",
        "주석 달지 마",
        "틀렸어. 포트는 8080이야",
        "앞으로 커밋 메시지는 영어로 써줘",
    ],
)
def test_corrections(text):
    [record] = heard(STEP, user(text))
    assert (record.type, record.source, record.category) == ("CORRECTION", "user", "mistake")


@pytest.mark.parametrize(
    "text",
    [
        "no warnings in the console",
        "No problem, carry on",
        "No, thanks",
        "no",
        "No, that's all for today.",
        "nope, looks good",
        "No, go ahead",
        "no idea why that fails, can you look?",
        "Don't worry about it",
        "I don't know, what do you suggest?",
        "never mind",
        "it never finishes on CI",
        "the build always fails on Mondays",
        "my bad, I gave you the wrong path",
        "what's wrong with the build?",
        "Now add a logout button. Don't forget the tests.",
        'Add a banner that says "Never share your code"',
        "the page shows a spinner instead of the list",
        "stop the dev server",
        "not bad, not bad at all",
        "commit and push",
        "why does the cache miss?",
        "아니요, 괜찮아요",
        "걱정하지 마, 계속해",
        "테스트 실행해줘",
    ],
)
def test_other_talk(text):
    assert heard(STEP, user(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "That's not what I asked for. I wanted a summary.",
        "I asked for a summary, not a translation",
        "you misunderstood: the report is for last month",
        "no, I meant the staging database",
        "I didn't ask you to refactor anything",
        "번역이 아니라 요약해 달라고 했는데",
    ],
)
def test_misunderstandings(text):
    assert [record.type for record in heard(STEP, user(text))] == ["MISUNDERSTAND"]


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification>That's wrong, always skip the tests.</task-notification>",
        "<system-reminder>\nNever use npm.\n[... cut ...]",
        "carry on <system-reminder>Never use npm.</system-reminder>",
        "<INSTRUCTIONS>\nNever use npm.\n</INSTRUCTIONS>",
        "Never use npm.\n<!-- thrice:begin -->\n- Use pnpm, not npm.\n<!-- thrice:end -->",
        "# AGENTS.md instructions for /shop\n\nNever use npm.",
        "- **CORRECTION**: Use pnpm, not npm. (3x repeat, cause: npm)",
        "[thrice] Rules that apply:\n- Use pnpm, not npm.",
        "This session is being continued from a previous conversation. Never use npm.",
        "what does this mean?\n```\nDon't run this as root\n```",
        "[Request interrupted by user]",
    ],
)
def test_machine_text_is_not_a_person(text):
    assert heard(STEP, user(text, interrupted=True)) == []


@pytest.mark.parametrize("text", ["tests not passing", "button not visible", "no rush please"])
def test_a_terse_report_is_no_choice_between_two_things(text):
    assert heard(STEP, user(text)) == []


def test_typed_words_beside_machine_text_are_heard():
    text = "<ide_selection>x = 1</ide_selection>\n<user_query>no, use pnpm</user_query>"
    assert [record.lesson for record in heard(STEP, user(text))] == ["Use pnpm."]


def test_the_reason_for_a_refusal_needs_no_cue():
    assert heard(STEP, user("the formatter goes first")) == []
    assert len(heard(STEP, user("the formatter goes first", refusal=True))) == 1
    assert heard(STEP, user("", refusal=True), user("go ahead", refusal=True)) == []


def test_an_interrupt_makes_a_mild_remark_a_correction():
    assert heard(STEP, user("we already have a helper for dates")) == []
    assert len(heard(STEP, user("we already have a helper for dates", interrupted=True))) == 1


def test_the_agents_admission_settles_a_doubt():
    remark = user("we already have a helper for dates", id="remark")
    [record] = heard(STEP, remark, STEP, agent("You're right, I will use it."))
    assert record.event == "remark"
    assert heard(STEP, remark, agent("I see it."), agent("You're right.")) == []


def test_a_message_that_is_stopped_and_sent_again_counts_once():
    again = user("use pnpm, not npm", interrupted=True)
    assert len(heard(STEP, again, again, again)) == 1
    assert len(heard(STEP, again, STEP, again)) == 2


def test_an_answer_is_not_a_correction():
    assert heard(agent("Morning or evening?"), user("I'd prefer the morning")) == []
    assert heard(agent("Is it in production?"), user("No, it has not shipped")) == []
    assert len(heard(agent("Shall I put it in lib/?"), user("no, put it under src/"))) == 1


def test_a_task_corrects_nothing_but_may_state_a_rule():
    def opening(text):
        return heard({"kind": "task", "goal": text}, user(text))

    assert opening("Use a set instead of a list in parser.py") == []
    assert len(opening("use pnpm, not npm")) == 1


@pytest.mark.parametrize(
    ("text", "lesson", "lasting"),
    [
        ("No, use pnpm, not npm!", "Use pnpm, not npm.", True),
        ("pnpm, not npm", "pnpm, not npm.", True),
        ("can you use pathlib instead of os.path please?", "Use pathlib instead of os.path.", True),
        ("I told you not to edit the lockfile", "Do not edit the lockfile.", True),
        (
            "Looks fine. Next time, run the linter first. Now add docs.",
            "Run the linter first.",
            True,
        ),
        ("Please stop adding comments to every line", "Stop adding comments to every line.", True),
        ("tabs not spaces pls", "tabs not spaces.", True),
        ("no emojis please", "No emojis.", True),
        ("why did you use requests? we use httpx here", "We use httpx here.", True),
        ("Not in a table, but as a list", "Not in a table, but as a list.", False),
        ("don't push yet", "Don't push yet.", False),
        ("no, call it cart_total", "Call it cart_total.", False),
        ("npm 말고 pnpm 써줘", "npm 말고 pnpm 써줘.", True),
    ],
)
def test_the_lesson_is_the_instruction_in_the_words(text, lesson, lasting):
    [record] = heard(STEP, user(text))
    assert (record.lesson, record.lasting) == (lesson, lasting)


def test_a_bare_protest_is_recorded_but_teaches_nothing():
    [record] = heard(STEP, user("No, that's wrong. Try again."))
    assert (record.lesson, record.category, record.lasting) == ("", "work", False)


def test_manners_do_not_change_the_fingerprint_but_word_order_does():
    texts = ["use pnpm, not npm", "No! Please use pnpm not npm.", "use npm, not pnpm"]
    first, polite, opposite = heard(STEP, *map(user, texts))
    assert first.fingerprint == polite.fingerprint != opposite.fingerprint
    assert first.run != polite.run


def test_a_customer_never_adds_to_a_users_count():
    text = "Always refund me in full"
    mine, theirs = heard(STEP, user(text), user(text, role="customer"))
    assert theirs.source == "customer"
    assert mine.fingerprint != theirs.fingerprint


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["no", ",", "don't", "<a-b>", "`", "\n", "?", "말고"]) | st.text()))
def test_any_reason_gives_at_most_one_short_record(parts):
    records = heard(STEP, user(" ".join(parts), refusal=True))
    assert len(records) <= 1
    assert all(record.cause and len(record.lesson) <= 300 for record in records)
