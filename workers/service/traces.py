"""Receiving spans and evaluations over OTLP/HTTP."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from redis import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.stores.redis import open_traces
from thrice.producers.events import BadEvent
from thrice.producers.events.harness_text import user_role
from thrice.producers.readers import otlp
from thrice.producers.readers.evaluations import EVENT, evaluations_of
from thrice.producers.readers.lines import checked
from thrice.producers.readers.reader import Json
from thrice.producers.readers.spans import Span, spans_of
from thrice.producers.readers.traces import Traces, operation
from thrice.workers.service.access import caller, project_of
from thrice.workers.service.body import context_of
from thrice.workers.service.events import handle_body, publish

PATHS = ("/v1/traces", "/v1/logs")

_NO_SUBJECT = f"a {EVENT} needs the trace id of the run, or gen_ai.conversation.id"


async def post_traces(request: Request) -> Response:
    return await _post(request, otlp.TRACES, _publish_spans)


async def post_logs(request: Request) -> Response:
    return await _post(request, otlp.LOGS, _publish_evaluations)


def error_reply(request: Request, reason: str, status: int, headers: dict[str, str]) -> Response:
    """OTLP answers an error in the request's own content type."""
    media_type = otlp.PROTOBUF if _media_type(request) == otlp.PROTOBUF else otlp.JSON
    return Response(otlp.encode_error(reason, media_type), status, headers, media_type)


async def _post(
    request: Request, signal: otlp.Signal, handle: Callable[[Request, Json], list[str]]
) -> Response:
    """`handle` returns the reason for each item that it refused."""
    if (media_type := _media_type(request)) not in (otlp.PROTOBUF, otlp.JSON):
        raise HTTPException(415, f"the content type must be {otlp.PROTOBUF} or {otlp.JSON}")
    reasons = await handle_body(
        request, lambda body: handle(request, otlp.decode_request(body, media_type, signal))
    )
    return Response(otlp.encode_reply(reasons, media_type, signal), media_type=media_type)


def _publish_spans(request: Request, body: Json) -> list[str]:
    spans = list(spans_of(body))
    reasons = _publish(request, _traces(request).events(spans))
    with suppress(RedisError):  # the events are published, so the request must succeed
        understood = _projects(request, filter(operation, spans))
        open_traces.note_arrival(context_of(request).redis, _projects(request, spans), understood)
    return reasons


def _publish_evaluations(request: Request, body: Json) -> list[str]:
    """Other log records are ignored, so an application may send all of its logs here."""
    found = list(evaluations_of(body))
    placed = [evaluation for evaluation in found if evaluation.trace or evaluation.conversation]
    reasons = _publish(request, _traces(request).outcomes(placed))
    return reasons + [_NO_SUBJECT] * (len(found) - len(placed))


def _traces(request: Request) -> Traces:
    memory = open_traces.SharedMemory(context_of(request).redis, caller(request).project or "")
    return Traces(user_role(), memory)


def _publish(request: Request, drafts: Iterable[Json]) -> list[str]:
    errors = publish(request, (checked(draft, 0) for draft in drafts))["errors"]
    return [error["reason"] for error in errors]


def _projects(request: Request, spans: Iterable[Span]) -> set[str]:
    """Those that the spans are for, and that the caller may publish to."""
    found = set()
    for name in {span.text("thrice.project") for span in spans}:
        with suppress(BadEvent):
            found.add(project_of(request, name or request.query_params.get("project")))
    return {project for project in found if caller(request).project in (None, project)}


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()
