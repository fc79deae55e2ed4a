"""Routes that call an operation."""

from collections.abc import Awaitable, Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.stores import inbox
from thrice.workers import operations
from thrice.workers.service.access import authorize
from thrice.workers.service.body import context_of, read_object, reply


def calling(name: str | None = None) -> Callable[[Request], Awaitable[Response]]:
    """A route for the operation `name`, or for the one that its path names."""

    async def route(request: Request) -> Response:
        args = dict(request.query_params)
        if request.method == "POST":
            args |= await read_object(request)
        operation = name or request.path_params["name"]
        return reply(await run_in_threadpool(call, request, operation, args))

    return route


def call(request: Request, name: str, args: dict[str, Any]) -> Any:
    context = context_of(request)
    project = args.get("project") or inbox.default_project(context.redis)
    authorize(request, operations.find(name).scope, project)
    return operations.call(context, name, args | {"project": project})
