"""Serving the calls of operations that other processes send through Redis."""

from collections.abc import Callable
from typing import Any

import structlog

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.pipeline.stores.redis import rpc
from thrice.workers.context import Context

log = structlog.get_logger()


def serve_one(context: Context, queue: str, run: Callable[[str, dict[str, Any]], object]) -> None:
    """Run the queue's next request and reply to it. Return after a short wait if there is none."""
    if not (request := rpc.take(context.redis, queue)):
        return
    result: object
    try:
        result = run(request["operation"], request["args"])
    except (InvalidRequest, Unavailable) as error:
        result = error
    except Exception as error:
        source = {name: request["args"].get(name) for name in ("project", "episode")}
        log.exception("operation failed", operation=request["operation"], **source)
        result = Unavailable(f"{request['operation']} failed: {type(error).__name__}: {error}")
    rpc.reply(context.redis, request, result)
