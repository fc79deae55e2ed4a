"""Probes. They need no token, so they tell nothing but yes or no."""

from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import server_checks
from thrice.workers.service.body import context_of, reply


async def healthz(request: Request) -> Response:
    return reply({"ok": True})


def readyz(request: Request) -> Response:
    """Ready when Redis takes writes. A full backlog is not a reason: lookups must go on."""
    if not server_checks.is_primary(context_of(request).redis):
        raise Unavailable("Redis is a replica")
    return reply({"ok": True})
