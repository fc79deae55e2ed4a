"""The two commits, each held to all or nothing, and the leases that fence them."""

import json
import random

import pytest
from msgspec import msgpack

from tests.harness import missing_command
from thrice.pipeline.model import chunk
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis import event_streams, keys, schedule
from thrice.pipeline.stores.redis.connection import check_format
from thrice.pipeline.stores.redis.keys import STREAM_OF_LEASE, ProjectKeys
from thrice.pipeline.stores.redis.leases import Busy, Fenced, Leases
from thrice.pipeline.stores.redis.transaction import fence
from thrice.producers.events.codec import encode
from thrice.workers.context import Context
from thrice.workers.jobs.count import count
from thrice.workers.jobs.drain import take


def publish(redis, events):
    for event in events:
        stream, entry = encode(dict(event), "shop")
        redis.xadd(stream, {"event": entry})


def drain_and_count(context):
    with context.leases.hold(list(STREAM_OF_LEASE)) as lease:
        while entries := event_streams.read(context.redis, keys.EVENTS, 0):
            take(context, lease, entries)
    while count(context, "shop"):
        pass
    store = context.project("shop")
    return list(
        store.patterns(id.decode() for id in store.redis.hkeys(store.keys.patterns)).values()
    )


def test_a_lease_has_one_holder_and_can_be_handed_on(redis):
    leases = Leases(redis)
    reserved = leases.take(["a", "b"])
    with pytest.raises(Busy), leases.hold(["a"]):
        pass
    with leases.hold(["b", "c"], reserved.token) as lease:
        assert lease.keys == ("b", "c")
        assert leases.take(["b"], reserved.token).keys == ()
    assert redis.mget("a", "b", "c") == [reserved.token.encode(), None, None]


def test_a_worker_that_lost_its_lease_commits_nothing(redis):
    context = Context(redis)
    publish(redis, [missing_command("one")])
    with context.leases.hold(list(STREAM_OF_LEASE)) as lease:
        entries = event_streams.read(redis, keys.EVENTS, 0)
        redis.set(lease.keys[-1], "another")
        with pytest.raises(Fenced):
            take(context, lease, entries)
    assert event_streams.backlog(redis) == 1
    assert redis.keys("thrice:project:*") == []


def test_a_transaction_that_lost_its_lease_or_raised_commits_nothing(redis):
    context = Context(redis)
    with pytest.raises(ZeroDivisionError), context.transaction("shop") as transaction:
        transaction.writes.set("written", 1)
        raise ZeroDivisionError
    with pytest.raises(Fenced), context.transaction("shop") as transaction:
        transaction.writes.set("written", 1)
        redis.set(keys.lease("project:shop"), "another")
    assert not redis.exists("written")


def test_work_that_comes_during_a_round_stays_due(redis):
    schedule.enqueue(redis, "shop", "write")
    ticket = schedule.due(redis, "write")["shop"]
    schedule.enqueue(redis, "shop", "write")
    schedule.complete(redis, "write", "shop", ticket)
    assert schedule.done(redis, "write") == {"shop": ticket}
    schedule.complete(redis, "write", "shop", schedule.due(redis, "write")["shop"])
    assert schedule.due(redis, "write") == {}


@pytest.mark.parametrize("seed", range(3))
def test_counts_are_exact_however_events_are_repeated_and_batched(redis, monkeypatch, seed):
    """Memory of ids and episodes is made tiny here, so that only the lasting marks protect."""
    monkeypatch.setattr(event_streams, "MAX_IDS", 7)
    monkeypatch.setattr(event_streams, "MAX_EPISODES", 3)
    rng = random.Random(seed)
    events = [
        missing_command(f"run-{rng.randrange(25)}", rng.choice(["yarn", "cargo"]), id=f"e{n}")
        for n in range(60)
    ]
    for event in events:
        event["input"] += f" {event['id']}"
    context = Context(redis)
    for _ in range(12):
        publish(redis, rng.choices(events, k=rng.randrange(40)))
        drain_and_count(context)
    publish(redis, events)
    patterns = [pattern for pattern in drain_and_count(context) if pattern.type == "ERROR"]
    assert len(patterns) == 2
    for pattern in patterns:
        own = [event for event in events if event["output"] == pattern.first.cause]
        assert pattern.occurrences == len(own)
        assert pattern.count == len({event["episode"] for event in own})


def test_a_newer_format_is_refused(redis):
    check_format(redis)
    redis.incr(keys.FORMAT)
    with pytest.raises(InvalidRequest, match="upgrade thrice"):
        check_format(redis)


def test_an_episode_whose_state_cannot_be_read_begins_afresh(redis):
    redis.hset(ProjectKeys("shop").episodes[0], "one", msgpack.encode("of another release"))
    publish(redis, [missing_command("one"), missing_command("two")])
    assert [pattern.count for pattern in drain_and_count(Context(redis))] == [2]


def test_an_event_that_cannot_be_stored_holds_up_no_other(redis, monkeypatch):
    def chunks(episodes, real=chunk.chunks):
        if "odd" in episodes:
            raise OverflowError
        return real(episodes)

    monkeypatch.setattr(chunk, "chunks", chunks)
    publish(redis, [missing_command(name) for name in ("one", "odd", "two", "three")])
    assert [pattern.count for pattern in drain_and_count(Context(redis))] == [3]
    [(_, letter)] = redis.xrange(keys.DEAD_LETTERS)
    assert (b"OverflowError" in letter[b"reason"], b'"odd"' in letter[b"event"]) == (True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_dead_letter_keeps_no_secret(redis, encoding):
    secret = "ghp_" + "a1B2" * 9
    output = f'first\n{secret}\n{{"password": "hunter2hunter2"}}'
    entry = json.dumps({"kind": "thought", "output": output})
    redis.xadd(keys.EVENTS[0], {"event": entry.encode(encoding)})
    drain_and_count(Context(redis))
    [(_, letter)] = redis.xrange(keys.DEAD_LETTERS)
    kept = letter[b"event"].replace(b"\0", b"").decode()
    assert (secret in kept, "hunter2" in kept) == (False, False)
    assert json.loads(letter[b"event"])["kind"] == "thought"


def test_a_transaction_that_was_open_cannot_bring_a_fenced_project_back(redis):
    context = Context(redis)
    with pytest.raises(Fenced), context.transaction("shop") as transaction:
        transaction.writes.set(transaction.keys.baseline, "{}")
        with fence(Leases(redis), "shop"):
            pass
    assert not redis.keys(ProjectKeys("shop").prefix + "*")
