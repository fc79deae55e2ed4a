"""A process that does the hook's work for a remote service, so that no hook has to import anything.

The first hook starts it. It ends after a quiet while, and at the first trouble: hooks then do the
work themselves, and show what is wrong.
"""

import os
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingUnixStreamServer

from thrice.producers.environment import paths
from thrice.producers.hooks import background
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.exchange import Exchange
from thrice.producers.hooks.main import (
    AGENT_HEADER,
    PER_CALL,
    SETTINGS_HEADER,
    WAIT_SECONDS,
    resident_socket,
)
from thrice.producers.hooks.standalone import consult

IDLE_SECONDS = 120
_MARGIN_SECONDS = 0.15


class _Server(ThreadingUnixStreamServer):
    timeout = 1
    request_queue_size = 128
    until = 0.0


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 5

    def do_POST(self) -> None:
        deadline = time.monotonic() + WAIT_SECONDS - _MARGIN_SECONDS
        self.server.until = deadline + IDLE_SECONDS
        payload = self.rfile.read(int(self.headers["Content-Length"]))
        agent = self.path.rpartition("/")[2]
        with suppress(ValueError):  # with no reply, the hook finds the fault and names it
            settings, release = self.headers[SETTINGS_HEADER], self.headers[AGENT_HEADER]
            exchange = Exchange(HookCall.parse(agent, payload, settings, release))
            found, troubles = consult(exchange, deadline)
            if troubles:
                self.server.until = 0
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + exchange.reply(found))


def serve() -> None:
    path = resident_socket()
    for name in PER_CALL:
        os.environ.pop(name, None)
    os.makedirs(paths.sockets(), mode=0o700, exist_ok=True)
    _remove(path)
    with _Server(path, _Handler) as server:
        server.until = time.monotonic() + IDLE_SECONDS
        while time.monotonic() < server.until and os.path.exists(path):
            server.handle_request()
        _remove(path)
    background.finish(os.path.basename(path))


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
