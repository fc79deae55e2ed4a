"""A hook call without the embedded service: the stack is down, stuck or on another machine."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from thrice.producers.environment import paths
from thrice.producers.events import Event
from thrice.producers.hooks import background
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.exchange import Exchange, Found
from thrice.producers.hooks.main import resident_socket
from thrice.producers.transport import connect, spool

_SHORTEST_WAIT = 0.2


def answer(call: HookCall, deadline: float, *, start: bool) -> bytes:
    """Handle the call in this process. With `start`, start the stack or resident for the next."""
    exchange = Exchange(call)
    if not paths.is_embedded():
        found, troubles = consult(exchange, deadline)
        for trouble in troubles:
            os.write(2, f"thrice: {trouble}\n".encode(errors="replace"))
        is_wanted = paths.service_url() and os.environ.get("THRICE_RESIDENT") != "0"
        if start and is_wanted and not troubles:
            with suppress(OSError):
                name = os.path.basename(resident_socket())
                background.start(name, [*_hook_program(), "resident"])
        return exchange.reply(found)
    try:
        spool.write(exchange.events, checkout=call.folder)
    finally:
        if start:
            background.start("start", ["-m", "thrice.workers", "up", "--detach"])
    return exchange.reply([])


def consult(exchange: Exchange, deadline: float) -> tuple[Found, list[Exception]]:
    """Send and ask at once, in threads that are abandoned at the deadline.

    A socket's time-out would not do: it bounds neither a name look-up nor a trickling reply.
    Events are spooled first, so that giving up loses nothing.
    """
    where = spool.folder(project=exchange.project)
    unspooled: list[Event] = []
    try:
        spool.write(exchange.events, where, checkout=exchange.call.folder)
    except OSError:
        unspooled = exchange.events
    link = connect()
    found: Found = []
    troubles: list[Exception] = []

    def send() -> None:
        spool.replay(link.send, where)
        if unspooled:
            link.send(unspooled)

    def ask() -> None:
        if exchange.operation:
            found.extend(link.call(exchange.operation, exchange.arguments))

    sending, asking = _attempt(send, troubles), _attempt(ask, troubles)
    deadline = max(deadline, time.monotonic() + _SHORTEST_WAIT)
    for thread in (asking, sending):
        thread.join(max(deadline - time.monotonic(), 0))
    if sending.is_alive():  # a long spool or a distant service needs longer than any hook has
        background.start("flush", [*_hook_program(), "flush", "--timeout", "0"])
    return found[:], troubles[:]


def _hook_program() -> list[str]:
    archive = getattr(__spec__.loader, "archive", None)
    return [archive] if archive else ["-m", "thrice.producers.hooks"]


def _attempt(work: Callable[[], None], troubles: list[Exception]) -> threading.Thread:
    def run() -> None:
        try:
            work()
        except Exception as error:
            troubles.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
