"""Who may do what."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from thrice.workers.operations import Scope


def is_owner(request: Request) -> bool:
    """Whether the request came through the private socket."""
    return not request.scope.get("client")


def authorize(request: Request, scope: Scope, project: str | None = None) -> None:
    """Raise unless the request may act on the project, or with None on all. It may use Redis."""
    if is_owner(request):
        return
    if scope == "owner":
        raise HTTPException(403, "only a command on the stack's own machine may do this")
    # A page on another site can send requests here, and can point a name of its own at this host.
    host = request.headers.get("host", "")
    if not is_loopback(request.url.hostname or ""):
        raise HTTPException(403, "without a token, the service answers only to localhost")
    origin = request.headers.get("origin")
    if origin is not None and urlsplit(origin).netloc != host:
        raise HTTPException(403, "requests from other sites are refused")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
