"""Taking spans over OTLP/HTTP."""

import threading
from collections import defaultdict

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from thrice.producers.machine_text import user_role
from thrice.producers.readers import otlp
from thrice.producers.readers.lines import checked
from thrice.producers.readers.spans import spans_of
from thrice.producers.readers.traces import Traces
from thrice.workers.service.access import caller
from thrice.workers.service.events import publish, take


class TraceReceiver:
    def __init__(self) -> None:
        self._traces: dict[str | None, Traces] = defaultdict(lambda: Traces(user_role()))
        self._lock = threading.Lock()

    async def post(self, request: Request) -> Response:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type not in (otlp.PROTOBUF, otlp.JSON):
            raise HTTPException(415, f"the content type must be {otlp.PROTOBUF} or {otlp.JSON}")
        reply = await take(request, lambda body: self._take(request, body, media_type))
        return Response(reply, media_type=media_type)

    def _take(self, request: Request, body: bytes, media_type: str) -> bytes:
        spans = list(spans_of(otlp.decode_request(body, media_type)))
        with self._lock:
            drafts = list(self._traces[caller(request).project].events(spans))
        errors = publish(request, (checked(draft, 0) for draft in drafts))["errors"]
        return otlp.encode_reply([error["reason"] for error in errors], media_type)
