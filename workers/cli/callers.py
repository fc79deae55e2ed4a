"""How a command's call reaches an operation: over HTTP, or in this process beside Redis."""

import json
import os
import socket
from collections.abc import Callable, Mapping
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.producers.environment import paths

Caller = Callable[[str, Mapping[str, Any]], Any]

_SECONDS = 3600  # each operation has a time limit of its own


def caller() -> Caller:
    if url := paths.service_url():
        return _remote(url)
    if paths.is_embedded():
        return lambda name, args: _post(_PrivateConnection("localhost"), "", name, args, {})
    return direct()


def direct() -> Caller:
    """Operations run here, and those of the keeper are passed to it through Redis."""
    from redis import RedisError

    from thrice.pipeline.stores.redis.connection import check_format, connect
    from thrice.workers import operations
    from thrice.workers.context import Context
    from thrice.workers.runtime import logs

    logs.configure("command", default_level="warning")
    context = Context(connect())

    def call(name: str, args: Mapping[str, Any]) -> Any:
        try:
            check_format(context.redis)
            return operations.call(context, name, args)
        except RedisError as error:
            raise Unavailable(f"Redis cannot be used: {error}") from None

    return call


def _remote(url: str) -> Caller:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise InvalidRequest("THRICE_URL must start with http:// or https://")
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    token = os.environ.get("THRICE_TOKEN", "").strip()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return lambda name, args: _post(kind(parts.netloc, timeout=10), parts.path, name, args, headers)


class _PrivateConnection(HTTPConnection):
    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(paths.service_socket())


def _post(
    connection: HTTPConnection,
    base: str,
    name: str,
    args: Mapping[str, Any],
    headers: dict[str, str],
) -> Any:
    path = f"{base.rstrip('/')}/v1/operations/{name}"
    try:
        connection.request(
            "POST", path, json.dumps(args), headers | {"Content-Type": "application/json"}
        )
        connection.sock.settimeout(_SECONDS)
        response = connection.getresponse()
        body = response.read()
    except (OSError, HTTPException) as error:
        raise Unavailable(f"no answer from the service at {connection.host}: {error}") from None
    finally:
        connection.close()
    try:
        value = json.loads(body)
        if response.status == 200:
            return value
        reason = value["error"]
    except (ValueError, KeyError, TypeError):
        reason = f"the service answered {response.status} {response.reason}, not as thrice does"
    if response.status >= 500 or response.status == 429:
        raise Unavailable(reason)
    raise InvalidRequest(reason)
