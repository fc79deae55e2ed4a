"""Taking events over HTTP."""

import io
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.stores import intake
from thrice.producers.events import BadEvent, Event
from thrice.producers.readers.lines import read_events
from thrice.producers.readers.refusal import Refusal
from thrice.producers.wire import encode
from thrice.workers.service.access import authorize, caller, project_of
from thrice.workers.service.body import context_of, read_body, reply

T = TypeVar("T")

MAX_EVENTS = 100_000
MAX_LINES = 1_000_000
MAX_ERRORS = 1000

_SMALL_BODY = 64 * 2**10


async def post_events(request: Request) -> Response:
    return reply(await take(request, lambda body: publish(request, _events(body))))


async def take(request: Request, handle: Callable[[bytes], T]) -> T:
    """Handle a publisher's body on a thread. A small one never queues behind large ones."""
    body = await read_body(request)
    who = caller(request)
    authorize(request, "publish", who.project)
    is_small = len(body) <= _SMALL_BODY
    lane = ("publish", who.project or request.query_params.get("project"), is_small)
    result: T = await request.app.state.lanes.run(lane, lambda: handle(body), 4 if is_small else 1)
    return result


def publish(request: Request, items: Iterable[Event | Refusal]) -> dict[str, Any]:
    """Put clean events on the streams: all of them, or none if the request may not."""
    redis = context_of(request).redis
    default = project_of(request, request.query_params.get("project"))
    entries, errors, admitted = [], [], set()
    for number, item in enumerate(items, 1):
        if number > MAX_EVENTS:
            raise HTTPException(413, f"the body holds more than {MAX_EVENTS:,} events")
        if isinstance(item, Refusal):
            errors.append(item._asdict())
            continue
        if (project := item.get("project", default)) not in admitted:
            authorize(request, "publish", project)
            intake.admit(redis, project, request.app.state.limits)
            admitted.add(project)
        try:
            entries.append((project, *encode(item, default)))
        except BadEvent as error:
            errors.append({"line": number, "reason": str(error)})
    intake.put(redis, entries)
    return {"accepted": len(entries), "refused": len(errors), "errors": errors[:MAX_ERRORS]}


def _events(body: bytes) -> Iterable[Event | Refusal]:
    if max(body.count(b"\n"), body.count(b"\r")) > MAX_LINES:
        raise HTTPException(413, f"the body has more than {MAX_LINES:,} lines")
    return read_events(io.BytesIO(body))
