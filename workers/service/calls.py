"""Routes that call an operation."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from thrice.workers import operations
from thrice.workers.service.access import authenticate, authorize, caller, project_of
from thrice.workers.service.body import context_of, read_object, reply
from thrice.workers.service.concurrency_limits import DEFAULT_LIMIT

_QUICK_SECONDS = 20


def operation_route(name: str | None = None) -> Callable[[Request], Awaitable[Response]]:
    """A route for the operation `name`, or for the one that its path names."""

    async def route(request: Request) -> Response:
        who = await authenticate(request)
        args = dict(request.query_params)
        if request.method == "POST":
            args |= await read_object(request)
        operation = name or request.path_params["name"]
        kind, limit = _limit_for(operation)
        key = (kind, who.project or str(args.get("project")))
        work = partial(call, request, operation, args)
        return reply(await request.app.state.concurrency.run(key, work, limit))

    return route


def call(request: Request, name: str, args: dict[str, Any]) -> Any:
    operation = operations.find(name)
    project = project_of(request, args.get("project"))
    authorize(request, operation.scope, None if operation.shared else project)
    given = args | {"project": project, "confined": caller(request).project is not None}
    return operations.call(context_of(request), name, given)


def _limit_for(name: str) -> tuple[str, int]:
    """The operation's group and its limit. Slow ones share a low limit: keeper threads are few."""
    operation = operations.find(name)
    is_slow = operation.keeper and operation.seconds > _QUICK_SECONDS
    return ("slow", 2) if is_slow else (name, DEFAULT_LIMIT)


async def describe_caller(request: Request) -> Response:
    return reply((await authenticate(request))._asdict())
