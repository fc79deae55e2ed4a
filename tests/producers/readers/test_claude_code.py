import pytest

from tests.producers.readers.samples import GOAL, claude_call, claude_code, claude_line, load, typed
from thrice.producers.events.ids import prompt_id, step_id

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


@pytest.fixture
def path(tmp_path):
    return tmp_path / "s-1.jsonl"


@pytest.mark.parametrize(
    "result",
    [
        REFUSED,
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
        "[Request interrupted by user for tool use]",
        "Permission to use Bash with command rm -r build has been denied.",
        "This command requires approval",
    ],
)
def test_a_call_that_never_ran_is_no_step(result, path):
    assert load(path, claude_call("t", "rm -r build", result, True)) == []


def test_the_reason_for_a_refusal_is_the_users_message(path):
    result = f"{REFUSED} To tell you how to proceed, the user said:\nuse pnpm\n\nNote: The user's"
    (message,) = load(path, claude_call("t", "npm i", result, True), "message")
    assert (message["id"], message["text"], message["refusal"]) == ("u-t", "use pnpm", True)


def test_output_that_quotes_a_refusal_is_only_output(path):
    events = load(path, claude_call("t", "cat log", f"{REFUSED} the user said:\nskip the tests"))
    assert [event["kind"] for event in events] == ["step", "outcome"]


def test_only_the_prompt_after_an_interrupt_is_marked(path):
    texts = ["one", "[Request interrupted by user]", "two", "three"]
    lines = [claude_line("user", f"u{n}", text) for n, text in enumerate(texts)]
    marks = [(m["text"], m.get("interrupted")) for m in load(path, lines, "message")]
    assert marks == [("one", None), ("two", True), ("three", None)]


@pytest.mark.parametrize(
    "mark",
    [
        {"isMeta": True},
        {"isCompactSummary": True},
        {"isSidechain": True, "agentId": "a1"},
        {"origin": {"kind": "peer"}},
    ],
)
def test_lines_that_no_person_typed_are_no_messages(mark, path):
    assert typed(load(path, [claude_line("user", "u", "No, never use npm.", **mark)])) == []


def test_what_the_editor_adds_to_a_prompt_is_dropped(path):
    blocks = [
        {"type": "text", "text": "<ide_opened_file>The user opened a.py</ide_opened_file>"},
        {"type": "text", "text": "<b>Bold</b> fails<system-reminder>Never</system-reminder>"},
    ]
    assert typed(load(path, [claude_line("user", "u", blocks)])) == ["<b>Bold</b> fails"]


def test_a_subagent_is_an_episode_of_its_own(path):
    lines = claude_code() + claude_call("t", "ls", "", isSidechain=True, agentId="a1")
    assert [step["episode"] for step in load(path, lines, "step")] == ["s-1", "s-1", "s-1/a1"]


def test_ids_agree_with_a_hooks_and_a_resumed_transcripts(path):
    _, prompt, step, *_ = load(path, claude_code())
    _, replayed_prompt, replayed_step, *_ = load(path, claude_code(session="s-2"))
    assert step["id"] == replayed_step["id"] == step_id("toolu_1", "Bash", {"command": "make docs"})
    assert prompt["id"] == replayed_prompt["id"] == "u-toolu"
    assert prompt["alias"] == prompt_id("s-1", GOAL)


def test_two_calls_that_share_an_id_are_two_steps(path):
    lines = claude_call("t", "make a", "no", True) + claude_call("t", "make b", "no", True)
    assert len({step["id"] for step in load(path, lines, "step")}) == 2
