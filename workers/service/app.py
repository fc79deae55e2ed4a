"""The routes, and how errors become replies."""

from redis import RedisError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from thrice.pipeline.model.errors import InvalidRequest, Outdated, Overloaded, Unavailable
from thrice.pipeline.stores.redis.admission import Limits
from thrice.producers.events import BadEvent, clean_text
from thrice.producers.transport.redis import reason_of
from thrice.workers.context import Context
from thrice.workers.service import dashboard, headers, health, hooks, traces
from thrice.workers.service.body import reply
from thrice.workers.service.calls import describe_caller, operation_route
from thrice.workers.service.concurrency_limits import ConcurrencyLimits
from thrice.workers.service.events import post_events
from thrice.workers.service.metrics import Metrics


def create_app(context: Context, host: str) -> Starlette:
    """The HTTP application, for a service that listens on `host`."""
    metrics = Metrics(context)
    routes: list[BaseRoute] = [
        Route("/v1/events", post_events, methods=["POST"]),
        Route("/v1/traces", traces.post_traces, methods=["POST"]),
        Route("/v1/logs", traces.post_logs, methods=["POST"]),
        Route("/v1/guard", operation_route("guard"), methods=["POST"]),
        Route("/v1/examples", operation_route("examples"), methods=["POST"]),
        Route("/v1/rules", operation_route("rules")),
        Route("/v1/operations/{name}", operation_route(), methods=["POST"]),
        Route("/v1/hooks/{agent}", hooks.post_hook, methods=["POST"]),
        Route("/hook.pyz", hooks.get_hook_file),
        Route("/v1/token", describe_caller),
        Route("/metrics", metrics.get),
        Route("/healthz", health.healthz),
        Route("/readyz", health.readyz),
        *dashboard.routes(),
    ]
    errors = (HTTPException, InvalidRequest, BadEvent, Unavailable, RedisError)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, _error))
    app.state.context = context
    app.state.host = host
    app.state.limits = Limits(context.stack.max_backlog, context.stack.max_rate)
    app.state.concurrency = ConcurrencyLimits()
    app.add_middleware(metrics.timing)
    app.add_middleware(headers.add_security_headers)
    return app


async def _error(request: Request, error: Exception) -> Response:
    reason, status, extra = _described(error)
    if request.scope["path"] in traces.PATHS:
        return traces.error_reply(request, reason, status, extra)
    return reply({"error": reason}, status, extra)


def _described(error: Exception) -> tuple[str, int, dict[str, str]]:
    """The reason, the status and the headers of its reply."""
    if isinstance(error, HTTPException):
        return error.detail, error.status_code, dict(error.headers or {})
    if isinstance(error, InvalidRequest | BadEvent):
        return clean_text(str(error)), 409 if isinstance(error, Outdated) else 400, {}
    if isinstance(error, Overloaded):
        return str(error), 429, {"Retry-After": "1"}
    reason = reason_of(error)
    reason = f"Redis cannot be used: {reason}" if isinstance(error, RedisError) else reason
    return reason, 503, {"Retry-After": "1"}
