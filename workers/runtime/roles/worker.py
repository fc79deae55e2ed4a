"""A worker: one RQ worker for each of its queues, each on a thread of its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from msgspec import convert
from redis import RedisError

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.model.pattern import PatternChange
from thrice.pipeline.stores.redis import keys, schedule
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.workers.context import Context, Searcher
from thrice.workers.jobs import EMBED, queues, reword
from thrice.workers.runtime.roles import lifecycle
from thrice.workers.runtime.roles.rpc_server import serve_one
from thrice.workers.runtime.roles.rq_adapter import QueueThread

GRACE_SECONDS = 10
"""How long a running job is given to finish its round when the process stops."""


def run(names: Sequence[str] = ()) -> None:
    context = Searcher(connect()) if EMBED in names else Context(connect())
    lifecycle.begin(context)
    with working(context, "worker", list(names) or queues(keeper=False)):
        if isinstance(context, Searcher):
            lifecycle.repeat(
                context, EMBED, partial(serve_one, context, keys.EMBEDDING, _embedding(context))
            )
        lifecycle.persist(context, lambda: reword.resume(context))
        context.stopping.wait()


def _embedding(context: Searcher) -> Callable[[str, dict[str, Any]], object]:
    from thrice.workers.jobs.embed import embed

    lifecycle.warm_up(context)

    def run(_: str, args: dict[str, Any]) -> object:
        try:
            return embed(context, args["project"], convert(args["changes"], list[PatternChange]))
        except Unavailable:
            context.recheck_collections()
            raise

    return run


@contextmanager
def working(context: Context, role: str, names: list[str]) -> Iterator[None]:
    """Serve the queues. When the block ends, each running job finishes its round."""
    threads = [QueueThread(context, name) for name in names if name != EMBED]
    with lifecycle.present(context, Process(role, names)):
        for thread in threads:
            lifecycle.repeat(context, thread.queue, thread.work)
        with suppress(RedisError):
            schedule.wake(context.redis)
        try:
            yield
        finally:
            context.stopping.set()
            with suppress(RedisError):
                schedule.notify(context.redis, names)
            for thread in threads:
                thread.finish(GRACE_SECONDS)
