"""Hook payloads, shaped as the agents send them."""

import itertools
import json
import os

NEW_CLAUDE = "claude-code_2-1-358_harness"
"""The variable AI_AGENT of a Claude Code that reads AGENTS.md."""

_CLOCK = itertools.count()


def claude(event, session="s-1", **fields):
    return {"hook_event_name": event, "session_id": session, **fields}


def prompt(text, session="s-1", **fields):
    return claude("UserPromptSubmit", session, prompt=text, **fields)


def bash(event, command, session="s-1", call=None, **fields):
    about = {"tool_name": "Bash", "tool_input": {"command": command}}
    return claude(event, session, tool_use_id=call or os.urandom(6).hex(), **about, **fields)


def failure(session="s-1", command="pytest tests/cart", **fields):
    error = "Exit code 127\nbash: pytest: command not found"
    return bash("PostToolUseFailure", command, session, **{"error": error} | fields)


def cursor(event, conversation="c-1", **fields):
    common = {"conversation_id": conversation, "cursor_version": "3.1.0"}
    return {"hook_event_name": event, "user_email": "ana@example.com", **common, **fields}


def shell(event, command, conversation="c-1", **fields):
    about = {"tool_name": "Shell", "tool_input": {"command": command}}
    return cursor(event, conversation, tool_use_id=os.urandom(6).hex(), **about, **fields)


def copilot(event, session="p-1", **fields):
    """In the dialect of capitalised events. Each payload has a time of its own."""
    return claude(event, session, timestamp=f"2026-03-02T10:00:00.{next(_CLOCK):06}Z", **fields)


def copilot_bash(command, output, exit_code, session="p-1"):
    text = f"{output}\n<shellId: 0 completed with exit code {exit_code}>"
    result = {"result_type": "success", "text_result_for_llm": text}
    about = {"tool_name": "bash", "tool_input": {"command": command, "description": "Run it"}}
    return copilot("PostToolUse", session, tool_result=result, **about)


def gemini(event, session="g-1", **fields):
    return copilot(event, session, transcript_path="/chats/session-1.jsonl", **fields)


def gemini_shell(command, output, exit_code, session="g-1"):
    code = f"Exit Code: {exit_code}\n" * bool(exit_code)
    text = (
        f"<untrusted_context>\nOutput: {output}\n{code}Process Group PGID: 7\n</untrusted_context>"
    )
    about = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
    return gemini("AfterTool", session, tool_response={"llmContent": text}, **about)


def call_lines(call, result, session="s-1", tool="Bash", arguments=None):
    """A call and its failed result, as a Claude Code transcript has them."""
    arguments = arguments or {"command": "pytest tests/cart"}
    use = {"type": "tool_use", "id": call, "name": tool, "input": arguments}
    outcome = {"type": "tool_result", "tool_use_id": call, "is_error": True, "content": result}
    return [line("assistant", [use], session), line("user", [outcome], session)]


def line(role, content, session="s-1"):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": os.urandom(6).hex(), "sessionId": session, "message": message}


def rollout_line(call, command, exit_code):
    ran = {"id": call, "command": ["/bin/bash", "-lc", command], "exit_code": exit_code}
    item = {"type": "CommandExecution", "aggregated_output": "", **ran}
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}


def append(path, lines):
    with open(path, "a") as file:
        file.writelines(json.dumps(record) + "\n" for record in lines)
    return str(path)
