"""The recipes of docs/frameworks.md, run as they stand against a scripted model."""

import json
import os
import subprocess
import sys

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.end_to_end.hooks.programs import ScriptedModel
from tests.harness import THRICE
from tests.producers.servers import ScriptedService
from tests.test_docs import ROOT, blocks
from thrice.producers.readers.spans import spans_of
from thrice.producers.readers.traces import Traces

PAGE = ROOT / "docs/frameworks.md"


def block(language, sign):
    (found,) = (text for _, text in blocks(PAGE, language) if sign in text)
    return found


@pytest.fixture
def run(stack, tmp_path):
    """Runs shell lines and then a program. Nothing is inherited, so no real key is found."""
    (folder := tmp_path / "recipes").mkdir()
    subprocess.run(["git", "init", "-q", folder], check=True)
    own = {name: stack.env[name] for name in ("THRICE_HOME", "XDG_CACHE_HOME")}
    own |= {"HOME": os.environ["HOME"], "PATH": os.path.dirname(THRICE) + ":" + stack.env["PATH"]}

    def run(shell, program="", **variables):
        done = subprocess.run(
            ["bash", "-ec", f'{shell}\n"$0" -c "$1"', sys.executable, program],
            cwd=folder,
            env=own | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


class Refunder(ScriptedService):
    """A chat model that leaves the # out of an order's id, and mends that when it is told."""

    def reply(self, path, body):
        tries = sum(message["role"] == "tool" for message in json.loads(body)["messages"])
        message = {"role": "assistant", "content": "Done."}
        if tries < 2:
            call = {"name": "refund", "arguments": json.dumps({"order": "#" * tries + "1017"})}
            calls = [{"id": f"call-{tries}", "type": "function", "function": call}]
            message = {"role": "assistant", "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        answer = {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted"}
        data = json.dumps(answer | {"choices": [choice]}).encode()
        return 200, {"Content-Type": "application/json"}, data


def test_pydantic_ai_is_told_the_lesson_in_its_fourth_run(run, stack):
    exports, program = block("sh", "OTEL_"), block("python", "pydantic_ai")
    name = f"shop-{os.urandom(4).hex()}"  # the stack is shared
    project, prompts = stack.project(name), []
    for _ in range(4):
        with Refunder() as model:
            keys = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "scripted"}
            assert "Done." in run(
                *(text.replace("shop", name) for text in (exports, program)), **keys
            )
        prompts.append(model.requests[0][2].decode())
        project.wait()
    (rule,) = project.rules()
    assert rule["count"] == 4
    assert "an order id starts with #" in rule["text"]
    assert json.loads(prompts[3])["messages"][0]["content"] == rule["text"]
    assert "order id" not in prompts[0]


def test_the_claude_agent_sdk_is_told_the_lesson_in_its_fourth_run(run):
    run(block("sh", "thrice init"))
    for _ in range(4):
        with ScriptedModel("cartlint src") as model:
            keys = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "scripted"}
            quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
            assert "Done." in run("", block("python", "claude_agent_sdk"), **keys, **quiet)
        run("thrice wait")
    (rule,) = json.loads(run("thrice rules --json"))
    assert rule["count"] == 4
    assert "`cartlint`" in str(model.requests[0])
    assert "[thrice]" in model.seen


@pytest.mark.parametrize("version", [2, 5])
def test_a_call_that_waits_for_approval_in_pydantic_ai_is_no_step(version):
    from pydantic_ai import Agent, ApprovalRequired, DeferredToolRequests, InstrumentationSettings

    traces, kept = TracerProvider(), InMemorySpanExporter()
    traces.add_span_processor(SimpleSpanProcessor(kept))
    agent = Agent("test", output_type=[str, DeferredToolRequests])
    agent.instrument = InstrumentationSettings(tracer_provider=traces, version=version)

    @agent.tool_plain
    def lookup() -> str:
        return "delivered"

    @agent.tool_plain
    def refund() -> str:
        raise ApprovalRequired

    assert agent.run_sync("Refund order 1017").output.approvals
    dump = {"spans": [json.loads(span.to_json()) for span in kept.get_finished_spans()]}
    events = list(Traces("customer").events(spans_of(dump)))
    steps = [(event["tool"], event["output"]) for event in events if event["kind"] == "step"]
    assert (events[0]["goal"], steps) == ("Refund order 1017", [("lookup", "delivered")])
    assert events[-1]["success"] is None
