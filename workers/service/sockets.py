"""The sockets that the service listens on."""

import os
import socket
from contextlib import suppress

from thrice.pipeline.model.errors import InvalidRequest
from thrice.workers import stack_settings

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 7333


def tcp(host: str | None = None, port: int | None = None) -> socket.socket:
    """A port that was asked for must be free. If the default one is not, any other will do."""
    stack = stack_settings.current()
    host = host or stack.host or DEFAULT_HOST
    chosen = stack.port if port is None else str(port)
    if chosen and not (chosen.isdecimal() and int(chosen) < 2**16):
        raise InvalidRequest(f"the port must be a number from 0 to 65535, not {chosen!r}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not chosen:
        with suppress(OSError):
            return _bound(family, (host, DEFAULT_PORT))
    try:
        return _bound(family, (host, int(chosen or 0)))
    except OSError as error:
        raise InvalidRequest(f"cannot listen on {host}:{chosen or 0}: {error.strerror}") from None


def private(path: str) -> socket.socket:
    """A unix socket. The permissions of its folder keep other users out."""
    with suppress(FileNotFoundError):
        os.unlink(path)
    return _bound(socket.AF_UNIX, path)


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _bound(family: socket.AddressFamily, address: str | tuple[str, int]) -> socket.socket:
    # asyncio turns Nagle's delay off only for sockets that name their protocol.
    listener = socket.socket(family, proto=0 if family == socket.AF_UNIX else socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(1024)
    except OSError:
        listener.close()
        raise
    return listener
