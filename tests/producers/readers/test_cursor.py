import re

from tests.producers.readers.samples import (
    GOAL,
    MAKE_DOCS,
    SECONDS,
    cursor,
    cursor_line,
    load,
    save,
    typed,
)
from thrice.producers.events.ids import prompt_id
from thrice.producers.readers.files import describe


def test_a_call_has_no_known_result_and_a_prompt_has_the_hooks_id(tmp_path):
    _, prompt, reply, step, _ = load(tmp_path / "c-1.jsonl", cursor())
    assert (prompt["alias"], prompt["time"]) == (prompt_id("c-1", GOAL), SECONDS)
    assert (reply["text"], step["input"], step["unsure"]) == ("Building.", MAKE_DOCS, True)


def test_only_what_a_person_typed_is_theirs(tmp_path):
    command = "<cursor_commands>Never amend.</cursor_commands>\n<user_query>/commit</user_query>"
    button = (
        "<user_query>Implement the plan as specified, it is attached. Do NOT edit.</user_query>"
    )
    aborted = {"type": "turn_ended", "status": "error", "error": "User aborted request"}
    lines = [cursor_line("user", command), cursor_line("user", button), aborted, cursor()[0]]
    (message,) = load(tmp_path / "c-1.jsonl", lines, "message")
    assert (message["text"], message["interrupted"]) == (GOAL, True)
    assert typed(load(tmp_path / "c-1/subagents/c-2.jsonl", cursor())) == []


def test_the_folder_is_found_by_its_name_unless_two_have_it(tmp_path):
    def folder_of(folder):
        name = re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-")
        return describe(save(tmp_path / name / "agent-transcripts/c/c.jsonl", cursor())).folder

    for folder in ("my.shop/docs", "a-b", "a/b"):
        (tmp_path / folder).mkdir(parents=True)
    assert folder_of(tmp_path / "my.shop/docs") == str(tmp_path / "my.shop/docs")
    assert not folder_of(tmp_path / "a-b").startswith("/")
