import json

import pytest
from opentelemetry.sdk.trace import TracerProvider

from tests.producers.readers.samples import GOAL, gen_ai, load, request, span, typed
from tests.producers.readers.span_samples import evaluations, raised, vercel
from thrice.producers.readers.spans import spans_of
from thrice.producers.readers.traces import Traces

TOOL = {"openinference.span.kind": "TOOL", "tool.name": "refund"}


def test_a_trace_in_several_batches_is_one_episode_with_one_prompt(tmp_path):
    spans = gen_ai()["resourceSpans"][0]["scopeSpans"][0]["spans"]
    late = {"gen_ai.conversation.id": "chat-1", "input.value": "the graph's input"}
    spans[-1] = span(1, late, root=True)
    events = load(tmp_path / "spans.jsonl", [request(one) for one in spans])
    assert len({event["episode"] for event in events}) == 1
    assert typed({event["id"]: event for event in events}.values()) == [GOAL]
    assert events[-1]["kind"] == "outcome"


def test_a_retried_batch_loses_nothing():
    traces = Traces("customer")
    first, second = (list(traces.events(spans_of(gen_ai()))) for _ in range(2))
    assert first == second


def test_an_agents_input_is_the_goal_where_no_model_call_shows_it(tmp_path):
    root = span(1, {"openinference.span.kind": "AGENT", "input.value": GOAL}, "gave up", root=True)
    task, _, step, outcome = load(tmp_path / "t.json", request(span(2, TOOL), root))
    assert (task["goal"], step["error"], outcome["success"]) == (GOAL, False, False)


def test_a_refused_call_is_no_step(tmp_path):
    refused = span(2, TOOL, "The user doesn't want to proceed with this tool use.")
    assert load(tmp_path / "t.json", request(refused)) == []


def test_the_sdks_own_dump_of_a_span_is_read(tmp_path):
    real = TracerProvider().get_tracer("shop").start_span("refund", attributes=TOOL)
    real.set_attribute("error.type", "KeyError")
    real.add_event("gen_ai.evaluation.result", {"gen_ai.evaluation.score.label": "pass"})
    real.end()
    step, outcome = load(tmp_path / "t.json", json.loads(real.to_json()))
    assert (step["error"], outcome["success"]) == ("KeyError", True)
    assert step["episode"] == f"{real.get_span_context().trace_id:032x}"
    assert abs(step["time"] - real.start_time / 1e9) < 0.001


def test_the_vercel_ai_sdks_spans_are_read(tmp_path):
    events = list({event["id"]: event for event in load(tmp_path / "t.json", vercel())}.values())
    task, _, lookup, refund, answer, outcome = events
    assert (task["goal"], task["agent"], answer["text"]) == (
        "Refund A-17",
        "support",
        "It must wait.",
    )
    assert (lookup["tool"], lookup["output"], lookup["error"]) == ("lookup", 'in "transit"', False)
    assert (refund["input"], refund["error"]) == (
        {"order": "A-17"},
        "Error: order is not delivered yet",
    )
    assert outcome["success"] is None


@pytest.mark.parametrize(
    ("result", "error"),
    [
        (
            {"content": [{"type": "text", "text": "no such order"}], "isError": True},
            "no such order",
        ),
        (
            {"content": [{"type": "text", "text": "no such order"}], "is_error": True},
            "no such order",
        ),
        ({"content": [], "structuredContent": {"code": 4}, "isError": True}, '{"code": 4}'),
        ({"content": [], "isError": True}, "The tool failed."),
        ({"type": "tool", "data": {"content": "no", "status": "error", "tool_call_id": "1"}}, "no"),
        ({"content": [{"type": "text", "text": "isError: true"}], "isError": False}, False),
        ({"build": 7, "status": "error"}, False),
    ],
)
def test_a_result_marked_as_an_error_is_a_failure_though_the_span_is_ok(result, error, tmp_path):
    ok = span(2, TOOL | {"output.value": json.dumps(result)}) | {"status": {"code": 1}}
    (step,) = load(tmp_path / "t.json", request(ok))
    assert step["error"] == error


@pytest.mark.parametrize(
    "end",
    [
        lambda made: raised(made, "langgraph.errors.GraphInterrupt", "(Interrupt(value='ok?'),)"),
        lambda made: raised(made, "ParentCommand"),
        lambda made: raised(made, "pydantic_ai.exceptions.ApprovalRequired"),
        lambda made: raised(made, "asyncio.exceptions.CancelledError"),
        lambda made: made | {"status": {"code": 2, "message": "GraphInterrupt: approve?"}},
        lambda made: made | {"status": {"code": 2, "message": "GraphInterrupt((Interrupt(),))"}},
    ],
)
def test_a_pause_fails_neither_the_call_nor_the_run(end, tmp_path):
    root = span(1, {"openinference.span.kind": "CHAIN"}, root=True)
    (outcome,) = load(tmp_path / "t.json", request(end(span(2, TOOL)), end(root)))
    assert (outcome["kind"], outcome["success"]) == ("outcome", None)


def test_an_error_that_only_mentions_a_pause_is_a_failure(tmp_path):
    broken = raised(span(2, TOOL), "ImportError", "cannot import name GraphInterrupt")
    (step,) = load(tmp_path / "t.json", request(broken))
    assert step["error"].startswith("ImportError")


@pytest.mark.parametrize(
    ("labels", "verdicts"), [(["pass"], {True}), (["pass", "FAIL"], {False}), (["relevant"], set())]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_logged_verdict_follows_the_steps_of_its_trace(labels, verdicts, order, tmp_path):
    logs = evaluations(*((label, "ab" * 16) for label in labels))
    events = load(tmp_path / "t.jsonl", [gen_ai(), logs][::order])
    first = {event["id"]: event for event in reversed(events)}.values()
    assert {event["success"] for event in first if event.get("success") is not None} == verdicts
    kinds = [event["kind"] for event in events]
    assert "step" not in kinds[kinds.index("outcome") :]


def test_a_verdict_with_no_trace_goes_to_its_conversation(tmp_path):
    logs = evaluations(("fail", "0" * 32), **{"gen_ai.conversation.id": "chat-1"})
    (outcome,) = load(tmp_path / "t.json", logs)
    assert (outcome["episode"], outcome["success"]) == ("chat-1", False)
