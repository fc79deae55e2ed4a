import json

from opentelemetry.sdk.trace import TracerProvider

from tests.producers.readers.samples import GOAL, gen_ai, load, request, span, typed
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
