"""Work on the agenda: how long a job stays with it, and how long `wait` waits for it."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.harness import eventually
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.redis import heartbeats, keys, schedule
from thrice.pipeline.stores.redis.heartbeats import Process
from thrice.workers.context import Context
from thrice.workers.jobs import runner
from thrice.workers.operations.wait import wait


def test_wait_follows_a_long_chain_of_merges(redis):
    chain = ["group", "archive"] * 8
    schedule.enqueue(redis, "shop", chain[0])
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(wait, Context(redis), "shop")
        for stage, following in zip(chain, [*chain[1:], None], strict=True):
            threading.Event().wait(0.03)
            assert not waited.done()
            if following:
                schedule.enqueue(redis, "shop", following)
            schedule.complete(redis, stage, "shop", schedule.due(redis, stage)["shop"])
        assert waited.result()["stage"] is None


def test_without_a_dispatcher_no_stage_is_served(redis):
    """Commands with no time-out give up only on a stage that is not."""
    schedule.enqueue(redis, "shop", "count")
    heartbeats.announce(redis, Process("worker", ["count"]))
    assert wait(Context(redis), "shop", timeout=0)["served"] is False
    heartbeats.announce(redis, Process("dispatcher"))
    assert wait(Context(redis), "shop", timeout=0)["served"] is True


def test_a_stuck_job_that_lost_its_lease_makes_way_for_the_next(redis, monkeypatch):
    """Or else the dispatcher would queue one job after another behind it."""

    def stuck(context, project):
        raise Unavailable("Qdrant is away")

    monkeypatch.setattr(runner, "resolve", lambda *_: stuck)
    context, lease = Context(redis), keys.lease("stage:count")

    def job():
        runner.CONTEXT.set(context)
        runner.run("count", [lease], "")

    schedule.enqueue(redis, "shop", "count")
    with ThreadPoolExecutor() as pool:
        try:
            running = pool.submit(job)
            eventually(lambda: schedule.problems(redis))
            redis.set(lease, "reserved for the next job")
            running.result(timeout=5)
        finally:
            context.stopping.set()
