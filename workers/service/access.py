"""Authentication and authorization of requests."""

from ipaddress import ip_address
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from thrice.pipeline.stores.redis import event_streams, tokens
from thrice.producers.events import check_project
from thrice.workers.operations import Scope
from thrice.workers.stack_settings import StackSettings

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Caller(NamedTuple):
    project: str | None
    """The only project that it may use; None for all."""
    scopes: tuple[Scope, ...]


def is_owner(request: Request) -> bool:
    """Whether the request came through the private socket, which alone has no port.

    The client's address cannot tell: a TCP connection that was dropped early has none either.
    """
    _, port = request.scope.get("server") or (None, None)
    return port is None and not request.scope.get("client")


def needs_tokens(stack: StackSettings, host: str) -> bool:
    """Whether a service that listens on `host` refuses every caller that has none."""
    return stack.require_token or not is_loopback(host)


def caller(request: Request) -> Caller:
    """Identify the sender of the request, or raise 401 or 403. It may use Redis."""
    if "caller" not in request.scope:
        request.scope["caller"] = _identify(request)
    found: Caller = request.scope["caller"]
    return found


async def authenticate(request: Request) -> Caller:
    """`caller`, for the event loop."""
    if "authorization" in request.headers and "caller" not in request.scope:
        return await run_in_threadpool(caller, request)
    return caller(request)


def project_of(request: Request, named: object = None) -> str:
    """The project that was named, else the token's, else the stack's default. It may use Redis."""
    redis = request.app.state.context.redis
    return check_project(named or caller(request).project or event_streams.default_project(redis))


def authorize(request: Request, scope: Scope, project: str | None = None) -> None:
    """Raise unless the request may act on the project, or with None on all. It may use Redis."""
    who = caller(request)
    if scope not in who.scopes:
        if scope == "owner":
            raise HTTPException(403, "only a command that runs beside the stack may do this")
        raise HTTPException(403, f"the token lacks the scope {scope}")
    if who.project not in (None, project):
        wanted = "all projects" if project is None else "another project"
        raise HTTPException(403, f"the token is for project {who.project}, not for {wanted}")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _identify(request: Request) -> Caller:
    if is_owner(request):
        return Caller(None, (*tokens.GRANTS, "owner"))
    if (header := request.headers.get("authorization")) is not None:
        scheme, _, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            raise _unauthorized("send the token as `Authorization: Bearer TOKEN`")
        if not (token := tokens.find(request.app.state.context.redis, secret.strip())):
            raise _unauthorized("the token is unknown or revoked")
        return Caller(token.project, tuple(token.scopes))
    # A request through a local proxy comes from loopback, but its sender may be remote.
    is_proxied = any(header in request.headers for header in _PROXY_HEADERS)
    if is_proxied or needs_tokens(request.app.state.context.stack, request.app.state.host):
        raise _unauthorized("a token is needed; make one with `thrice tokens create`")
    _refuse_other_sites(request)
    return Caller(None, tokens.GRANTS)


def _refuse_other_sites(request: Request) -> None:
    """Refuse cross-site requests from a browser, and DNS rebinding."""
    host = request.headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name):
        raise HTTPException(403, "without a token, the service answers only to localhost")
    origin = request.headers.get("origin")
    site = request.headers.get("sec-fetch-site", "none")
    if origin not in (None, f"http://{host}") or site not in ("none", "same-origin"):
        raise HTTPException(403, "requests from other sites are refused")


def _unauthorized(reason: str) -> HTTPException:
    return HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})
