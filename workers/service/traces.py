"""Taking spans over OTLP/HTTP."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.stores.open_traces import SharedMemory
from thrice.producers.machine_text import user_role
from thrice.producers.readers import otlp
from thrice.producers.readers.lines import checked
from thrice.producers.readers.spans import spans_of
from thrice.producers.readers.traces import Traces
from thrice.workers.service.access import caller
from thrice.workers.service.body import context_of
from thrice.workers.service.events import publish, take


async def post_traces(request: Request) -> Response:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in (otlp.PROTOBUF, otlp.JSON):
        raise HTTPException(415, f"the content type must be {otlp.PROTOBUF} or {otlp.JSON}")
    reply = await take(request, lambda body: _take(request, body, media_type))
    return Response(reply, media_type=media_type)


def _take(request: Request, body: bytes, media_type: str) -> bytes:
    memory = SharedMemory(context_of(request).redis, caller(request).project or "")
    drafts = Traces(user_role(), memory).events(spans_of(otlp.decode_request(body, media_type)))
    errors = publish(request, (checked(draft, 0) for draft in drafts))["errors"]
    return otlp.encode_reply([error["reason"] for error in errors], media_type)
