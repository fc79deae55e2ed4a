"""A worker: one RQ worker for each of its queues, each on a thread of its own."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from msgspec import convert
from redis import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.timeouts import BaseDeathPenalty

from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.model.pattern import PatternChange
from thrice.pipeline.stores.redis import keys, schedule
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.workers.context import Context, Searcher
from thrice.workers.jobs import EMBED, queues, reword, runner
from thrice.workers.runtime.roles import lifecycle
from thrice.workers.runtime.roles.rpc_server import serve_one

GRACE_SECONDS = 10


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
            context.doubt_collections()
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
                thread.finish()


class QueueThread:
    def __init__(self, context: Context, queue: str) -> None:
        self.queue = queue
        self._context = context
        self._busy = threading.Lock()
        self._worker: _Worker | None = None
        self._connection = connect()  # RQ lengthens the time-outs of the pool that it is given

    def work(self) -> None:
        """RQ's loop ends on any error of Redis's, and is then begun again."""
        runner.CONTEXT.set(self._context)
        self._worker = _Worker(
            [self.queue], connection=self._connection, serializer="json", worker_ttl=45
        )
        self._worker.busy = self._busy
        self._worker.work(logging_level="WARNING")
        self._context.stopping.wait(0.2)

    def finish(self) -> None:
        self._busy.acquire(timeout=GRACE_SECONDS)
        if self._worker:
            with suppress(RedisError):
                self._worker.register_death()  # type: ignore[no-untyped-call]


class _NoTimeLimit(BaseDeathPenalty):
    """RQ's limit uses signals, which threads cannot have. Jobs keep to limits of their own."""

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class _Worker(SimpleWorker):
    """RQ's in-process worker, fit for a thread: no signals, and no command channel to hang on."""

    death_penalty_class: Any = _NoTimeLimit
    max_connection_wait_time = 1.0
    busy: threading.Lock

    def execute_job(self, job: Job, queue: Queue) -> None:
        with self.busy:
            super().execute_job(job, queue)

    def _install_signal_handlers(self) -> None:
        pass

    def subscribe(self) -> None:
        pass

    def unsubscribe(self) -> None:
        pass
