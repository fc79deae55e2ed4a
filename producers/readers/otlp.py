"""The bodies of OTLP/HTTP requests and replies, in protobuf and in JSON."""

import base64
import json
from typing import Any, NamedTuple

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

from thrice.producers.events import BadEvent
from thrice.producers.events.codec import parse
from thrice.producers.readers.reader import Json

PROTOBUF, JSON = "application/x-protobuf", "application/json"


class Signal(NamedTuple):
    name: str
    request: Any
    response: Any
    nesting: tuple[str, str, str]
    """The fields that lead from a request to its spans or log records."""
    rejected: str
    """The field of a reply that counts what was refused."""


TRACES = Signal(
    "trace",
    traces.ExportTraceServiceRequest,
    traces.ExportTraceServiceResponse,
    ("resourceSpans", "scopeSpans", "spans"),
    "rejected_spans",
)
LOGS = Signal(
    "log",
    logs.ExportLogsServiceRequest,
    logs.ExportLogsServiceResponse,
    ("resourceLogs", "scopeLogs", "logRecords"),
    "rejected_log_records",
)


def decode_request(body: bytes, media_type: str, signal: Signal = TRACES) -> Json:
    """A request in the form of OTLP's JSON. Raises `BadEvent` with the cause."""
    if media_type == JSON:
        if isinstance(request := parse(body, len(body)), dict):
            return request
        raise BadEvent(f"a {signal.name} request must be a JSON object")
    try:
        message = signal.request.FromString(body)
    except DecodeError:
        raise BadEvent(f"not an OTLP {signal.name} request in protobuf") from None
    request = MessageToDict(message, use_integers_for_enums=True)
    items = [request]
    for field in signal.nesting:
        items = [inner for outer in items for inner in outer.get(field, ())]
    for item in items:
        for name in item.keys() & {"traceId", "spanId"}:
            item[name] = base64.b64decode(item[name]).hex()  # as OTLP's JSON has them
    return request


def encode_reply(reasons: list[str], media_type: str, signal: Signal = TRACES) -> bytes:
    """Empty for a full success; otherwise it counts what was refused and names the first cause."""
    reply = signal.response()
    if reasons:
        setattr(reply.partial_success, signal.rejected, len(reasons))
        reply.partial_success.error_message = reasons[0]
    if media_type == JSON:
        return json.dumps(MessageToDict(reply)).encode()
    return bytes(reply.SerializeToString())


def encode_error(reason: str, media_type: str) -> bytes:
    """A `Status` message. In JSON it also has `error`, as the service's other routes do."""
    if media_type == PROTOBUF:
        return bytes(Status(message=reason).SerializeToString())
    return json.dumps({"message": reason, "error": reason}).encode()
