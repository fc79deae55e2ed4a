"""Formats that hold a whole run in one record."""

import json

import pytest

from tests.producers.readers import samples
from tests.producers.readers.samples import atif_step, failed, load, openai_call, typed
from thrice.producers.readers import read


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.json"


@pytest.mark.parametrize(
    ("command", "result", "is_failure"),
    [
        ("cat old.log", "ERROR: timeout", False),
        ("cd logs && tail old.log", "Traceback (most recent call last):\nKeyError: 1", False),
        ("cat old.log", "cat: old.log: No such file or directory", True),
        ("python a.py", "loading\nTraceback (most recent call last):\nKeyError: 1", True),
        ("zstd a.log", "bash: line 1: zstd: command not found", True),
        ("lint", "Errors: 0", False),
        ("refund", "Error: order is not delivered yet", True),
        ("refund", '{"error": {"message": "no such order"}}', True),
        ("refund", '{"error": null, "refunded": 3}', False),
        ("make", '{"exit_code": 0, "stdout": "Error: a test of errors"}', False),
    ],
)
def test_with_no_flag_the_words_decide(command, result, is_failure, path):
    (step,) = load(path, openai_call(command, result), "step")
    assert failed(step) is is_failure


def test_a_refusal_in_a_list_is_a_message_and_no_step(path):
    result = "The user doesn't want to proceed, the user said:\nuse pnpm"
    blocks = [line["message"] for line in samples.claude_call("t", "npm i", result, True)]
    run = {**samples.atif(), "steps": [atif_step("npm i", result, tool_result_is_error=True)]}
    for content in (blocks, openai_call("npm i", result), run):
        events = load(path, content)
        assert [event["kind"] for event in events] == ["message", "outcome"]
        assert typed(events) == ["use pnpm"]


def test_conversations_may_be_a_line_each_or_a_message_a_line(tmp_path):
    path = tmp_path / "runs.jsonl"
    two = load(path, [{"messages": samples.openai("a")}, samples.openai("b")], "step")
    assert len({step["episode"] for step in two}) == 2
    assert len({step["id"] for step in two}) == 4
    assert len(load(path, samples.openai(), "step")) == 2


def test_roles_go_by_their_meaning_and_an_unknown_one_is_named(path):
    messages = [{"role": role, "content": "Hello"} for role in (" Human", "AI", "critic")]
    _, asked, answered, refusal, _ = read(samples.save(path, messages))
    assert (asked["role"], answered["role"]) == ("customer", "assistant")
    assert "critic" in refusal.reason


def test_a_result_that_is_still_running_waits_for_the_last_one(path):
    call, result = (line["message"] for line in samples.claude_call("t", "make", "no"))
    (block,) = result["content"]
    result["content"] = [{**block, "status": status} for status in ("running", "failed")]
    (step,) = load(path, [call, result], "step")
    assert (step["tool"], step["error"]) == ("Bash", True)


def test_tau2_has_flat_calls_and_flags_and_leaves_out_the_customers_tools(path):
    messages = [
        {"role": "assistant", "tool_calls": [{"id": "c", "name": "refund", "arguments": {"n": 1}}]},
        {"role": "tool", "id": "c", "content": "not delivered", "error": True},
        {"role": "tool", "id": "d", "content": "no signal", "error": True, "requestor": "user"},
    ]
    trial = {"task_id": "1", "trial": 0, "reward_info": {"reward": 0}, "messages": messages}
    step, outcome = load(path, {"simulations": [trial]})
    assert (step["tool"], step["input"], step["error"]) == ("refund", {"n": 1}, True)
    assert outcome["success"] is False


@pytest.mark.parametrize(
    ("name", "content", "success"),
    [
        ("result.json", {"verifier_result": {"rewards": {"reward": 1.0}}}, True),
        ("result.json", {"verifier_result": None}, None),
        ("verifier/reward.txt", 0, False),
    ],
)
def test_atif_takes_its_outcome_from_the_trial(name, content, success, tmp_path):
    samples.save(tmp_path / name, content)
    (outcome,) = load(tmp_path / "agent" / "trajectory.json", samples.atif(), "outcome")
    assert outcome["success"] is success


def test_atif_does_not_count_copied_context(path):
    run = samples.atif()
    run["steps"][1]["is_copied_context"] = True
    assert [failed(step) for step in load(path, run, "step")] == [False]


def test_mini_swe_agent_with_tool_calls_padding_and_a_limit(path):
    skipped = {"returncode": -1, "exception_info": "action was not executed"}
    messages = [
        {"role": "user", "content": "Fix it"},
        {"role": "assistant", "extra": {"actions": [{"command": "a"}, {"command": "b"}]}},
        {"role": "tool", "content": json.dumps({"returncode": 3, "output": "no"})},
        {"role": "tool", "content": "", "extra": skipped},
        {"role": "exit", "content": "LimitsExceeded"},
    ]
    info = {"exit_status": "LimitsExceeded"}
    run = {"trajectory_format": "mini-swe-agent-1.1", "info": info, "messages": messages}
    _, step, outcome = load(path, run)
    assert (step["input"], step["exit_code"], step["output"]) == ("a", 3, "no")
    assert outcome["success"] is False


def test_two_runs_of_one_task_are_two_episodes(path):
    first, second = samples.mini_swe_agent(), samples.mini_swe_agent()
    second["messages"][-1]["content"] = "The last command <command>x</command> timed out."
    assert load(path, first)[0]["episode"] != load(path, second)[0]["episode"]
    assert "timed out" in load(path, second, "step")[-1]["error"]
