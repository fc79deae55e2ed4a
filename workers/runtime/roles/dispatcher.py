"""The dispatcher: it sees work that no job holds, reserves its lease and enqueues an RQ job.

It keeps no state and is never on the path of correctness. If it dies, or a job is lost, the
reservation lapses and any dispatcher enqueues the work again.
"""

from collections import Counter

from rq import Queue

from thrice.pipeline.stores.redis import backpressure, heartbeats, keys
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.workers.context import Context
from thrice.workers.jobs import DRAIN, STAGES, runner
from thrice.workers.jobs.drain import STREAM_OF_LEASE
from thrice.workers.runtime.roles import lifecycle

_BUSY_SECONDS = 0.5
_IDLE_SECONDS = 5.0
_JOB_SECONDS = 60
_MEASURE_SECONDS = 1.0

_STAGE_OF_LEASE = {keys.stage_lease(name): name for name in STAGES}


def run() -> None:
    room = backpressure.limit("THRICE_MAX_QUEUED_MB", backpressure.MAX_QUEUED_MB)
    context = Context(connect())
    lifecycle.begin(context)
    with lifecycle.present(context, Process("dispatcher")):
        lifecycle.repeat(context, "dispatch", Dispatcher(context).step)
        lifecycle.repeat(context, "measure", lambda: _measure(context, room))
        context.stopping.wait()


def _measure(context: Context, room: int) -> None:
    backpressure.measure(context.redis, room)
    context.stopping.wait(_MEASURE_SECONDS)


class Dispatcher:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._redis = context.redis
        self._queues = {
            name: Queue(name, connection=self._redis, serializer="json")
            for name in (DRAIN, *STAGES)
        }

    def step(self) -> None:
        """Enqueue what can be, then sleep until there may be more."""
        woken, waiting, held = self._look()
        if waiting - held:
            held |= self._dispatch(waiting, held)
        # An empty stream's first entry wakes it. A job that dies tells nobody, hence the limit.
        quiet = [stream for key, stream in STREAM_OF_LEASE.items() if key not in waiting | held]
        seconds = _BUSY_SECONDS if waiting or held else _IDLE_SECONDS
        streams = dict.fromkeys(quiet, b"0") | {keys.WAKE: woken}
        self._redis.xread(streams, count=1, block=int(seconds * 1000))

    def _look(self) -> tuple[bytes, set[str], set[str]]:
        """The last wake-up, the leases whose work is waiting, and those that are held."""
        leases = [*STREAM_OF_LEASE, *_STAGE_OF_LEASE]
        with self._redis.pipeline(transaction=False) as reads:
            reads.xrevrange(keys.WAKE, count=1).mget(leases)
            for stream in STREAM_OF_LEASE.values():
                reads.xlen(stream)
            for stage in _STAGE_OF_LEASE.values():
                reads.hlen(keys.due(stage))
            wake, holders, *sizes = reads.execute()
        waiting = {key for key, size in zip(leases, sizes, strict=True) if size}
        held = {key for key, holder in zip(leases, holders, strict=True) if holder}
        return wake[0][0] if wake else b"0", waiting, held

    def _dispatch(self, waiting: set[str], held: set[str]) -> set[str]:
        """Return the leases that now have a job. A queue that nobody serves gets none."""
        servers = Counter(name for p in heartbeats.alive(self._redis) for name in p.queues)
        free = [key for key in STREAM_OF_LEASE if key not in held]
        lanes = min(servers[DRAIN], len(STREAM_OF_LEASE))
        jobs = [(name, [key]) for key, name in _STAGE_OF_LEASE.items() if key not in held]
        jobs += [
            (DRAIN, [key for key in list(STREAM_OF_LEASE)[lane::lanes] if key in free])
            for lane in range(lanes)
        ]
        reserved: set[str] = set()
        for stage, wanted in jobs:
            if servers[stage] and not waiting.isdisjoint(wanted):
                reserved.update(self._enqueue(stage, wanted))
        return reserved

    def _enqueue(self, stage: str, wanted: list[str]) -> list[str]:
        lease = self._context.leases.take(wanted)
        if lease.keys:
            self._queues[stage].enqueue_call(
                runner.run,
                (stage, list(lease.keys), lease.token),
                description=stage,
                timeout=-1,
                ttl=_JOB_SECONDS,
                result_ttl=0,
                failure_ttl=_JOB_SECONDS,
            )
        return wanted
