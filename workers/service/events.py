"""Receiving events over HTTP."""

import io
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.stores.redis import admission
from thrice.producers.environment.masking import masked
from thrice.producers.events import BadEvent, Event
from thrice.producers.events.codec import encode
from thrice.producers.readers.lines import read_events
from thrice.producers.readers.refusal import Refusal
from thrice.workers.service.access import authorize, caller, project_of
from thrice.workers.service.body import context_of, read_body, reply

T = TypeVar("T")

MAX_EVENTS = 100_000
MAX_LINES = 1_000_000
MAX_ERRORS = 1000

_SMALL_BODY = 64 * 2**10
_PARSING = threading.Semaphore(2)


async def post_events(request: Request) -> Response:
    return reply(await handle_body(request, lambda body: publish(request, _events(body))))


async def handle_body(request: Request, handle: Callable[[bytes], T]) -> T:
    """Handle a publisher's body on a thread. A small one never queues behind large ones."""
    body = await read_body(request)
    who = caller(request)
    authorize(request, "publish", who.project)
    is_small = len(body) <= _SMALL_BODY
    key = ("publish", who.project or request.query_params.get("project"), is_small)
    limits = request.app.state.concurrency
    if is_small:
        return cast(T, await limits.run(key, lambda: handle(body), 4))
    with limits.holding(len(body)):
        return cast(T, await limits.run(key, lambda: _handle_large(handle, body), 1))


def _handle_large(handle: Callable[[bytes], T], body: bytes) -> T:
    """Handle only a few large bodies at once, since a parsed one takes many times its size."""
    with _PARSING:
        return handle(body)


def publish(request: Request, items: Iterable[Event | Refusal]) -> dict[str, Any]:
    """Put the valid events on the streams. If any project is forbidden or full, put none."""
    redis = context_of(request).redis
    default = project_of(request, request.query_params.get("project"))
    limits, batch, refused = request.app.state.limits, admission.Batch(), 0
    errors, masks = [], {}
    for number, item in enumerate(items, 1):
        if number > MAX_EVENTS:
            raise HTTPException(413, f"the body holds more than {MAX_EVENTS:,} events")
        if isinstance(item, Refusal):
            refused += 1
            errors += [item._asdict()] * (refused <= MAX_ERRORS)
            continue
        if (project := item.get("project", default)) not in masks:
            authorize(request, "publish", project)
            admission.admit(redis, project, limits)
            masks[project] = context_of(request).project(project).settings().mask
        try:
            batch.add(project, *encode(masked(item, masks[project]), default))
        except BadEvent as error:
            refused += 1
            errors.append({"line": number, "reason": str(error)})
    admission.put(redis, batch, limits)
    return {"accepted": batch.events.total(), "refused": refused, "errors": errors[:MAX_ERRORS]}


def _events(body: bytes) -> Iterable[Event | Refusal]:
    if max(body.count(b"\n"), body.count(b"\r")) > MAX_LINES:
        raise HTTPException(413, f"the body has more than {MAX_LINES:,} lines")
    return read_events(io.BytesIO(body))
