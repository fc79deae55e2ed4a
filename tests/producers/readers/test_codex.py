import pytest

from tests.producers.readers.samples import (
    ERROR,
    GOAL,
    codex,
    codex_call,
    codex_line,
    exited,
    load,
    old_codex,
    save,
    typed,
)
from thrice.producers.identity import step_id
from thrice.producers.readers.files import describe

HOOKS_ID = step_id("c", "Bash", {"command": "make docs"})
COMPLETED = codex_line(
    "event_msg",
    type="item_completed",
    item={
        "type": "CommandExecution",
        "id": "c",
        "command": ["/bin/zsh", "-lc", "make docs"],
        "exit_code": 2,
        "aggregated_output": ERROR,
    },
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rollout.jsonl"


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1,)])
def test_a_call_told_in_several_records_is_one_failure_with_the_hooks_id(order, path):
    call, output = codex_call("c", exited(2, ERROR), cmd="make docs")
    (step,) = load(path, [(call, COMPLETED, output)[n] for n in order], "step")
    assert (step["id"], step["exit_code"], step["output"]) == (HOOKS_ID, 2, ERROR)


def test_a_command_with_no_exit_code_is_unknown_until_a_record_has_one(path):
    unknown, known = load(path, [*codex_call("c", "hm", cmd="make docs"), COMPLETED], "step")
    assert not {"exit_code", "error"} & unknown.keys()
    assert unknown["id"] != known["id"] == HOOKS_ID


def test_a_long_command_takes_the_exit_code_of_its_last_poll(path):
    running = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nbuilding\n"
    lines = codex_call("c", running, cmd="make docs")
    lines += codex_call("p", exited(2, ERROR), "write_stdin", session_id=7, chars="")
    command, poll = load(path, lines, "step")
    assert (command["id"], command["exit_code"]) == (HOOKS_ID, 2)
    assert command["output"] == f"building\n{ERROR}"
    assert poll["error"] is False


def test_the_sandboxs_wording_is_taken_off_an_error(path):
    text = "failed in sandbox Seatbelt: exec error, exit code: 1, stdout: , stderr: EPERM"
    (step,) = load(path, codex_call("c", text, cmd="make docs"), "step")
    assert (step["exit_code"], step["output"]) == (1, "EPERM")


@pytest.mark.parametrize("text", ["exec command rejected by user", "aborted by user after 2s"])
def test_a_call_that_never_ran_is_no_step(text, path):
    assert load(path, codex_call("c", text, cmd="make docs"), "step") == []


def test_the_same_words_twice_are_two_messages_and_an_abort_marks_the_second(path):
    lines = [*codex(), codex_line("event_msg", type="turn_aborted"), *codex()[1:3]]
    first, second = load(path, lines, "message")
    assert (first["text"], second["text"], second["interrupted"]) == (GOAL, GOAL, True)
    assert first["id"] != second["id"]


def test_a_fork_replays_with_the_same_ids(path):
    def ids(lines):
        return [event["id"] for event in load(path, lines) if event["kind"] != "task"]

    fork = codex_line("session_meta", id="th-2", forked_from_id="th-1")
    assert ids([fork, *codex()]) == ids(codex())


def test_a_subagents_prompt_is_no_users(path):
    meta = codex_line("session_meta", id="th-2", source={"subagent": "review"})
    assert typed(load(path, [meta, *codex()[1:]])) == []


def test_old_and_new_rollouts_tell_their_folder(path):
    context = "<environment_context>\n  <cwd>/srv/cart</cwd>\n</environment_context>"
    assert describe(save(path, codex())).folder == "/srv/shop"
    assert describe(save(path, old_codex(context))).folder == "/srv/cart"
