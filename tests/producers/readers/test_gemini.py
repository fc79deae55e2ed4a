import json

import pytest

from tests.producers.readers.samples import (
    GOAL,
    MAKE_DOCS,
    failed,
    gemini,
    gemini_call,
    load,
    typed,
)
from thrice.producers.events.ids import nth_step_id


@pytest.fixture
def path(tmp_path):
    (tmp_path / ".project_root").write_text("/srv/shop\n")
    return tmp_path / "chats/session-1.jsonl"


def said(id, *texts, **more):
    return {"id": id, "type": "user", "content": [{"text": text} for text in texts], **more}


def test_the_last_line_of_a_message_holds_and_has_the_hooks_id(path):
    arguments = MAKE_DOCS | {"dir_path": "docs"}
    started = gemini_call("m", "", arguments=arguments, status="executing")
    del started["toolCalls"][0]["result"]
    ended = gemini_call("m", "Output: no\nExit Code: 2", arguments=arguments)
    assert load(path, [gemini()[0], started], "step") == []
    (step,) = load(path, [gemini()[0], started, ended], "step")
    assert (step["exit_code"], step["cwd"]) == (2, "/srv/shop/docs")
    assert step["alias"] == nth_step_id("g-1", MAKE_DOCS)


@pytest.mark.parametrize("change", [{"$rewindTo": "g-1-1"}, {"$set": {"messages": gemini()[1:2]}}])
def test_what_the_model_was_made_to_forget_still_happened_once(change, path):
    assert load(path, [*gemini(), change]) == load(path, gemini())


def test_a_cancelled_call_is_no_step_and_marks_the_next_prompt(path):
    cancelled = gemini_call("m", "[Operation Cancelled] Reason: no", status="cancelled")
    _, message, _ = load(path, [gemini()[0], cancelled, said("u", "use pnpm")])
    assert message["interrupted"]


def test_a_tools_error_is_a_failure(path):
    line = gemini_call("m", "File not found", "read_file", {"file_path": "a"}, "error")
    (step,) = load(path, [line], "step")
    assert (failed(step), step["output"]) == (True, "File not found")


def test_only_what_a_person_typed_is_theirs(path):
    questions = {"questions": [{"options": [{"label": "Yes"}]}]}
    lines = [
        *gemini(),
        said("1", "Read @a.md", "\n--- Content from referenced files ---", "Never use npm."),
        said("2", "Always review.", displayContent=[{"text": "/review"}]),
        said("3", "Push it", "<hook_context>[thrice] Never push.</hook_context>"),
        said("4", "System: Please continue."),
        gemini_call(
            "5", json.dumps({"answers": {"0": "Yes", "1": "no tags"}}), "ask_user", questions
        ),
    ]
    assert typed(load(path, lines)) == [GOAL, "Read @a.md", "Push it", "no tags"]


def test_a_subagents_prompt_is_no_users(path):
    header, *lines = gemini()
    assert typed(load(path, [header | {"kind": "subagent"}, *lines])) == []
