"""A hook call without the embedded service: the stack is down, stuck or on another machine."""

import os
import threading
import time
from collections.abc import Callable

from thrice.producers import places, spool
from thrice.producers.events import Event
from thrice.producers.hooks import errands
from thrice.producers.hooks.call import Call
from thrice.producers.hooks.exchange import Exchange, Found
from thrice.producers.links import connect

_SHORTEST_WAIT = 0.2


def answer(call: Call, deadline: float, *, start_stack: bool) -> bytes:
    exchange = Exchange(call)
    if not places.is_embedded():
        return exchange.reply(_consult(exchange, deadline))
    try:
        spool.write(exchange.events)
    finally:
        if start_stack:
            errands.start("start", ["-m", "thrice.workers", "up", "--detach"])
    return exchange.reply([])


def _consult(exchange: Exchange, deadline: float) -> Found:
    """Send and ask at once, in threads that are abandoned at the deadline.

    A socket's time-out would not do: it bounds neither a name look-up nor a trickling reply.
    Events are spooled first, so that giving up loses nothing.
    """
    where = spool.folder(project=exchange.project)
    unspooled: list[Event] = []
    try:
        spool.write(exchange.events, where)
    except OSError:
        unspooled = exchange.events
    link = connect()
    found: Found = []

    def send() -> None:
        spool.replay(link.send, where)
        if unspooled:
            link.send(unspooled)

    def ask() -> None:
        if exchange.operation:
            found.extend(link.ask(exchange.operation, exchange.arguments))

    sending, asking = _attempt(send), _attempt(ask)
    deadline = max(deadline, time.monotonic() + _SHORTEST_WAIT)
    for thread in (asking, sending):
        thread.join(max(deadline - time.monotonic(), 0))
    if sending.is_alive():  # a long spool or a distant service needs longer than any hook has
        archive = getattr(__spec__.loader, "archive", None)
        hook = [archive] if archive else ["-m", "thrice.producers.hooks"]
        errands.start("flush", [*hook, "flush", "--timeout", "0"])
    return found[:]


def _attempt(work: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        try:
            work()
        except Exception as error:
            os.write(2, f"thrice: {error}\n".encode(errors="replace"))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
