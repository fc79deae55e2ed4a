"""Limits and backpressure, on a Redis that only the test drains."""

import asyncio
import gzip
import json
import random
import threading
import time
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from starlette.testclient import TestClient

from tests.harness import eventually, missing_command
from tests.producers.servers import BareRedis
from thrice.pipeline.model.errors import InvalidRequest, Overloaded
from thrice.pipeline.stores.redis import backpressure, event_streams, keys
from thrice.pipeline.stores.redis.connection import connect
from thrice.pipeline.stores.redis.keys import STREAM_OF_LEASE
from thrice.producers.events import clean
from thrice.producers.transport import Unreachable
from thrice.producers.transport.redis import RedisLink
from thrice.workers import stack_settings
from thrice.workers.context import Context
from thrice.workers.jobs import backlogged_projects
from thrice.workers.jobs.drain import take
from thrice.workers.service import concurrency_limits
from thrice.workers.service.app import create_app
from thrice.workers.service.body import MAX_BODY_BYTES

EVENT = json.dumps(missing_command()).encode()
GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture(scope="module")
def server():
    with BareRedis().start() as running:
        yield running


@pytest.fixture
def context(server):
    server.redis.flushall()
    return Context(connect(server.url))


@pytest.fixture
def serve(context):
    def client(**variables):
        settings = stack_settings.load({name: str(value) for name, value in variables.items()})
        app = create_app(Context(context.redis, settings), "127.0.0.1")
        return TestClient(app, "http://localhost")

    return client


def send(http, project, events=10, **fields):
    batch = [missing_command(**fields) for _ in range(events)]
    return http.post("/v1/events", params={"project": project}, json=batch)


def fill(http, project, **fields):
    """How many events are taken before the first refusal."""
    taken = 0
    while (reply := send(http, project, **fields)).status_code == 200:
        taken += reply.json()["accepted"]
    assert (reply.status_code, reply.headers["Retry-After"]) == (429, "1")
    return taken


def drain(context):
    """A worker's part, with no keeper behind it."""
    with context.leases.hold(list(STREAM_OF_LEASE)) as lease:
        while entries := event_streams.read(context.redis, keys.EVENTS, 0):
            take(context, lease, entries)


def test_a_noisy_project_leaves_room_for_others_and_then_gets_less(serve, context):
    http = serve(THRICE_MAX_BACKLOG=400)
    assert fill(http, "noisy") == 200
    assert send(http, "quiet").status_code == 200
    assert event_streams.backlog(context.redis) == 210

    drain(context)
    assert fill(http, "noisy") == 40
    assert send(http, "quiet").status_code == 200


def test_a_project_is_not_charged_for_what_others_have_waiting(serve, context):
    http = serve(THRICE_MAX_BACKLOG=400)
    fill(http, "early")
    earlier = event_streams.newest(context.redis)
    time.sleep(0.002)  # ids tell time in milliseconds
    fill(http, "late")
    for stream, entry in earlier.items():
        context.redis.xtrim(stream, minid=event_streams.after(entry.decode()), approximate=False)
    assert (send(http, "early").status_code, send(http, "late").status_code) == (200, 429)


def test_large_events_use_up_a_share_sooner(serve):
    assert fill(serve(THRICE_MAX_BACKLOG=400), "noisy", output="x " * 8000) == 30


def test_a_full_backlog_refuses_everyone_and_trims_nothing(serve, context):
    http = serve(THRICE_MAX_BACKLOG=100)
    for _ in range(100):
        context.redis.xadd(keys.EVENTS[0], {"event": EVENT})
    assert fill(http, "shop") == 0
    assert event_streams.backlog(context.redis) == 100
    assert http.get("/readyz").status_code == 200


