"""Prometheus metrics. All but `thrice_http_*` come from Redis, so every service reports alike."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Histogram
from prometheus_client import generate_latest as render
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector
from redis import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from thrice.pipeline.stores.redis import (
    backpressure,
    event_streams,
    heartbeats,
    keys,
    latency,
    measurements,
    schedule,
    server_checks,
)
from thrice.pipeline.stores.redis.client import Redis
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.pipeline.stores.sync import pairing
from thrice.workers.context import Context
from thrice.workers.jobs import STAGES, backlogged_projects
from thrice.workers.operations import OPERATIONS
from thrice.workers.service.access import authorize

_ROLES = ("dispatcher", "worker", "keeper", "service")
_COUNTERS = {
    "events": "Events taken off the streams",
    "duplicates": "Events whose id had been seen before",
    "dead_letters": "Stream entries that could not be taken",
    "records": "Failures recorded",
    "promotions": "Patterns that became rules",
}
_KEEPERS = {
    "disk_free_bytes": "Free on the keeper's disk",
    "disk_bytes": "The size of that disk",
    "archive_bytes": "In use in the archive",
    "index_lag_seconds": "How long indexing has gone on without catching up",
    "last_backup_timestamp_seconds": "When the last backup was made, or 0",
}


class Metrics(Collector):
    def __init__(self, context: Context) -> None:
        self._context, self._redis = context, context.redis
        self._lag = _Lag(context.redis)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        self._requests = Histogram(
            "thrice_http_request_seconds",
            "How long this service took to answer",
            ("route", "status"),
            buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
            registry=self._registry,
        )

    def get(self, request: Request) -> Response:
        try:
            authorize(request, "read")
        except RedisError:  # no token can be checked, and `/readyz` tells anybody as much
            return Response("thrice_redis_up 0\n", media_type=CONTENT_TYPE_PLAIN_0_0_4)
        except HTTPException:
            if not pairing.reported_mismatch(self._redis):
                raise
            # The tokens may be among what Redis has lost.
            return Response("thrice_mismatch 1\n", media_type=CONTENT_TYPE_PLAIN_0_0_4)
        return Response(render(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    def timing(self, app: ASGIApp) -> ASGIApp:
        """Middleware. A label is a route's pattern, so a caller cannot invent new ones."""

        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            started = time.perf_counter()

            async def sending(message: Message) -> None:
                if message["type"] == "http.response.start" and "route" in scope:
                    name = scope["path_params"].get("name")
                    route = scope["path"] if name in OPERATIONS else scope["route"].path
                    series = self._requests.labels(route, message["status"])
                    series.observe(time.perf_counter() - started)
                await send(message)

            await app(scope, receive, sending)

        return timed

    def collect(self) -> Iterable[Metric]:
        try:
            found = [
                *_totals(self._redis),
                *_queues(self._redis, self._lag),
                *_health(self._context),
            ]
        except RedisError:
            found = []
        return [_gauge("redis_up", "Whether Redis answers", bool(found)), *found]


def _totals(redis: Redis) -> Iterator[Metric]:
    counters = measurements.counters(redis)
    for name, about in _COUNTERS.items():
        yield CounterMetricFamily(f"thrice_{name}", about, counters.get(name, 0))
    about = "From an event's publication until a worker had classified it"
    yield HistogramMetricFamily("thrice_event_wait_seconds", about, *latency.histogram(counters))


def _queues(redis: Redis, lag: "_Lag") -> Iterator[Metric]:
    yield _gauge("backlog_events", "Events that wait for a worker", event_streams.backlog(redis))
    yield _gauge("lag_seconds", "How long the oldest has waited", lag.of("events", keys.EVENTS))
    behind = [ProjectKeys(project) for project in schedule.due(redis, "archive")]
    seconds = lag.of("archive", [stream for at in behind for stream in (at.chunks, at.records)])
    yield _gauge("archive_lag_seconds", "How far the keeper's archive is behind", seconds)
    queued = backpressure.queued_bytes(redis, backlogged_projects(redis))
    yield _gauge("queued_bytes", "What waits for either", queued)
    yield _gauge("full", "Whether Redis is too full for events", bool(backpressure.why_full(redis)))
    due = schedule.due_counts(redis, STAGES)
    yield _gauges("stage_due_projects", "Projects with work for a stage", "stage", due)
    stuck = dict.fromkeys(STAGES, 0) | Counter(stage for stage, _ in schedule.problems(redis))
    yield _gauges("stage_stuck_projects", "Projects on which a stage fails", "stage", stuck)


def _health(context: Context) -> Iterator[Metric]:
    redis = context.redis
    roles = dict.fromkeys(_ROLES, 0) | Counter(process.role for process in heartbeats.alive(redis))
    yield _gauges("processes", "Live processes", "role", roles)
    yield _gauge(
        "mismatch", "Whether Redis and the archive disagree", bool(pairing.reported_mismatch(redis))
    )
    measured = measurements.gauges(redis)
    for name, about in _KEEPERS.items():
        if name in measured:
            yield _gauge(name, about, measured[name])
    used, most = measurements.memory(redis)
    yield _gauge("redis_used_bytes", "Redis's memory", used)
    yield _gauge("redis_max_bytes", "Its maxmemory, or 0", most)
    yield _gauge(
        "redis_warnings",
        "Ways in which it may lose data",
        len(server_checks.warnings(redis, context.stack.redis_managed)),
    )


class _Lag:
    """The age of the oldest stream entry. One dated in the future counts from when it was seen."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._seen: dict[str, dict[tuple[str, str], float]] = {}

    def of(self, name: str, streams: Sequence[str]) -> float:
        oldest, now = measurements.oldest_entries(self._redis, streams)
        earlier = self._seen.get(name, {})
        self._seen[name] = seen = {
            entry: earlier.get(entry) or min(now, int(entry[1].partition("-")[0]) / 1000)
            for entry in oldest.items()
        }
        return float(now - min(seen.values(), default=now))


def _gauge(name: str, about: str, value: float) -> Metric:
    return GaugeMetricFamily(f"thrice_{name}", about, value)


def _gauges(name: str, about: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"thrice_{name}", about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
