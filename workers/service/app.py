"""The routes, and how errors become replies."""

from redis import RedisError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from thrice.pipeline.errors import Refused, Unavailable
from thrice.producers.events import BadEvent
from thrice.workers.context import Context
from thrice.workers.service import health
from thrice.workers.service.body import reply
from thrice.workers.service.calls import calling
from thrice.workers.service.events import post_events


def create_app(context: Context, host: str) -> Starlette:
    """`host` is the address that the service listens on."""
    routes: list[BaseRoute] = [
        Route("/v1/events", post_events, methods=["POST"]),
        Route("/v1/guard", calling("guard"), methods=["POST"]),
        Route("/v1/rules", calling("rules")),
        Route("/v1/operations/{name}", calling(), methods=["POST"]),
        Route("/healthz", health.healthz),
        Route("/readyz", health.readyz),
    ]
    errors = (HTTPException, Refused, BadEvent, Unavailable, RedisError)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, _error))
    app.state.context = context
    app.state.host = host
    return app


async def _error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return reply({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, Refused | BadEvent):
        return reply({"error": str(error)}, 400)
    # An error in a pipeline quotes its command, and with it the event.
    reason = str(error).rpartition("caused error: ")[2]
    reason = f"Redis cannot be used: {reason}" if isinstance(error, RedisError) else reason
    return reply({"error": reason}, 503, {"Retry-After": "1"})
