"""The dispatcher: it finds work that no job holds, reserves its lease and enqueues an RQ job.

It keeps no state. If it dies, or a job is lost, the reservation lapses and any dispatcher enqueues
the work again.
"""

from collections import Counter

from thrice.pipeline.stores.redis import backpressure, heartbeats, keys, schedule
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.pipeline.stores.redis.keys import STREAM_OF_LEASE
from thrice.workers.context import Context
from thrice.workers.jobs import DRAIN, STAGES, backlogged_projects
from thrice.workers.runtime.roles import lifecycle
from thrice.workers.runtime.roles.rq_adapter import JobQueue

_BUSY_SECONDS = 0.5
_IDLE_SECONDS = 5.0
_MEASURE_SECONDS = 1.0

_STAGE_OF_LEASE = {keys.stage_lease(name): name for name in STAGES}


def run() -> None:
    context = Context(connect())
    lifecycle.begin(context)
    with lifecycle.present(context, Process("dispatcher")):
        lifecycle.repeat(context, "dispatch", Dispatcher(context).step)
        lifecycle.repeat(context, "measure", lambda: _measure(context))
        context.stopping.wait()


def _measure(context: Context) -> None:
    room = context.stack.max_queued_mb
    backpressure.measure(context.redis, room, backlogged_projects(context.redis))
    context.stopping.wait(_MEASURE_SECONDS)


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._redis = context.redis
        self._queues = {name: JobQueue(self._redis, name) for name in (DRAIN, *STAGES)}

    def step(self) -> None:
        """Enqueue jobs for waiting work, then sleep until there may be more."""
        woken, waiting, held = schedule.overview(self._redis, STAGES)
        if waiting - held:
            held |= self._dispatch(waiting, held)
        # An idle stream's first entry ends the wait. The time limit is for noticing a dead job.
        quiet = [stream for key, stream in STREAM_OF_LEASE.items() if key not in waiting | held]
        seconds = _BUSY_SECONDS if waiting or held else _IDLE_SECONDS
        schedule.await_wake(self._redis, woken, quiet, seconds)

    def _dispatch(self, waiting: set[str], held: set[str]) -> set[str]:
        """Enqueue jobs, and return their leases. A queue that no process serves gets none."""
        servers = Counter(name for p in heartbeats.alive(self._redis) for name in p.queues)
        free = [key for key in STREAM_OF_LEASE if key not in held]
        shares = min(servers[DRAIN], len(STREAM_OF_LEASE))
        jobs = [(name, [key]) for key, name in _STAGE_OF_LEASE.items() if key not in held]
        jobs += [
            (DRAIN, [key for key in list(STREAM_OF_LEASE)[share::shares] if key in free])
            for share in range(shares)
        ]
        reserved: set[str] = set()
        for stage, wanted in jobs:
            if servers[stage] and not waiting.isdisjoint(wanted):
                reserved.update(self._enqueue(stage, wanted))
        return reserved

    def _enqueue(self, stage: str, wanted: list[str]) -> list[str]:
        lease = self._context.leases.take(wanted)
        if lease.keys:
            self._queues[stage].enqueue(lease)
        return wanted
