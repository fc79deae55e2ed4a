"""Reading a request's body, within limits, and writing a reply."""

import asyncio
import zlib
from typing import Any

from msgspec import json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from thrice.pipeline.model.errors import InvalidRequest
from thrice.producers.events import BadEvent
from thrice.producers.events.codec import parse
from thrice.workers.context import Context
from thrice.workers.service.access import authenticate

MAX_BODY_BYTES = 16 * 2**20
BODY_SECONDS = 60

_DROPPED_BYTES, _DROPPING_SECONDS = 16 * MAX_BODY_BYTES, 1
_GZIP = b"\x1f\x8b"
_MAX_GZIP_MEMBERS = 100


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def read_body(request: Request) -> bytes:
    """The body, unpacked if it was compressed. Nothing is read for an unknown caller."""
    await authenticate(request)
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding not in ("identity", "gzip", "x-gzip", "deflate"):
        raise HTTPException(415, "a body may be compressed with gzip or deflate, and no other way")
    body = await _receive(request)
    if encoding != "identity" or body.startswith(_GZIP):
        body = await asyncio.to_thread(_unpack, body)
    if body.startswith(_GZIP):
        raise HTTPException(415, "the body is compressed twice")
    return body


async def read_object(request: Request) -> dict[str, Any]:
    body = await read_body(request)
    try:
        value = parse(body) if body.strip() else {}
    except BadEvent as error:
        raise InvalidRequest(f"the body is {error}") from None
    if not isinstance(value, dict):
        raise InvalidRequest("the body must be a JSON object")
    return value


def reply(value: object, status: int = 200, headers: Any = None) -> Response:
    return Response(json.encode(value), status, headers, "application/json")


async def _receive(request: Request) -> bytes:
    """Read the body. One that is too large is drained, so its sender gets 413 and no reset."""
    size = int(request.headers.get("content-length") or 0)
    if size > _DROPPED_BYTES or request.headers.get("expect", "").lower() == "100-continue":
        _check_size(size)
    body, received, parts = bytearray(), 0, request.stream()
    try:
        async with asyncio.timeout(BODY_SECONDS) as limit:
            while received <= _DROPPED_BYTES:
                if size > MAX_BODY_BYTES:
                    limit.reschedule(asyncio.get_running_loop().time() + _DROPPING_SECONDS)
                if (part := await anext(parts, None)) is None:
                    break
                size = max(size, received := received + len(part))
                body += part if size <= MAX_BODY_BYTES else b""
    except (TimeoutError, ClientDisconnect):
        _check_size(size)
        raise HTTPException(408, f"the body did not arrive in {BODY_SECONDS} s") from None
    _check_size(size)
    return bytes(body)


def _unpack(packed: bytes) -> bytes:
    body = bytearray()
    for _ in range(_MAX_GZIP_MEMBERS):
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # a gzip or a zlib header
        try:
            body += unpacker.decompress(packed, MAX_BODY_BYTES + 1 - len(body))
        except zlib.error as error:
            raise InvalidRequest(f"the compressed body is damaged: {error}") from None
        _check_size(len(body))
        if not unpacker.eof:
            raise InvalidRequest("the compressed body is cut short")
        if not (packed := unpacker.unused_data):
            return bytes(body)
    raise HTTPException(413, f"the body is more than {_MAX_GZIP_MEMBERS} gzip files in a row")


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"the body is larger than {MAX_BODY_BYTES // 2**20} MiB")
