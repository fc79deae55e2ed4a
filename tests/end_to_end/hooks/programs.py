"""The real agents, run without a network against a model that follows a script.

Their makers' Python packages hold the programs. THRICE_TEST_CLAUDE_CODE, THRICE_TEST_CODEX and
THRICE_TEST_COPILOT name other versions.
"""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path


def _program(name, package, path):
    return os.environ.get(f"THRICE_TEST_{name}") or Path(find_spec(package).origin).parent / path


CLAUDE_CODE = _program("CLAUDE_CODE", "claude_agent_sdk", "_bundled/claude")
CODEX = _program("CODEX", "codex_cli_bin", "bin/codex")
COPILOT = _program("COPILOT", "copilot", "bin/copilot")


class ScriptedModel(ThreadingHTTPServer):
    """Runs each of `commands` through the agent's shell tool, then says that it is done.

    For Claude Code, a command may also be a tool's name with its arguments, or a function that
    makes those from the last tool's result. It has the agent sleep until it is shown `until`.
    """

    def __init__(self, *commands, until=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commands, self.until = list(commands), until
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def seen(self):
        """All that the model was shown last."""
        return json.dumps(self.requests[-1])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        command = None
        if request.get("tools"):  # others are side tasks, such as naming the conversation
            self.server.requests.append(request)
            command = self.server.commands.pop(0) if self.server.commands else None
            if not command and self.server.until not in self.server.seen:
                command = "sleep 1"
            command = command(_last_result(request)) if callable(command) else command
        stream = _responses if "responses" in self.path else _messages
        stream = _chat if "completions" in self.path else stream
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(command, os.urandom(8).hex()):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _last_result(request):
    blocks = (block for message in request["messages"] for block in message["content"])
    *_, last = (b["content"] for b in blocks if isinstance(b, dict) and b["type"] == "tool_result")
    return last if isinstance(last, str) else last[0]["text"]


def _messages(command, id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if command:
        tool, arguments = ("Bash", {"command": command}) if isinstance(command, str) else command
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    message = {"id": f"msg_{id}", "role": "assistant", "model": "scripted", "content": []}
    stop = {"stop_reason": "tool_use" if command else "end_turn"}
    yield {"type": "message_start", "message": message | {"type": "message", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": usage}
    yield {"type": "message_stop"}


def _responses(command, id):
    if command:
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        item = {"type": "function_call", "call_id": f"call_{id}", **call}
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": content}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id}}


def _chat(command, id):
    delta = {"role": "assistant", "content": "Done."}
    if command:
        arguments = json.dumps({"command": command, "description": "Run it"})
        call = {"type": "function", "function": {"name": "bash", "arguments": arguments}}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": f"call_{id}", **call}]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if command else "stop"}
    yield {"id": id, "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}


def run_claude_code(program, model, prompt, folder, environment, *flags):
    settings = {
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    tools = "Bash,Write,Skill,mcp__thrice"
    command = [program, "-p", prompt, "--allowedTools", tools, "--permission-mode", "default"]
    return _run([*command, *flags], folder, environment | settings)


def run_codex(program, model, prompt, folder, environment):
    settings = [
        'model="scripted"',
        'model_provider="scripted"',
        f'model_providers.scripted={{name="scripted", base_url="{model.url}/v1"}}',
        f'projects={{{json.dumps(str(folder))}={{trust_level="trusted"}}}}',
        "analytics.enabled=false",
        "features.plugins=false",
    ]
    flags = [word for setting in settings for word in ("-c", setting)]
    unattended = ["--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"]
    return _run([program, "exec", *flags, *unattended, prompt], folder, environment)


def run_copilot(program, model, prompt, folder, environment):
    settings = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_ALLOW_ALL": "true",  # which also trusts the folder
    }
    return _run([program, "-p", prompt], folder, environment | settings)


def _run(command, folder, environment):
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done
