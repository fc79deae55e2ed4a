import gzip
import json
from functools import partial

import httpx
import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.trace import set_span_in_context

from tests.producers.readers import samples
from tests.producers.readers.span_samples import evaluations, vercel

JSON = {"content-type": "application/json"}
PROTOBUF = {"content-type": "application/x-protobuf"}
GEN_AI = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "refund",
    "gen_ai.tool.call.arguments": '{"order": "A-17"}',
}
OPEN_INFERENCE = {"openinference.span.kind": "TOOL", "tool.name": "refund", "input.value": "A-17"}


def post(project, body, headers=JSON, signal="traces"):
    url = f"{project.stack.url}/v1/{signal}?project={project.name}"
    content = body if isinstance(body, bytes) else json.dumps(body)
    return httpx.post(url, content=content, headers=headers, trust_env=False)


@pytest.mark.parametrize(
    ("attributes", "processor", "compression"),
    [
        (GEN_AI, BatchSpanProcessor, Compression.Gzip),
        (OPEN_INFERENCE, SimpleSpanProcessor, Compression.NoCompression),
        (GEN_AI, SimpleSpanProcessor, Compression.Deflate),
    ],
)
def test_three_failures_from_the_stock_exporter_make_a_rule(
    attributes, processor, compression, project, monkeypatch
):
    monkeypatch.setenv("no_proxy", "*")
    exporter = OTLPSpanExporter(f"{project.stack.url}/v1/traces", compression=compression)
    provider = TracerProvider(resource=Resource({"thrice.project": project.name}))
    provider.add_span_processor(processor(exporter))
    start = provider.get_tracer("shop").start_as_current_span
    traces = set()
    for _ in range(3):
        with start("handle") as root:
            traces.add(f"{root.get_span_context().trace_id:032x}")
            with pytest.raises(ValueError), start("refund", attributes=attributes):
                raise ValueError("order is not delivered yet")
    provider.shutdown()
    project.wait()

    assert {record["episode"] for record in project.records()} == traces
    (rule,) = project.rules()
    assert rule["count"] == 3
    assert "order is not delivered yet" in rule["text"]


def test_three_failures_in_the_vercel_ai_sdk_make_a_rule(project):
    for number in range(3):
        assert post(project, vercel(f"{number + 1:032x}")).json() == {}
    project.wait()
    (rule,) = project.rules()
    assert "order is not delivered yet" in rule["text"]


def test_a_batch_that_is_sent_again_counts_once(project):
    for _ in range(2):
        reply = post(project, samples.gen_ai())
        assert (reply.status_code, reply.json()) == (200, {})
    project.wait()
    assert len(project.records()) == 1


def test_spans_of_other_kinds_make_nothing_but_a_warning_until_one_is_understood(project):
    def is_warned():
        return any(project.name in warning for warning in project.call("status")["warnings"])

    query = samples.span(1, {"db.system": "mysql"}, "gone away", "cd" * 16, root=True)
    assert post(project, samples.request(query)).json() == {}
    project.wait()
    assert project.call("totals")["episodes"] == 0
    assert is_warned()
    for batch in (samples.gen_ai(), samples.request(query)):
        post(project, batch)
        assert not is_warned()


def test_a_refused_span_is_reported_and_the_rest_is_taken(project):
    bad = samples.span(1, GEN_AI | {"gen_ai.tool.name": "x" * 999}, "no", "ef" * 16)
    reply = post(project, samples.request(bad, samples.span(2, GEN_AI, "no refund", "ef" * 16)))
    assert reply.json()["partialSuccess"] == {
        "rejectedSpans": "1",
        "errorMessage": "tool is longer than 500 characters",
    }
    project.wait()
    assert len(project.records()) == 1


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"{", JSON, 400, "not JSON"),
        (b"[]", JSON, 400, "JSON object"),
        (b"\xff\xff", PROTOBUF, 400, "protobuf"),
        (gzip.compress(b"{}")[:-4], JSON, 400, "cut short"),
        (gzip.compress(bytes(17 * 2**20), 1), PROTOBUF, 413, "16 MiB"),
        (b"{}", {"content-type": "text/plain"}, 415, "content type"),
    ],
    ids=range(6),
)
def test_a_bad_request_is_told_its_cause(body, headers, status, cause, project):
    reply = post(project, body, headers)
    assert reply.status_code == status
    if headers == PROTOBUF:
        assert reply.headers["content-type"] == PROTOBUF["content-type"]
        assert cause in Status.FromString(reply.content).message
    else:
        assert cause in reply.json()["error"] == reply.json()["message"]


def test_a_wrong_token_is_refused_in_protobuf(project):
    reply = post(project, b"", PROTOBUF | {"authorization": "Bearer wrong"}, "logs")
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert "token" in Status.FromString(reply.content).message


@pytest.mark.parametrize("log_comes_first", [False, True])
def test_a_logged_evaluation_makes_the_run_an_example(log_comes_first, project, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    spans = TracerProvider(resource=Resource({"thrice.project": project.name}))
    spans.add_span_processor(
        SimpleSpanProcessor(OTLPSpanExporter(f"{project.stack.url}/v1/traces"))
    )
    logs = LoggerProvider()
    exporter = OTLPLogExporter(f"{project.stack.url}/v1/logs")
    logs.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    start, emit = spans.get_tracer("shop").start_span, logs.get_logger("judge").emit

    goal = "Refund the order A-17"
    run = {"gen_ai.operation.name": "invoke_agent", "gen_ai.conversation.id": "chat-9"}
    root = start("agent", attributes=run | {"input.value": goal})
    within = set_span_in_context(root)
    step = start("refund", within, attributes=GEN_AI | {"gen_ai.conversation.id": "chat-9"})
    label = {"gen_ai.evaluation.score.label": "pass"}
    judge = partial(emit, event_name="gen_ai.evaluation.result", context=within, attributes=label)
    emit(
        body="an ordinary line",
        context=within,
        attributes={"gen_ai.evaluation.score.label": "fail"},
    )
    for act in (judge, step.end, root.end) if log_comes_first else (step.end, root.end, judge):
        act()
    project.wait()

    (example,) = project.call("examples", goal=goal)
    assert (example["episode"], len(example["steps"])) == ("chat-9", 1)
    assert project.call("totals")["episodes"] == 1


def test_an_evaluation_of_no_run_is_reported(project):
    reply = post(project, evaluations(("pass", "")), signal="logs")
    assert reply.json()["partialSuccess"]["rejectedLogRecords"] == "1"
    assert "trace id" in reply.json()["partialSuccess"]["errorMessage"]
