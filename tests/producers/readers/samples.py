"""One invented run, written in each format: `make docs` fails, then `make html` works."""

import json

from thrice.producers.readers import Refusal, read

GOAL = "Build the docs"
ERROR = "make: *** No rule to make target 'docs'."
TIME = "2026-03-02T10:00:00Z"


def save(path, content):
    """A list in a `.jsonl` file is a record a line."""
    path.parent.mkdir(parents=True, exist_ok=True)
    records = content if path.suffix == ".jsonl" else [content]
    path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    return path


def load(path, content, kind=None):
    events = list(read(save(path, content)))
    assert not [event for event in events if isinstance(event, Refusal)]
    return [event for event in events if kind in (None, event["kind"])]


def failed(step):
    return bool(step.get("exit_code") or step.get("error"))


def typed(events):
    return [e["text"] for e in events if e.get("role") in ("user", "customer")]


def claude_line(kind, uuid, content, session="s-1", cwd="/srv/shop", **more):
    line = {"type": kind, "uuid": uuid, "sessionId": session, "cwd": cwd, "timestamp": TIME}
    return {**line, "message": {"role": kind, "content": content}, **more}


def claude_call(id, command, result, is_error=False, **more):
    use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
    back = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}
    return [
        claude_line("assistant", f"a-{id}", [use], **more),
        claude_line("user", f"u-{id}", [back], **more),
    ]


def claude_code(prompt=GOAL, session="s-1", calls="toolu", cwd="/srv/shop"):
    where = {"session": session, "cwd": cwd}
    return [
        {"type": "file-history-snapshot", "snapshot": {}},
        claude_line("user", f"u-{calls}", prompt, **where),
        *claude_call(f"{calls}_1", "make docs", f"Exit code 2\n{ERROR}", True, **where),
        *claude_call(f"{calls}_2", "make html", "built", **where),
    ]


def codex_line(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_call(id, output, name="exec_command", **arguments):
    call = {"type": "function_call", "call_id": id, "name": name}
    return [
        codex_line("response_item", **call, arguments=json.dumps(arguments)),
        codex_line("response_item", type="function_call_output", call_id=id, output=output),
    ]


def exited(code, output):
    return (
        f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
    )


def codex(prompt=GOAL, session="th-1", calls="call", cwd="/srv/shop"):
    content = [{"type": "input_text", "text": prompt}]
    return [
        codex_line("session_meta", id=session, cwd=cwd),
        codex_line("response_item", type="message", role="user", content=content),
        codex_line("event_msg", type="user_message", message=prompt),
        *codex_call(f"{calls}_1", exited(2, ERROR), cmd="make docs"),
        *codex_call(f"{calls}_2", exited(0, "built"), cmd="make html"),
    ]


def old_codex(prompt=GOAL):
    def call(id, command, code, output):
        result = json.dumps({"output": output, "metadata": {"exit_code": code}})
        lines = codex_call(id, result, "shell", command=["bash", "-lc", command])
        return [line["payload"] for line in lines]

    return [
        {"id": "th-1", "timestamp": TIME, "instructions": "Never use npm."},
        {"record_type": "state"},
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]},
        *call("call_1", "make docs", 2, ERROR),
        *call("call_2", "make html", 0, "built"),
    ]


def openai_call(command, result):
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": function}]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]


def openai(prompt=GOAL):
    return [
        {"role": "system", "content": "Never use npm."},
        {"role": "user", "content": prompt},
        *openai_call("make docs", ERROR),
        *openai_call("make html", "built"),
    ]


def responses(prompt=GOAL):
    return [{"role": "user", "content": prompt}, *(line["payload"] for line in codex()[3:])]


def anthropic(prompt=GOAL):
    return {"messages": [line["message"] for line in claude_code(prompt)[1:]]}


def tau_bench(prompt=GOAL):
    talk = [*openai(prompt), {"role": "user", "content": "###STOP###"}]
    hidden = {"task": {"instruction": "hidden"}}
    return [{"task_id": 3, "trial": 0, "reward": 1.0, "info": hidden, "traj": talk}]


