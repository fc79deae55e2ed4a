"""Two agents whose hooks get no ids, and to whom a failed command is a successful call."""

import json

import pytest

from tests.producers.hooks.payloads import append, copilot, copilot_bash, gemini, gemini_shell
from thrice.producers.readers import read

FIX = {"pattern": "p1", "rule": "r1", "text": "Run tests with `bin/test`."}
MISSING = "bash: pytest: command not found"
COMMANDS = [("copilot", copilot_bash), ("claude-code", copilot_bash), ("gemini", gemini_shell)]


@pytest.mark.parametrize(("route", "command"), COMMANDS)
@pytest.mark.parametrize("exit_code", [0, 127])
def test_a_command_s_exit_code_is_read_from_its_text(hear, route, command, exit_code):
    exchange = hear(command("pytest", MISSING, exit_code), route)
    (step,) = exchange.events
    assert (step["output"], step["exit_code"]) == (MISSING, exit_code)
    assert step["agent"] == ("gemini" if route == "gemini" else "copilot")
    assert exchange.operation == ("guard" if exit_code else "")


def test_copilot_s_camel_case_is_the_same_call(hear):
    snake = copilot_bash("pytest", MISSING, 127)
    result = {"textResultForLlm": snake["tool_result"]["text_result_for_llm"]}
    camel = {"sessionId": "p-1", "timestamp": 1772445600000, "toolName": "bash"}
    camel |= {"toolArgs": json.dumps(snake["tool_input"]), "toolResult": result}
    (first,), (second,) = hear(snake).events, hear(camel, "copilot").events
    assert first | {"time": 0} == second | {"time": 0}


