"""A stack's HTTP service, with the standard library alone: the one-file hook has nothing else."""

import json
import logging
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from thrice.producers.events import Event
from thrice.producers.transport import Unreachable

BODY_BYTES = 2**20
LONGEST_PAUSE = 300.0

_log = logging.getLogger("thrice")


class _NoRedirects(HTTPRedirectHandler):
    """Refuses redirects, which would turn a POST into a GET and show the token to another host."""

    def redirect_request(self, *args: object) -> None:
        return None


class _TooLarge(Unreachable):
    pass


class HttpLink:
    def __init__(self, url: str, token: str | None, timeout: float) -> None:
        self._url = url.rstrip("/")
        self._timeout = timeout
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token.strip()}"
        self._opener = build_opener(_NoRedirects)

    def send(self, events: list[Event]) -> None:
        self._send([json.dumps(event).encode() for event in events])

    def _send(self, lines: list[bytes]) -> None:
        """Post the lines, halving a body that is too large."""
        if len(lines) == 1 or sum(map(len, lines)) <= BODY_BYTES:
            try:
                reply = self._post("/v1/events", b"\n".join(lines))
            except _TooLarge:
                if len(lines) == 1:
                    _log.warning("thrice: the service refused an event as too large")
                    return
            else:
                if not isinstance(reply, dict) or "accepted" not in reply:
                    raise Unreachable("the reply does not come from thrice")
                for error in reply.get("errors", ()):
                    _log.warning("thrice: the service refused an event: %s", error["reason"])
                return
        self._send(lines[: len(lines) // 2])
        self._send(lines[len(lines) // 2 :])

    def call(self, operation: str, args: Mapping[str, Any]) -> Any:
        # A token may be good for the two lookups and not for the other operations.
        prefix = "/v1/" if operation in ("guard", "examples") else "/v1/operations/"
        return self._post(prefix + operation, json.dumps(args).encode())

    def _post(self, path: str, body: bytes) -> Any:
        try:
            request = Request(self._url + path, body, self._headers)
            with self._opener.open(request, timeout=self._timeout) as reply:
                return json.load(reply)
        except HTTPError as error:
            with error:
                kind = _TooLarge if error.code == 413 else Unreachable
                hint = "; check THRICE_TOKEN" if error.code in (401, 403) else ""
                pause = _seconds(error.headers.get("Retry-After", ""))
                raise kind(f"the service answered {error.code}{hint}", pause) from None
        except OSError as error:
            raise Unreachable(
                f"no answer from the service: {getattr(error, 'reason', error)}"
            ) from None
        except (HTTPException, ValueError) as error:
            raise Unreachable(
                f"no usable answer from the service ({type(error).__name__})"
            ) from None


def _seconds(retry_after: str) -> float | None:
    """A Retry-After header, which is a number of seconds or a date."""
    try:
        if retry_after.strip().isdigit():
            return min(float(retry_after), LONGEST_PAUSE)
        return min(parsedate_to_datetime(retry_after).timestamp() - time.time(), LONGEST_PAUSE)
    except ValueError:
        return None
