"""One invented run, written in each format: `make docs` fails, then `make html` works."""

import json

from thrice.producers.readers import Refusal, read

GOAL = "Build the docs"
ERROR = "make: *** No rule to make target 'docs'."
TIME = "2026-03-02T10:00:00Z"
SECONDS = 1772445600
MAKE_DOCS = {"command": "make docs"}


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


def copilot_line(kind, id, **data):
    return {"type": kind, "id": id, "timestamp": TIME, "data": data}


def copilot_call(id, text, tool="bash", arguments=None, **end):
    start = {"toolCallId": "call_0", "toolName": tool, "arguments": arguments or MAKE_DOCS}
    end = end or {"success": True, "result": {"content": text}}
    return [
        copilot_line("tool.execution_start", f"{id}-start", **start),
        copilot_line("tool.execution_complete", id, toolCallId="call_0", **end),
    ]


def copilot(prompt=GOAL, session="p-1", cwd="/srv/shop", **context):
    built, html = "built\n<exited with exit code 0>", {"command": "make html"}
    return [
        copilot_line("session.start", "0", sessionId=session, context={"cwd": cwd, **context}),
        copilot_line("user.message", f"{session}-1", content=prompt, transformedContent="Now."),
        *copilot_call(f"{session}-2", f"{ERROR}\n<shellId: 0 completed with exit code 2>"),
        *copilot_call(f"{session}-3", built, arguments=html),
    ]


def gemini_call(id, text, tool="run_shell_command", arguments=None, status="success"):
    response = {"response": {"output" if status == "success" else "error": text}}
    call = {"id": "call_0", "name": tool, "args": arguments or MAKE_DOCS, "status": status}
    calls = [call | {"result": [{"functionResponse": response}]}]
    return {"id": id, "timestamp": TIME, "type": "gemini", "content": "", "toolCalls": calls}


def gemini(prompt=GOAL, session="g-1"):
    failure = f"Output: {ERROR}\nExit Code: 2\nProcess Group PGID: 7"
    return [
        {"sessionId": session, "projectHash": "0", "startTime": TIME, "kind": "main"},
        {"id": f"{session}-1", "timestamp": TIME, "type": "user", "content": [{"text": prompt}]},
        gemini_call(f"{session}-2", failure),
        {"$set": {"lastUpdated": TIME}},
        gemini_call(f"{session}-3", "Output: built", arguments={"command": "make html"}),
    ]


def old_gemini(prompt=GOAL):
    header, *lines = gemini(prompt)
    return header | {"messages": [line for line in lines if "id" in line]}


def opencode_message(role, second, *parts, **info):
    made = {"role": role, "id": f"msg_{second}", "time": {"created": (SECONDS + second) * 1000}}
    return {"info": made | info, "parts": list(parts)}


def opencode_call(arguments, tool="bash", **state):
    state = {"status": "completed", "input": arguments, **state}
    return {"type": "tool", "tool": tool, "callID": "call_0", "state": state}


def opencode(prompt=GOAL, session="ses_1", cwd="/srv/shop", at=0):
    failure = opencode_call(MAKE_DOCS, output=ERROR, metadata={"exit": 2})
    success = opencode_call({"command": "make html"}, output="built", metadata={"exit": 0})
    attached = {"type": "text", "text": "Never use npm.", "synthetic": True}
    messages = [
        opencode_message("user", at, {"type": "text", "text": prompt}, attached),
        opencode_message("assistant", at + 1, failure),
        opencode_message("assistant", at + 2, success),
    ]
    return {"info": {"id": session, "directory": cwd}, "messages": messages}


def cursor_line(role, *content):
    blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in content]
    return {"role": role, "message": {"content": blocks}}


def cursor(prompt=GOAL):
    when = "<timestamp>Monday, Mar 2, 2026, 3:30 PM (UTC+5:30)</timestamp>"
    call = {"type": "tool_use", "name": "Shell", "input": MAKE_DOCS}
    return [
        cursor_line("user", f"{when}\n<user_query>\n{prompt}\n</user_query>"),
        cursor_line("assistant", "Building.\n\n[REDACTED]", call),
        {"type": "turn_ended", "status": "success"},
    ]


def specstory(prompt=GOAL, session="cursor Session c-1"):
    def call(command, output):
        return (
            '<tool-use data-tool-type="shell" data-tool-name="run_terminal_cmd">\n'
            f"<details><summary>Run command: {command}</summary>\n\n"
            f"```bash\n{command}\n```\n\n```\n{output}\n```\n\n</details>\n</tool-use>\n\n---\n\n"
        )

    return (
        "<!-- Generated by SpecStory, Markdown v2.1.0 -->\n\n"
        f"<!-- {session} (2026-03-02 10:00Z) -->\n\n# Docs\n\n"
        f"_**User (2026-03-02 10:00Z)**_\n\n{prompt}\n\n---\n\n_**Agent (mode Agent)**_\n\n"
        f"{call('make docs', ERROR)}{call('make html', 'built')}"
    )


LINE_FORMATS = (events, claude_code, codex, old_codex, copilot, gemini)
DOCUMENTS = (old_gemini, opencode)
CONVERSATIONS = (openai, responses, anthropic, tau_bench, atif, gen_ai, open_inference)
FORMATS = (*LINE_FORMATS, *DOCUMENTS, *CONVERSATIONS, swe_agent, mini_swe_agent)


def file_name(sample):
    return "run.jsonl" if sample in LINE_FORMATS else "run.json"
