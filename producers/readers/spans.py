"""OpenTelemetry spans in one shape, from OTLP's JSON or from an SDK's dump of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from thrice.producers.readers.reader import Json, objects, part, text_of

CONVERSATION = ("gen_ai.conversation.id", "session.id", "ai.telemetry.metadata.sessionId")
"""The attributes that name a conversation."""

_HIDDEN = "__REDACTED__"


@dataclass(frozen=True)
class Span:
    trace: str
    id: str
    is_root: bool
    name: str
    start: float | None
    end: float | None
    failed: bool
    message: str
    attributes: Json
    events: dict[str, Json]

    def get(self, *names: str) -> object:
        """The first of these attributes that has a value. Conventions differ in their names."""
        values = (self.attributes.get(name) for name in names)
        return next((value for value in values if value not in (None, "", _HIDDEN)), None)

    def text(self, *names: str) -> str:
        value = self.get(*names)
        return "" if value is None else str(value)


def spans_of(record: Json) -> Iterator[Span]:
    for batch in objects(record.get("resourceSpans")):
        for scope in objects(batch.get("scopeSpans")):
            yield from (
                _span(span, part(batch, "resource")) for span in objects(scope.get("spans"))
            )
    dumped = [record] if is_dumped_span(record) else objects(record.get("spans"))
    yield from (_span(span, part(span, "resource")) for span in dumped)


def is_dumped_span(record: Json) -> bool:
    return "span_id" in part(record, "context")


def _span(span: Json, resource: Json) -> Span:
    context, status = part(span, "context"), part(span, "status")
    parent = (
        span.get("parentSpanId") or span.get("parent_id") or part(span, "parent").get("span_id")
    )
    code = status.get("code") or status.get("status_code")
    return Span(
        trace=hex_id(span.get("traceId") or context.get("trace_id"), 32),
        id=hex_id(span.get("spanId") or context.get("span_id"), 16),
        is_root=not parent,
        name=text_of(span.get("name")),
        start=_seconds(span.get("startTimeUnixNano") or span.get("start_time")),
        end=_seconds(span.get("endTimeUnixNano") or span.get("end_time")),
        failed=code == 2 or str(code).lower() in ("2", "error", "status_code_error"),
        message=text_of(status.get("message") or status.get("description")),
        attributes=attributes_of(resource.get("attributes"))
        | attributes_of(span.get("attributes")),
        events={
            text_of(event.get("name")): attributes_of(event.get("attributes"))
            for event in objects(span.get("events"))
        },
    )


def hex_id(id: object, digits: int) -> str:
    if isinstance(id, int):
        return f"{id:0{digits}x}"
    return text_of(id).lower().removeprefix("0x")


def _seconds(moment: object) -> float | None:
    """A time in nanoseconds or in ISO 8601."""
    text = str(moment)
    try:
        return datetime.fromisoformat(text).timestamp() if ":" in text else float(text) / 1e9
    except (ValueError, OverflowError):
        return None


def attributes_of(pairs: object) -> Json:
    if isinstance(pairs, dict):
        return pairs
    return {str(pair.get("key")): _value(part(pair, "value")) for pair in objects(pairs)}


def _value(value: Json) -> object:
    if "arrayValue" in value:
        return [_value(item) for item in objects(part(value, "arrayValue").get("values"))]
    if "kvlistValue" in value:
        return attributes_of(part(value, "kvlistValue").get("values"))
    return next(iter(value.values()), None)
