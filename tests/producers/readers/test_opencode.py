import sqlite3
from contextlib import closing

import pytest

from tests.producers.readers.databases import opencode_database
from tests.producers.readers.samples import (
    GOAL,
    MAKE_DOCS,
    SECONDS,
    failed,
    load,
    opencode,
    opencode_call,
    opencode_message,
    typed,
)
from thrice.pipeline.parsing.calls import call_of
from thrice.producers.readers import Refusal, UnknownFormat, read


@pytest.fixture
def path(tmp_path):
    return tmp_path / "export.json"


def with_calls(*calls):
    return opencode() | {"messages": [opencode_message("assistant", 1, *calls)]}


def steps(events):
    return [(e["id"], e["output"], e["exit_code"]) for e in events if e["kind"] == "step"]


def test_a_step_has_its_time_and_its_folder(path):
    call = opencode_call(MAKE_DOCS | {"workdir": "docs"}, output="", metadata={"exitCode": 2})
    (step,) = load(path, with_calls(call), "step")
    assert (step["time"], step["cwd"], step["exit_code"]) == (SECONDS + 1, "/srv/shop/docs", 2)


def test_a_fork_repeats_no_call_and_a_reused_call_id_hides_none(path):
    first = steps(load(path, opencode()))
    assert steps(load(path, opencode(session="ses_fork"))) == first
    assert not set(steps(load(path, opencode(session="ses_2", at=60)))) & set(first)


def test_refusals_are_no_failures_and_their_reasons_are_messages(path):
    errors = [
        "The user rejected permission to use this specific tool call with the following "
        "feedback: use pnpm",
        "Tool execution aborted",
        "The user has specified a rule which prevents you from using this specific tool call.",
        {"message": "File not found"},
    ]
    events = load(path, with_calls(*(opencode_call({}, status="error", error=e) for e in errors)))
    assert typed(events) == ["use pnpm"]
    assert [event["output"] for event in events if failed(event)] == ["File not found"]


def test_an_answer_in_ones_own_words_is_a_message_and_a_subagents_prompt_is_none(path):
    asked = {"questions": [{"options": [{"label": "Yes"}]}]}
    call = opencode_call(asked, "question", metadata={"answers": [["Yes"], ["no tags"]]})
    assert typed(load(path, with_calls(call))) == ["no tags"]
    assert typed(load(path, opencode() | {"info": {"id": "ses_2", "parentID": "ses_1"}})) == []


def test_an_edit_tells_the_learner_its_file_and_its_text(path):
    given = {"filePath": "/srv/shop/a.py", "oldString": "1", "newString": "2"}
    (step,) = load(path, with_calls(opencode_call(given, "edit", output="Done")), "step")
    (write,) = call_of(step).writes()
    assert (write.name, write.replaced, write.text) == ("a.py", "1", "2")


@pytest.mark.parametrize("version", ["version_1", "version_2"])
def test_the_database_tells_what_the_export_does_and_is_left_as_it_was(version, path, tmp_path):
    exported, file = load(path, opencode()), tmp_path / "a #?b/opencode.db"
    with closing(opencode_database(file, **{version: [opencode()]})):
        while_open = list(read(file))
    before = file.read_bytes()
    assert list(read(file)) == while_open
    assert (steps(while_open), typed(while_open)) == (steps(exported), [GOAL])
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)


def test_a_conversation_in_both_versions_is_read_once_from_the_later(tmp_path):
    opencode_database(file := tmp_path / "opencode.db", [opencode("Old")], [opencode()]).close()
    assert typed(read(file)) == [GOAL]


def test_a_damaged_row_is_named_and_the_rest_is_taken(tmp_path):
    with closing(opencode_database(file := tmp_path / "opencode.db", [opencode()])) as database:
        database.execute("UPDATE part SET data = '{' WHERE message_id = 'ses_1-2'")
    found = list(read(file))
    assert [item.line for item in found if isinstance(item, Refusal)] == [3]
    assert len(steps(item for item in found if isinstance(item, dict))) == 1


def test_another_or_a_damaged_database_says_why(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "shop.db")) as database:
        database.execute("CREATE TABLE session (id, token)")
    with pytest.raises(UnknownFormat, match="not OpenCode's"):
        list(read(file))
    file.write_bytes(file.read_bytes()[:50])
    with pytest.raises(UnknownFormat, match="cannot be read"):
        list(read(file))
