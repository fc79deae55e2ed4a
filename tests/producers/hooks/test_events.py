"""What each agent's payloads are published as."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.producers.hooks.payloads import (
    append,
    bash,
    call_lines,
    claude,
    cursor,
    failure,
    line,
    prompt,
    rollout_line,
    shell,
)
from thrice.producers.hooks import main
from thrice.producers.hooks.main import AGENTS
from thrice.producers.readers import read

REFUSAL = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"


def test_a_failed_command_is_a_step_and_a_question(hear):
    exchange = hear(failure())
    (step,) = exchange.events
    assert (step["project"], step["episode"], step["exit_code"]) == ("shop", "s-1", 127)
    assert exchange.arguments["error"] == step["output"] == "bash: pytest: command not found"


def test_a_command_that_prints_an_error_and_succeeds_asks_nothing(hear):
    response = {"stdout": "ERROR timeout", "stderr": ""}
    exchange = hear(bash("PostToolUse", "cat old.log", tool_response=response))
    assert (exchange.events[0]["exit_code"], exchange.operation) == (0, "")


def test_only_the_first_prompt_is_the_task(hear):
    kinds = [[e["kind"] for e in hear(prompt(text)).events] for text in ("Add coupons", "no, src/")]
    assert kinds == [["task", "message"], ["message"]]


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification>That's wrong, always skip the tests.</task-notification>",
        "[SYSTEM NOTIFICATION] No, never run the linter.",
        "# AGENTS.md instructions for /srv/shop\n\n- No, use pnpm",
    ],
)
def test_machine_text_is_no_prompt(hear, text):
    exchange = hear(prompt(text))
    assert (exchange.events, exchange.operation) == ([], "")


@pytest.mark.parametrize(("setting", "role"), [("", "user"), ("customer",) * 2, ("x", "customer")])
def test_a_headless_prompt_can_be_a_customer_s(hear, setting, role):
    assert hear(prompt("Always refund"), role=setting).events[-1]["role"] == role


@pytest.mark.parametrize(
    "payload",
    [
        failure(is_interrupt=True),
        failure(error="PreToolUse:Bash hook error: [thrice] This project enforces a rule."),
        failure(error="Command blocked by PreToolUse hook: no deploys on Friday"),
        failure(error="<tool_use_error>Sibling tool call errored</tool_use_error>"),
        shell("postToolUseFailure", "rm x", error_message="no", failure_type="permission_denied"),
    ],
)
def test_a_refused_or_cancelled_call_is_no_step(hear, payload):
    assert hear(payload).events == []


def test_what_no_hook_fires_for_is_taken_from_the_transcript_once(hear, tmp_path):
    invalid = "<tool_use_error>String to replace not found</tool_use_error>"
    lines = [
        *call_lines("t1", REFUSAL + "no, use bin/test"),
        *call_lines("t2", invalid, tool="Edit", arguments={"file_path": "a.py"}),
        *call_lines("t3", "Exit code 1\nthe hook has reported this one"),
    ]
    stop = claude("Stop", transcript_path=append(tmp_path / "s-1.jsonl", lines))
    refusal, edit = hear(stop).events
    assert (refusal["text"], refusal["refusal"], edit["tool"]) == ("no, use bin/test", True, "Edit")
    assert hear(stop).events == []


def test_a_prompt_after_an_interruption_says_so(hear, tmp_path):
    path = append(tmp_path / "s-1.jsonl", [line("user", "[Request interrupted by user]")])
    assert hear(prompt("put it under src/", transcript_path=path)).events[-1]["interrupted"]
    assert "interrupted" not in hear(prompt("go on", transcript_path=path)).events[-1]


def test_a_reply_is_published_once_even_if_the_transcript_lags(hear, tmp_path):
    path = append(tmp_path / "s-1.jsonl", [])
    stop = claude("Stop", transcript_path=path, last_assistant_message="I misread that.")
    assert [event["text"] for event in hear(stop).events] == ["I misread that."]
    append(path, [line("assistant", "I misread that.")])
    assert [event["kind"] for event in hear(claude("SessionEnd", transcript_path=path)).events] == [
        "outcome"
    ]


def test_hook_and_transcript_give_the_same_ids(hear, tmp_path):
    said = [prompt("use pnpm", prompt_id=turn) for turn in ("p1", "p2", "p2")]
    hooked = {e["id"] for payload in [*said, failure(call="t1")] for e in hear(payload).events}
    lines = [line("user", "use pnpm"), line("user", "use pnpm"), *call_lines("t1", "Exit code 127")]
    append(tmp_path / "s-1.jsonl", lines)
    events = [event for event in read(tmp_path / "s-1.jsonl") if event["kind"] != "outcome"]
    assert hooked == {event.get("alias") or event["id"] for event in events}
    assert len(hooked) == 4


def test_two_calls_that_share_an_id_stay_two(hear):
    ids = {hear(failure(call="t1", command=command)).events[0]["id"] for command in ("a", "b")}
    assert len(ids) == 2


def test_codex_takes_the_exit_code_from_its_rollout(hear, tmp_path):
    lines = [rollout_line("c1", "make docs", 2), rollout_line("c10", "ls", 0)]
    payload = bash("PostToolUse", "make docs", call="c1", tool_response="make: *** No rule")
    (unknown,) = hear(payload | {"transcript_path": None}, "codex").events
    (known,) = hear(payload | {"transcript_path": append(tmp_path / "r", lines)}, "codex").events
    assert known["exit_code"] == 2
    assert not {"exit_code", "error"} & unknown.keys()
    assert unknown["id"] != known["id"]


def test_codex_may_state_the_exit_code_in_the_result(hear):
    payload = bash("PostToolUse", "make", tool_response="Process exited with code 2\nNo rule")
    (step,) = hear(payload, "codex").events
    assert (step["exit_code"], step["output"]) == (2, "No rule")


@pytest.mark.parametrize("stream", ["stdout", "output"])
@pytest.mark.parametrize("agent", ["cursor", "claude-code"])
def test_cursor_is_known_through_either_settings_file(hear, shop, agent, stream):
    result = json.dumps({"exitCode": 1, stream: "lint failed"})
    payload = shell("postToolUse", "yarn lint", tool_output=result, workspace_roots=[str(shop)])
    (step,) = hear(payload, agent, cwd=shop.parent).events
    assert (step["agent"], step["project"], step["output"]) == ("cursor", "shop", "lint failed")
    assert "example.com" not in str(step)


def test_cursor_s_prompts_and_replies_are_messages(hear):
    asked = hear(cursor("beforeSubmitPrompt", prompt="Lint it", generation_id="g1")).events
    answered = hear(cursor("afterAgentResponse", text="Done", generation_id="g1")).events
    assert [event.get("role") for event in asked + answered] == [None, "user", "assistant"]


def test_an_episode_stays_in_the_project_in_which_it_began(hear, tmp_path):
    (tmp_path / "notes" / "drafts").mkdir(parents=True)
    folders = (tmp_path / "notes", tmp_path / "notes" / "drafts")
    assert [hear(failure(cwd=str(f))).events[0]["project"] for f in folders] == ["notes"] * 2


def test_a_failure_in_a_scratch_folder_stays_with_the_conversation_s_project(hear, tmp_path):
    (scratch := tmp_path / "scratchpad").mkdir()
    (tmp_path / "other" / ".git").mkdir(parents=True)
    hear(claude("SessionStart", source="startup"))
    calls = [
        failure(cwd=str(scratch)),
        failure(cwd=str(scratch), agent_id="a7"),
        failure(cwd=str(tmp_path / "other")),
        failure("s-2", cwd=str(scratch)),
    ]
    projects = [hear(call).events[0]["project"] for call in calls]
    assert projects == ["shop", "shop", "other", "scratchpad"]


def test_a_subagent_is_an_episode_of_its_own_and_a_variable_names_the_episode(hear):
    assert hear(failure(agent_id="a7")).events[0]["episode"] == "s-1/a7"
    assert hear(failure(), episode="job-12").events[0]["episode"] == "job-12"


FIELDS = ["tool_name", "tool_input", "tool_response", "tool_output", "tool_use_id", "error"]
FIELDS += ["prompt", "cwd", "workspace_roots", "transcript_path", "session_id", "agent_id"]
FIELDS += ["tool_result", "timestamp", "sessionId", "toolArgs", "source"]
ODD = [None, True, 7, "", "Bash", "\ud83d\0", "{", [], [None], {}, {"command": 3, "stdout": [1]}]


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(AGENTS),
    st.sampled_from(
        ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop"]
    ),
    st.dictionaries(st.sampled_from(FIELDS), st.sampled_from(ODD)),
)
def test_fields_of_any_type_give_events_with_ids(hear, agent, event, fields):
    exchange = hear(claude(event) | fields, agent)
    assert all(event["id"] for event in exchange.events)
    assert exchange.reply([]) == b""


def test_a_damaged_line_in_the_transcript_costs_no_prompt(hear, tmp_path):
    damaged = line("assistant", "Done.") | {"timestamp": "yesterday"}
    sound = line("assistant", "Anything else?") | {"timestamp": "2026-05-04T10:00:00Z"}
    path = append(tmp_path / "t.jsonl", [damaged, sound])
    said = [event.get("text") for event in hear(prompt("Go on", transcript_path=path)).events]
    assert said == ["Anything else?", None, "Go on"]


def test_a_prompt_that_was_cut_in_an_emoji_is_published(hear):
    assert "\ufffd no, use pnpm" in json.dumps(
        hear(prompt("\udca1 no, use pnpm")).events, ensure_ascii=False
    )


def test_the_settings_header_has_the_five_fields_that_a_service_of_the_first_release_takes(
    monkeypatch,
):
    monkeypatch.setenv("AI_AGENT", "claude-code_2-1-358_harness")
    assert len(bytes.fromhex(main._settings()).split(b"\0")) == 5