@pytest.mark.parametrize("routes", [["copilot", "claude-code"], ["copilot", "copilot"]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_moment_heard_through_two_settings_files_has_one_id(hear, routes, order):
    moments = [
        *(copilot("UserPromptSubmit", prompt="No, use bin/test") for _ in range(2)),
        *(copilot_bash("pytest", MISSING, 127) for _ in range(3)),
        copilot("SessionEnd", reason="complete"),
    ]
    heard = [e for moment in moments for r in routes[::order] for e in hear(moment, r).events]
    kinds = sorted({event["id"]: event["kind"] for event in heard}.values())
    assert kinds == ["message"] * 2 + ["outcome"] + ["step"] * 3 + ["task"]


def test_two_routes_need_not_agree_on_the_time_and_one_may_fall_silent(hear):
    routes = ["claude-code", "copilot", "claude-code", "copilot", "copilot", "copilot"]
    ids = [hear(copilot_bash("pytest", MISSING, 127), route).events[0]["id"] for route in routes]
    assert [id[-1] for id in ids] == list("112234")


def test_a_tool_s_own_failure_is_a_step_and_a_denial_is_none(hear):
    view = {"tool_name": "view", "tool_input": {"path": "a.py"}}
    failed = copilot("PostToolUseFailure", error="Path does not exist", **view)
    response = {"llmContent": "Could not read", "error": {"message": "File not found: a.py"}}
    unread = gemini("AfterTool", tool_response=response, **view)
    steps = hear(failed).events + hear(unread, "gemini").events
    assert [(step["output"], step["error"]) for step in steps] == [
        ("Path does not exist", True),
        ("File not found: a.py", True),
    ]
    assert hear(copilot("PostToolUse", tool_result={"result_type": "denied"}, **view)).events == []


def logged(kind, number, agent=None, **data):
    return {"type": kind, "id": f"{kind}-{number}", "agentId": agent, "data": data}


def aliases_in(path):
    return [event["alias"] for event in read(path) if event["kind"] == "step"]


@pytest.mark.parametrize("subagent", [None, "toolu_01Xy"])
def test_copilot_s_log_knows_each_step_by_the_hook_s_id(hear, tmp_path, subagent):
    calls = [copilot_bash(c, MISSING, 127, subagent or "p-1") for c in ("pytest", "tox", "pytest")]
    lines = [logged("session.start", 0, sessionId="p-1")]
    for n, call in enumerate(calls):
        start = {"toolCallId": n, "toolName": "bash", "arguments": call["tool_input"]}
        result = {"content": call["tool_result"]["text_result_for_llm"]}
        lines.append(logged("tool.execution_start", n, subagent, **start))
        lines.append(logged("tool.execution_complete", n, subagent, toolCallId=n, result=result))
    append(path := tmp_path / "events.jsonl", lines)
    assert aliases_in(path) == [hear(call).events[0]["id"] for call in calls]


def test_gemini_s_chat_knows_each_step_by_the_hook_s_id(hear, tmp_path):
    calls = [gemini_shell(command, MISSING, 127) for command in ("pytest", "tox", "pytest")]
    lines = [{"sessionId": "g-1", "projectHash": "a1"}]
    for number, call in enumerate(calls):
        output = call["tool_response"]["llmContent"] + "\n\n<hook_context>[thrice]</hook_context>"
        made = {"name": call["tool_name"], "args": call["tool_input"], "status": "success"}
        made["result"] = [{"functionResponse": {"response": {"output": output}}}]
        lines.append({"id": f"m{number}", "type": "gemini", "content": "", "toolCalls": [made]})
    append(path := tmp_path / "session-1.jsonl", lines)
    assert aliases_in(path) == [hear(call, "gemini").events[0]["id"] for call in calls]


def test_advice_that_copilot_appends_to_a_result_is_no_part_of_it(hear):
    advice = 'Tool "edit" succeeded. Additional guidance from postToolUse hooks:\n[thrice] Mind.'
    result = {"text_result_for_llm": f"Edited a.py\n\n{advice}"}
    (step,) = hear(copilot("PostToolUse", tool_name="edit", tool_result=result)).events
    assert step["output"] == "Edited a.py"


def test_copilot_s_replies_are_read_from_its_log_once(hear, tmp_path):
    lines = [
        logged("assistant.message", 1, "toolu_01Xy", content="I am the subagent."),
        logged("assistant.message", 2, content="I misread that."),
    ]
    stop = copilot("Stop", transcript_path=append(tmp_path / "events.jsonl", lines))
    assert [event["text"] for event in hear(stop).events] == ["I misread that."]
    assert hear(stop, "copilot").events == []


def test_what_copilot_tells_a_subagent_is_no_person_s_word(hear):
    events = hear(copilot("UserPromptSubmit", "toolu_01Xy", prompt="No, never use npm")).events
    assert [event["kind"] for event in events] == ["task"]


def test_gemini_s_prompt_and_reply_are_messages(hear):
    typed = "<hook_context>[thrice] No, never use npm.</hook_context>\n\nLint it"
    asked = hear(gemini("BeforeAgent", prompt=typed), "gemini").events
    answered = hear(gemini("AfterAgent", prompt=typed, prompt_response="Done"), "gemini").events
    assert [event.get("text") for event in asked + answered] == [None, "Lint it", "Done"]


@pytest.mark.parametrize("route", ["copilot", "claude-code"])
def test_copilot_is_answered_in_its_own_words(hear, route):
    assert hear(copilot("UserPromptSubmit", prompt="Test it"), route).reply([FIX]) == b""
    reply = json.loads(hear(copilot_bash("ls", "a.py", 0), route).reply([]))
    assert FIX["text"] in reply["additionalContext"]
    before = copilot("PreToolUse", tool_name="Bash", tool_input={"command": "pytest"})
    assert json.loads(hear(before, route).reply([FIX]))["permissionDecision"] == "deny"


def test_gemini_is_answered_in_its_own_words(hear):
    reply = json.loads(hear(gemini_shell("pytest", MISSING, 127), "gemini").reply([FIX]))
    assert reply["hookSpecificOutput"]["hookEventName"] == "AfterTool"
    assert FIX["text"] in reply["hookSpecificOutput"]["additionalContext"]
    before = gemini("BeforeTool", tool_name="run_shell_command", tool_input={"command": "pytest"})
    denial = json.loads(hear(before, "gemini").reply([FIX]))
    assert (denial["decision"], FIX["text"] in denial["reason"]) == ("deny", True)
