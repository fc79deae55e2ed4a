"""Hook payloads, shaped as the agents send them."""

import json
import os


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
