"""The HTTP service."""

import asyncio
import signal
import socket
from collections.abc import Sequence

import structlog
import uvicorn

from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.workers import stack_settings
from thrice.workers.context import Context, Searcher
from thrice.workers.lazy import resolve
from thrice.workers.operations import OPERATIONS
from thrice.workers.runtime.roles import lifecycle
from thrice.workers.service.access import needs_tokens
from thrice.workers.service.app import create_app
from thrice.workers.service.sockets import url_of

log = structlog.get_logger()


def run(sockets: Sequence[socket.socket], standalone: bool = False) -> None:
    """Serve on bound sockets, of which the first is the TCP one.

    The embedded stack has one model, the keeper's. A `standalone` service may have its own.
    """
    searches = standalone and stack_settings.current().qdrant_url
    context = Searcher(connect()) if searches else Context(connect())
    lifecycle.begin(context)
    if isinstance(context, Searcher):
        lifecycle.warm_up(context)
        for name in ("guard", "examples"):
            resolve("operations", OPERATIONS[name].function)
    if needs_tokens(context.stack, host := sockets[0].getsockname()[0]):
        log.info("every caller needs a token; make one with `thrice tokens create`", host=host)
    config = uvicorn.Config(
        create_app(context, host),
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=3,
    )
    url = context.stack.public_url or url_of(sockets[0])
    if not context.stopping.is_set():
        with lifecycle.present(context, Process("service", url=url)):
            _Server(config).run(list(sockets))


class _Server(uvicorn.Server):
    async def main_loop(self) -> None:
        """Sleep until told to stop. uvicorn looks ten times a second, which an idle stack feels."""
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        if not self.should_exit:
            await stop.wait()
