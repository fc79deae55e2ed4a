"""The route that answers a hook's call, and the download of the one-file hook."""

import os
from contextlib import suppress
from functools import cache

from redis import RedisError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.redis import rpc, served
from thrice.producers.environment import paths
from thrice.producers.events import Event
from thrice.producers.hooks.call import HookCall
from thrice.producers.hooks.exchange import Exchange, Found
from thrice.producers.hooks.main import AGENT_HEADER, AGENTS, REDIS_HEADER, SETTINGS_HEADER
from thrice.producers.transport import Unreachable, spool
from thrice.producers.transport.redis import RedisLink
from thrice.workers import operations
from thrice.workers.context import Context
from thrice.workers.service.access import authorize
from thrice.workers.service.body import context_of, read_body
from thrice.workers.service.bundle import bundle

# Well below the hook's time-out, so that advice recorded as given does reach the agent.
_LOOKUP_SECONDS = 0.35
_SEND_SECONDS = 0.1


async def post_hook(request: Request) -> Response:
    authorize(request, "owner")  # a payload names files on this machine, and they are read
    agent, payload = request.path_params["agent"], await read_body(request)
    if agent not in AGENTS:
        raise InvalidRequest(f"the agent must be one of {', '.join(AGENTS)}")
    if request.headers.get(REDIS_HEADER, "") not in ("", os.fsencode(paths.redis_url()).hex()):
        raise InvalidRequest("the hook is set to use another Redis than this stack's")
    headers = [request.headers.get(name, "") for name in (SETTINGS_HEADER, AGENT_HEADER)]
    return Response(await run_in_threadpool(_answer, context_of(request), agent, payload, headers))


def get_hook_file(request: Request) -> Response:
    """Serve the one-file hook. It holds no data, so it needs no token."""
    return Response(bundle(), media_type="application/zip")


def _answer(context: Context, agent: str, payload: bytes, headers: list[str]) -> bytes:
    try:
        exchange = Exchange(HookCall.parse(agent, payload, *headers))
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    try:
        reply = exchange.reply(_look_up(context, exchange))
    finally:
        if exchange.events:  # last, or the lookup would compete with the work that they cause
            _publish(exchange.events)
    if exchange.operation == "briefing":  # only here is it known which rules the checkout lacked
        served.note(context.project(exchange.project), exchange.rules_told)
    return reply


def _publish(events: list[Event]) -> None:
    """Send the events after any that are spooled, to keep an episode's events in order."""
    with suppress(Unreachable):
        spool.replay(_link().send, seconds=_SEND_SECONDS)
        if not spool.pending():
            _link().send(events)
            return
    spool.write(events)


def _look_up(context: Context, exchange: Exchange) -> Found:
    found: Found = []
    if name := exchange.operation:
        with suppress(InvalidRequest, Unavailable, RedisError):
            if operations.find(name).keeper:
                found = rpc.call(context.redis, name, exchange.arguments, _LOOKUP_SECONDS)
            else:
                found = operations.call(context, name, exchange.arguments)
    return found


@cache
def _link() -> RedisLink:
    return RedisLink(paths.redis_url(), _SEND_SECONDS)
