"""Taking events over HTTP."""

import io
from collections.abc import Iterable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.stores import inbox
from thrice.producers.events import BadEvent, Event
from thrice.producers.readers.lines import read_events
from thrice.producers.readers.refusal import Refusal
from thrice.producers.wire import encode
from thrice.workers.service.access import authorize
from thrice.workers.service.body import context_of, read_body, reply

MAX_ERRORS = 1000


async def post_events(request: Request) -> Response:
    items = read_events(io.BytesIO(await read_body(request)))
    return reply(await run_in_threadpool(publish, request, items))


def publish(request: Request, items: Iterable[Event | Refusal]) -> dict[str, Any]:
    """Put clean events on the streams: all of them, or none if the request may not."""
    redis = context_of(request).redis
    default = request.query_params.get("project") or inbox.default_project(redis)
    entries, errors, projects = [], [], set()
    for number, item in enumerate(items, 1):
        if isinstance(item, Refusal):
            errors.append(item._asdict())
            continue
        try:
            entries.append(encode(item, default))
            projects.add(item["project"])
        except BadEvent as error:
            errors.append({"line": number, "reason": str(error)})
    for project in projects or {default}:
        authorize(request, "publish", project)
    with redis.pipeline(transaction=False) as writes:
        for stream, entry in entries:
            writes.xadd(stream, {"event": entry})
        writes.execute()
    return {"accepted": len(entries), "refused": len(errors), "errors": errors[:MAX_ERRORS]}