def test_requests_at_once_never_take_the_backlog_past_its_limit(serve, context):
    http = serve(THRICE_MAX_BACKLOG=1000)
    with http, ThreadPoolExecutor(8) as senders:
        replies = list(senders.map(lambda n: send(http, f"p{n}", 400), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 2 + [429] * 6
    assert event_streams.backlog(context.redis) == 800


@pytest.mark.parametrize("seed", range(3))
def test_batches_are_bounded_by_bytes_and_take_each_stream_in_order(context, monkeypatch, seed):
    monkeypatch.setattr(event_streams, "BATCH_BYTES", limit := 50_000)
    rng, sent, taken = random.Random(seed), defaultdict(list), defaultdict(list)
    for _ in range(300):
        stream, data = rng.choice(keys.EVENTS), b"x" * rng.choice([10, 900, 40_000])
        sent[stream].append(context.redis.xadd(stream, {"event": data}).decode())
    counts = None
    while entries := event_streams.read(context.redis, keys.EVENTS, 0, counts):
        assert sum(len(entry.data) for entry in entries) < limit + limit / 16 + 40_000
        counts = event_streams.next_sizes(context.redis, keys.EVENTS, entries) if seed else None
        for entry in entries:
            taken[entry.stream].append(entry.id)
            context.redis.xdel(entry.stream, entry.id)
    assert taken == sent


def test_a_sender_who_reads_only_after_writing_too_much_is_told_so(stack):
    request = Request(f"{stack.url}/v1/events", b" " * 17 * 2**20)
    with pytest.raises(HTTPError) as refusal:
        urlopen(request)
    assert (refusal.value.code, json.load(refusal.value)) == (
        413,
        {"error": "the body is larger than 16 MiB"},
    )


def test_the_rate_is_limited_for_each_project(serve):
    http = serve(THRICE_MAX_RATE=5)
    assert fill(http, "noisy") >= 10
    assert "5 events a second" in send(http, "noisy").text
    assert send(http, "quiet").status_code == 200
    eventually(lambda: send(http, "noisy").status_code == 200, pause=0.1)


def test_with_the_keeper_away_publishers_are_stopped(serve, context, server):
    http = serve()
    while not backpressure.measure(context.redis, 1, backlogged_projects(context.redis)):
        assert send(http, "shop", 500, episode="long").status_code == 200
        drain(context)
    assert event_streams.backlog(context.redis) == 0
    assert "keeper" in send(http, "shop").json()["error"]
    with pytest.raises(Unreachable, match="keeper"):
        RedisLink(server.url, 1).send([clean(missing_command())])

    assert backpressure.measure(context.redis, 100, ["shop"]) is None
    assert send(http, "shop").status_code == 200


def test_publishers_are_stopped_while_workers_still_have_memory(serve, context):
    redis = context.redis
    redis.config_set("maxmemory", int(redis.info()["used_memory"] / 0.85))
    try:
        backpressure.measure(redis, 100, [])
        assert "maxmemory" in send(serve(), "shop").json()["error"]
    finally:
        redis.config_set("maxmemory", 0)


def test_a_wrong_limit_is_named(serve):
    with pytest.raises(InvalidRequest, match="THRICE_MAX_RATE must be a whole number"):
        serve(THRICE_MAX_RATE="fast")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (gzip.compress(EVENT + b"\n" + EVENT), GZIP),
        (gzip.compress(EVENT + b"\n") + gzip.compress(EVENT), {}),
        (zlib.compress(EVENT + b"\r\n" + EVENT), {"Content-Encoding": "deflate"}),
    ],
    ids=["declared", "undeclared and joined", "deflate"],
)
def test_compressed_events_are_taken(serve, body, headers):
    assert serve().post("/v1/events", content=body, headers=headers).json()["accepted"] == 2


@pytest.mark.parametrize("path", ["/v1/events", "/v1/traces", "/v1/guard"])
@pytest.mark.parametrize(
    ("make", "headers", "status"),
    [
        (lambda: b" " * (MAX_BODY_BYTES + 1), {}, 413),
        (lambda: iter([b" " * MAX_BODY_BYTES, b" "]), {}, 413),
        (lambda: gzip.compress(b" " * (MAX_BODY_BYTES + 1), 1), {}, 413),
        (lambda: gzip.compress(b" " * 2**20) * 17, GZIP, 413),
        (lambda: gzip.compress(b"") * 10_000, GZIP, 413),
        (lambda: gzip.compress(gzip.compress(EVENT)), GZIP, 415),
        (lambda: EVENT, {"Content-Encoding": "br"}, 415),
        (lambda: gzip.compress(EVENT)[:-9], GZIP, 400),
        (lambda: EVENT, GZIP, 400),
    ],
)
def test_a_body_past_a_limit_is_refused_whole(serve, context, path, make, headers, status):
    headers = headers | {"Content-Type": "application/json"}
    assert serve().post(path, content=make(), headers=headers).status_code == status
    assert event_streams.backlog(context.redis) == 0


@pytest.mark.parametrize("line", [b"\n" * 11, b"1\n"])
def test_a_flood_of_lines_is_refused(serve, line):
    assert serve().post("/v1/events", content=line * 100_001).status_code == 413


def test_deep_nesting_is_refused_with_its_cause(serve):
    http, deep = serve(), b"[" * 200_000 + b"]" * 200_000
    [error] = http.post("/v1/events", content=deep).json()["errors"]
    assert "nested" in error["reason"]
    assert "nested" in http.post("/v1/guard", content=deep).json()["error"]


def test_a_key_at_its_limit_holds_up_no_other():
    async def crowd():
        shared, release = concurrency_limits.ConcurrencyLimits(), threading.Event()
        calls = [
            shared.run("noisy", release.wait)
            for _ in range(concurrency_limits.DEFAULT_LIMIT + concurrency_limits.MAX_WAITING)
        ]
        waiting = asyncio.gather(*calls)
        await asyncio.sleep(0)
        try:
            with pytest.raises(Overloaded):
                await shared.run("noisy", release.wait)
            assert await shared.run("quiet", lambda: "served") == "served"
        finally:
            release.set()
        assert all(await waiting)

    asyncio.run(crowd())
