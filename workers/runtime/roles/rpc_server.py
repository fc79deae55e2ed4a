"""Answering the questions that other roles put through Redis."""

from collections.abc import Callable
from typing import Any

import structlog

from thrice.pipeline.model.errors import Refused, Unavailable
from thrice.pipeline.stores.redis import rpc
from thrice.workers.context import Context

log = structlog.get_logger()


def answer(context: Context, queue: str, run: Callable[[str, dict[str, Any]], object]) -> None:
    """The next one, if one comes soon."""
    if not (question := rpc.take(context.redis, queue)):
        return
    result: object
    try:
        result = run(question.operation, question.args)
    except (Refused, Unavailable) as error:
        result = error
    except Exception as error:
        source = {name: question.args.get(name) for name in ("project", "episode")}
        log.exception("operation failed", operation=question.operation, **source)
        result = Unavailable(f"{question.operation} failed: {type(error).__name__}: {error}")
    rpc.reply(context.redis, question, result)