def atif_step(command, result, **extra):
    call = {"tool_call_id": "k", "function_name": "bash", "arguments": {"command": command}}
    observation = {"results": [{"source_call_id": "k", "content": result, "extra": extra}]}
    return {"source": "agent", "message": "", "tool_calls": [call], "observation": observation}


def atif(prompt=GOAL):
    steps = [
        {"source": "user", "message": prompt, "timestamp": TIME},
        atif_step("make docs", ERROR, tool_result_is_error=True),
        atif_step("make html", "built"),
    ]
    return {"schema_version": "ATIF-v1.6", "session_id": "run-1", "steps": steps}


def swe_agent(prompt=GOAL):
    history = [
        {"role": "user", "content": "A demonstration", "is_demo": True},
        {"role": "user", "content": f"Solve this.\nISSUE:\n{prompt}\n\nINSTRUCTIONS:\nBe brief."},
    ]
    steps = [("make docs\n", ERROR), ("make html\n", "built")]
    trajectory = [{"action": action, "observation": seen} for action, seen in steps]
    return {"history": history, "trajectory": trajectory, "info": {"exit_status": "submitted"}}


def mini_swe_agent(prompt=GOAL):
    def call(command, code, output):
        shown = f"<returncode>{code}</returncode>\n<output>\n{output}\n</output>"
        asked = f"THOUGHT: Try it.\n\n```bash\n{command}\n```"
        return [{"role": "assistant", "content": asked}, {"role": "user", "content": shown}]

    template = "Please solve: {{task}}\n\nNever use npm."
    messages = [
        {"role": "user", "content": template.replace("{{task}}", prompt)},
        {"role": "assistant", "content": "```bash\nls\n```\n```bash\npwd\n```"},
        {"role": "user", "content": "Please always provide EXACTLY ONE action."},
        *call("make docs", 2, ERROR),
        *call("make html", 0, "built"),
    ]
    info = {"exit_status": "Submitted", "config": {"agent": {"instance_template": template}}}
    return {"trajectory_format": "mini-swe-agent-1", "info": info, "messages": messages}


def span(number, attributes, error=None, trace="ab" * 16, root=False):
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": "" if root else "f" * 16,
        "startTimeUnixNano": str(1772445600 * 10**9 + number * 10**6),
        "endTimeUnixNano": str(1772445700 * 10**9),
        "status": {"code": 2, "message": error} if error else {},
        "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
    }


def request(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def gen_ai(prompt=GOAL, trace="ab" * 16):
    def tool(command):
        return {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "bash",
            "gen_ai.tool.call.arguments": json.dumps({"command": command}),
        }

    asked = json.dumps([{"role": "user", "parts": [{"type": "text", "content": prompt}]}])
    chat = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": asked}
    return request(
        span(3, tool("make docs"), ERROR, trace),
        span(2, chat, trace=trace),
        span(4, chat, trace=trace),
        span(5, tool("make html"), trace=trace),
        span(1, {"gen_ai.operation.name": "invoke_agent"}, trace=trace, root=True),
    )


def open_inference(prompt=GOAL):
    def tool(command):
        return {"openinference.span.kind": "TOOL", "tool.name": "bash", "input.value": command}

    chat = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.10.message.role": "user",
        "llm.input_messages.10.message.content": prompt,
        "llm.input_messages.9.message.role": "assistant",
    }
    return request(
        span(2, chat),
        span(3, tool("make docs"), ERROR),
        span(4, tool("make html")),
        span(1, {"openinference.span.kind": "AGENT", "session.id": "chat-1"}, root=True),
    )


def events(prompt=GOAL):
    run = {"episode": "run-1", "time": TIME}
    step = {"kind": "step", "tool": "bash", **run}
    return [
        {"kind": "task", "goal": prompt, **run},
        {**step, "input": "make docs", "output": ERROR, "exit_code": 2},
        {**step, "input": "make html", "output": "built", "exit_code": 0},
        {"kind": "outcome", "success": None, **run},
    ]


LINE_FORMATS = (events, claude_code, codex, old_codex)
CONVERSATIONS = (openai, responses, anthropic, tau_bench, atif, gen_ai, open_inference)
FORMATS = (*LINE_FORMATS, *CONVERSATIONS, swe_agent, mini_swe_agent)


def file_name(sample):
    return "run.jsonl" if sample in LINE_FORMATS else "run.json"
