import json

import pytest
import zstandard

from tests.producers.readers.samples import (
    ERROR,
    GOAL,
    codex,
    codex_call,
    codex_line,
    exited,
    failed,
    load,
    old_codex,
    save,
    typed,
)
from thrice.producers.events.ids import command_of, step_id
from thrice.producers.readers import Refusal, read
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


def chunk(output, **more):
    return json.dumps({"chunk_id": "a1", "wall_time_seconds": 0.1, "output": output, **more})


def script(id, code, *printed, state="completed"):
    texts = [f"Script {state}\nWall time 0.1 seconds\nOutput:\n", *printed]
    output = [{"type": "input_text", "text": text} for text in texts]
    return [
        codex_line("response_item", type="custom_tool_call", call_id=id, name="exec", input=code),
        codex_line("response_item", type="custom_tool_call_output", call_id=id, output=output),
    ]


MAKE = 'const r = await tools.exec_command({cmd: "make docs"}); text(JSON.stringify(r))'
POLL = 'text(JSON.stringify(await tools.write_stdin({session_id: 7, chars: ""})))'
FAILED = chunk(ERROR, exit_code=2)
WAITED = f"Script completed\nWall time 0.1 seconds\nOutput:\n{FAILED}"


@pytest.mark.parametrize(
    "lines",
    [
        codex_call("c", FAILED, cmd="make docs"),
        script("c", MAKE, FAILED),
        script("c", MAKE, json.dumps(json.loads(FAILED), indent=2)),
        script("c", MAKE, chunk("", exit_code=0), FAILED),
        script("c", MAKE, f'[{{"status": "fulfilled", "value": {FAILED}}}]'),
        script("c", MAKE, chunk("", session_id=7)) + script("p", POLL, FAILED),
        script("c", MAKE, state="running with cell ID 9")
        + codex_call("w", WAITED, "wait", cell_id="9"),
    ],
)
def test_a_result_in_json_is_unwrapped_and_is_the_commands(lines, path):
    steps = load(path, lines, "step")
    (step,) = filter(failed, steps)
    assert (command_of(step["input"]), step["exit_code"], step["output"]) == ("make docs", 2, ERROR)
    assert not any("chunk_id" in each["output"] for each in steps)


def test_a_command_that_prints_a_rollout_keeps_its_own_exit_code(path):
    (step,) = load(path, codex_call("c", exited(0, FAILED), cmd="cat rollout"), "step")
    assert (step["exit_code"], step["output"]) == (0, FAILED)


ANSWER = {"content": [{"type": "text", "text": "No such page"}], "isError": True}
INVOCATION = {"server": "wiki", "tool": "open", "arguments": {"page": "Home"}}


@pytest.mark.parametrize("by_script", [False, True])
@pytest.mark.parametrize(
    "end",
    [
        {"type": "mcp_tool_call_end", "invocation": INVOCATION, "result": {"Ok": ANSWER}},
        {"type": "mcp_tool_call_end", "invocation": INVOCATION, "result": {"Err": "No such page"}},
        {
            "type": "item_completed",
            "item": {"type": "McpToolCall", "id": "c", "result": ANSWER, **INVOCATION},
        },
    ],
)
def test_an_mcp_servers_error_is_one_failure_with_the_hooks_id(end, by_script, path):
    call, output = codex_call("c", "Wall time: 1 seconds\nOutput:\n{}", "open", page="Home")
    call["payload"]["namespace"] = "mcp__wiki"
    ended = codex_line("event_msg", call_id="c", **end)
    (step,) = load(path, [ended] if by_script else [call, ended, output], "step")
    assert (step["tool"], step["output"], step["error"]) == (
        "mcp__wiki__open",
        "No such page",
        True,
    )
    assert step_id("c", "mcp__wiki__open", {"page": "Home"}) in (step["id"], step.get("alias"))


def test_a_compressed_rollout_is_read_whole_and_a_cut_one_says_so(path):
    expected = load(path, codex())
    data, packed = path.read_bytes(), path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(data[:700]) + zstandard.compress(data[700:]))
    assert list(read(packed)) == expected
    packed.write_bytes(packed.read_bytes()[:-5])
    assert any("damaged" in item.reason for item in read(packed) if isinstance(item, Refusal))
