"""All that thrice uses of RQ: enqueueing `runner.run`, and a worker that runs on a thread."""

import threading
from contextlib import suppress
from typing import Any, cast

import redis
from redis import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.timeouts import BaseDeathPenalty

from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.leases import Lease
from thrice.workers.context import Context
from thrice.workers.jobs import runner

_JOB_SECONDS = 60


class JobQueue:
    """One stage's RQ queue."""

    def __init__(self, client: Redis, stage: str) -> None:
        self._stage = stage
        self._queue = Queue(stage, connection=cast(redis.Redis, client), serializer="json")

    def enqueue(self, reserved: Lease) -> None:
        """Enqueue a job that takes over the reserved lease. Other releases read its arguments."""
        self._queue.enqueue_call(
            runner.run,
            (self._stage, list(reserved.keys), reserved.token),
            description=self._stage,
            timeout=-1,
            ttl=_JOB_SECONDS,
            result_ttl=0,
            failure_ttl=_JOB_SECONDS,
        )


class QueueThread:
    """Runs the jobs of one queue, one at a time."""

    def __init__(self, context: Context, queue: str) -> None:
        self.queue = queue
        self._context = context
        self._busy = threading.Lock()
        self._worker: _Worker | None = None
        # A pool of its own, since RQ lengthens the time-outs of the one that it is given.
        self._connection = cast(redis.Redis, connect())

    def work(self) -> None:
        """Run RQ's loop. It ends on any error from Redis, so call this repeatedly."""
        runner.CONTEXT.set(self._context)
        self._worker = _Worker(
            [self.queue], connection=self._connection, serializer="json", worker_ttl=45
        )
        self._worker.busy = self._busy
        self._worker.work(logging_level="WARNING")
        self._context.stopping.wait(0.2)

    def finish(self, seconds: float) -> None:
        """Wait for the running job, start no other, and take the worker off RQ's list."""
        self._busy.acquire(timeout=seconds)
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
    """RQ's in-process worker without signal handlers or a command channel, to run on a thread."""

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
