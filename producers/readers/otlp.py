"""The bodies of OTLP/HTTP trace requests and replies, in protobuf and in JSON."""

import base64
import json

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

from thrice.producers.events import BadEvent
from thrice.producers.readers.reader import Json
from thrice.producers.wire import parse

PROTOBUF, JSON = "application/x-protobuf", "application/json"


def decode_request(body: bytes, media_type: str) -> Json:
    """A request in the form of OTLP's JSON. Raises `BadEvent` with the cause."""
    if media_type == JSON:
        if isinstance(request := parse(body, len(body)), dict):
            return request
        raise BadEvent("a trace request must be a JSON object")
    try:
        message = service.ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise BadEvent("not an OTLP trace request in protobuf") from None
    request = MessageToDict(message, use_integers_for_enums=True)
    for batch in request.get("resourceSpans", ()):
        for scope in batch.get("scopeSpans", ()):
            for span in scope.get("spans", ()):
                for name in span.keys() & {"traceId", "spanId"}:
                    span[name] = base64.b64decode(span[name]).hex()  # as OTLP's JSON has them
    return request


def encode_reply(reasons: list[str], media_type: str) -> bytes:
    """Empty for a full success; otherwise it counts what was refused and names the first cause."""
    reply = service.ExportTraceServiceResponse()
    if reasons:
        reply.partial_success.rejected_spans = len(reasons)
        reply.partial_success.error_message = reasons[0]
    return (
        json.dumps(MessageToDict(reply)).encode()
        if media_type == JSON
        else reply.SerializeToString()
    )
