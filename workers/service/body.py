"""Reading a request's body and writing a reply."""

from typing import Any

from msgspec import json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.errors import Refused
from thrice.producers.events import BadEvent
from thrice.producers.wire import parse
from thrice.workers.context import Context

MAX_BODY_BYTES = 16 * 2**20


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is larger than {MAX_BODY_BYTES // 2**20} MiB")
    if int(request.headers.get("content-length") or 0) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body)


async def read_object(request: Request) -> dict[str, Any]:
    body = await read_body(request)
    try:
        value = parse(body) if body.strip() else {}
    except BadEvent as error:
        raise Refused(f"the body is {error}") from None
    if not isinstance(value, dict):
        raise Refused("the body must be a JSON object")
    return value


def reply(value: object, status: int = 200, headers: Any = None) -> Response:
    return Response(json.encode(value), status, headers, "application/json")
