"""A finished tool call, as each agent reports it, turned into a step."""

import json

from thrice.producers.events.harness_text import never_ran
from thrice.producers.events.ids import command_of, nth_step_id, step_id
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.session_state import SessionState, nth
from thrice.producers.hooks.transcripts import codex_exit_code
from thrice.producers.readers.codex_output import codex_result
from thrice.producers.readers.copilot_output import copilot_result
from thrice.producers.readers.gemini_output import gemini_result
from thrice.producers.readers.reader import Json, decoded, part, text_of
from thrice.producers.readers.results import flagged, may_hide_error

SHELLS = ("Bash", "Shell", "bash", "powershell", "run_shell_command")


def step_of(call: HookCall, state: SessionState) -> Json | None:
    """None for a call that was refused or interrupted, which is no failure of the agent's."""
    tool, arguments = call.text("tool_name") or "unknown", decoded(call.payload.get("tool_input"))
    if call.event == "PostToolUseFailure" and call.agent != "copilot":
        result = _failure(call, tool)
    else:
        result = _RESULTS[call.agent](call, tool)
    if result is None:
        return None
    if call.lacks_ids:
        count = nth(state, call, nth_step_id(call.episode, arguments))
        id = nth_step_id(call.episode, arguments, count)
    else:
        id = step_id(call.text("tool_use_id") or call.nonce, tool, arguments)
    if result.get("unsure"):  # an id of its own leaves room for a log that knows better
        id += ":unknown"
    where = {"cwd": cwd} if (cwd := call.text("cwd")) else {}
    return {"kind": "step", "id": id, "tool": tool, "input": arguments, **where, **result}


def command_in(call: HookCall) -> str | None:
    """The command line of a shell call. Codex puts patches in a `command` too."""
    is_shell = call.text("tool_name") in SHELLS
    return command_of(decoded(call.payload.get("tool_input"))) if is_shell else None


def went_wrong(step: Json) -> bool:
    """Whether a fix is worth looking for. With no exit code to trust, the output decides."""
    if step.get("exit_code") or step.get("error"):
        return True
    command = command_of(step["input"]) if step["tool"] in SHELLS else None
    is_masked = any(joint in (command or "").strip() for joint in "|;\n")  # as in `make | tail`
    is_doubtful = is_masked or step.get("unsure") or step.get("guessed")
    return bool(is_doubtful) and may_hide_error(step["tool"], step["input"], step["output"])


def _failure(call: HookCall, tool: str) -> Json | None:
    error = call.text("error", "error_message")
    refused = call.payload.get("failure_type") == "permission_denied"
    if refused or call.payload.get("is_interrupt") or never_ran(error):
        return None
    return flagged(tool, error, failed=True)


def _claude_code(call: HookCall, tool: str) -> Json | None:
    response = call.payload.get("tool_response")
    if part(response).get("interrupted"):
        return None
    if part(response).get("backgroundTaskId"):
        return {"output": _output(response), "unsure": True}
    return flagged(tool, _output(response), failed=False)


def _cursor(call: HookCall, tool: str) -> Json:
    response = decoded(call.payload.get("tool_output"))
    if type(exit_code := part(response).get("exitCode")) is int:
        return {"output": _output(response), "exit_code": exit_code}
    return {"output": _output(response), "error": bool(part(response).get("isError"))}


def _codex(call: HookCall, tool: str) -> Json | None:
    """Codex calls this hook after failures too, and only its rollout is sure to tell them apart."""
    response, command = call.payload.get("tool_response"), command_in(call)
    text = _output(response)
    if command and (exit_code := codex_exit_code(call)) is not None:
        output = codex_result(tool, command, text)[0]["output"]
        return {"output": output, "exit_code": exit_code}
    if never_ran(text):
        return None
    if type(exit_code := part(response).get("exit_code")) is int:
        return {"output": text, "exit_code": exit_code}
    result, _ = codex_result(tool, command, text)
    if command and "exit_code" not in result:
        return {"output": result["output"], "unsure": True}
    return result | {"error": True} if part(response).get("isError") else result


def _copilot(call: HookCall, tool: str) -> Json | None:
    result = part(call.payload, "tool_result")
    verdict = result.get("result_type") or result.get("resultType")
    if verdict in ("denied", "rejected"):
        return None
    text = text_of(result.get("text_result_for_llm") or result.get("textResultForLlm"))
    failed = call.event == "PostToolUseFailure" or verdict == "failure"
    return copilot_result(tool, text or call.text("error"), failed)[0]


def _gemini(call: HookCall, tool: str) -> Json | None:
    response = part(call.payload, "tool_response")
    error = response.get("error")
    message = text_of(part(error).get("message") or error)
    text = text_of(response.get("llmContent"))
    # As in its transcript, a tool's failure is the error's message.
    text = text or message if tool in SHELLS else message or text
    return gemini_result(tool, text, failed=bool(error))


_RESULTS = {
    "claude-code": _claude_code,
    "cursor": _cursor,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
}


def _output(response: object) -> str:
    """The text of a result: a string, blocks of content, a command's streams or any object."""
    if not isinstance(response, dict):
        return text_of(response)
    if streams := [name for name in ("output", "stdout", "stderr") if name in response]:
        return "\n".join(filter(None, (text_of(response[name]) for name in streams)))
    if "filePath" in response or response.get("type") == "image":  # these repeat the whole file
        return text_of(response.get("filePath"))
    content = response.get("content") or part(response, "file").get("content")
    return text_of(content) or json.dumps(response, ensure_ascii=False)
