"""Probes. They need no token, so they tell nothing but yes or no."""

from starlette.requests import Request
from starlette.responses import Response

from thrice.workers.service.body import context_of, reply


async def healthz(request: Request) -> Response:
    return reply({"ok": True})


def readyz(request: Request) -> Response:
    """Ready when events can be taken. If Redis is away, this raises and the answer is 503."""
    return reply({"ok": context_of(request).redis.ping()})
