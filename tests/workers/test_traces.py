import gzip
import json

import httpx
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor

from tests.producers.readers import samples

JSON = {"content-type": "application/json"}
PROTOBUF = {"content-type": "application/x-protobuf"}
GEN_AI = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "refund",
    "gen_ai.tool.call.arguments": '{"order": "A-17"}',
}
OPEN_INFERENCE = {"openinference.span.kind": "TOOL", "tool.name": "refund", "input.value": "A-17"}


def post(project, body, headers=JSON):
    url = f"{project.stack.url}/v1/traces?project={project.name}"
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


def test_a_batch_that_is_sent_again_counts_once(project):
    for _ in range(2):
        reply = post(project, samples.gen_ai())
        assert (reply.status_code, reply.json()) == (200, {})
    project.wait()
    assert len(project.records()) == 1


def test_spans_of_other_kinds_are_taken_and_make_nothing(project):
    query = samples.span(1, {"db.system": "mysql"}, "gone away", "cd" * 16, root=True)
    assert post(project, samples.request(query)).json() == {}
    project.wait()
    assert project.call("totals")["episodes"] == 0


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
    assert cause in reply.json()["error"]
