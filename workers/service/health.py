"""Probes. They need no token, so they tell nothing but yes or no."""

from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.model.errors import Unavailable
from thrice.workers.service.body import context_of, reply


async def healthz(request: Request) -> Response:
    return reply({"ok": True})


def readyz(request: Request) -> Response:
    """Ready when Redis takes writes. A full backlog is not a reason: lookups must go on."""
    if context_of(request).redis.info("replication").get("role", "master") != "master":
        raise Unavailable("Redis is a replica")
    return reply({"ok": True})
