import json

import pytest

from tests.harness import eventually
from tests.producers.servers import silent_port
from thrice.producers import Client
from thrice.producers.transport import spool


def steps(client, numbers, **fields):
    for number in numbers:
        client.publish({"kind": "step", "tool": "t", "episode": "e", "input": number, **fields})


def inputs(events):
    return [event["input"] for event in events]


def spooled(url):
    events = []
    spool.replay(events.extend, spool.folder(url, "shop"))
    return events


def test_events_wait_on_disk_and_arrive_in_order_when_redis_returns(absent_redis):
    with Client("shop", url=absent_redis.url) as client:
        steps(client, range(5))
        assert client.flush() is False
        assert client.guard("anything") == []
        absent_redis.start()
        steps(client, range(5, 10))
        eventually(client.flush)
    assert inputs(absent_redis.events()) == list(range(10))


def test_the_next_client_sends_what_an_earlier_one_left(absent_redis):
    with Client("shop", url=absent_redis.url) as client:
        steps(client, [1])
    absent_redis.start()
    with Client("shop", url=absent_redis.url) as client:
        steps(client, [2])
    assert inputs(absent_redis.events()) == [1, 2]


def test_the_spool_is_private_and_holds_no_secret(absent_redis, data_folder):
    with Client("shop", url=absent_redis.url) as client:
        steps(client, ["psql postgres://app:hunter2@db/shop"])
    (file,) = data_folder.rglob("*.jsonl")
    assert "psql" in file.read_text()
    assert "hunter2" not in file.read_text()
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("scheme", ["redis", "http"])
def test_a_full_buffer_spills_to_disk_while_the_stack_hangs(scheme, data_folder):
    with silent_port() as address:
        url = f"{scheme}://{address}"
        with Client("shop", url=url, timeout=0.2, buffer_bytes=20_000) as client:
            steps(client, range(1000))
            assert any(data_folder.rglob("*.jsonl"))
        eventually(lambda: client.flush() is False)
    assert client.lost == 0
    assert inputs(eventually(lambda: spooled(url))) == list(range(1000))


def test_an_unwritable_spool_costs_events_but_not_the_agent(absent_redis, data_folder, caplog):
    data_folder.write_text("a file in the folder's place")
    with Client("shop", url=absent_redis.url) as client:
        steps(client, range(3))
    assert client.lost == 3
    assert "neither sent nor kept" in caplog.text


def test_a_backlog_in_redis_holds_new_events_back(bare_redis, monkeypatch):
    monkeypatch.setenv("THRICE_MAX_BACKLOG", "3")
    with Client("shop", url=bare_redis.url) as client:
        steps(client, range(3))
        assert client.flush()
        steps(client, [3])
        assert not client.flush()
        bare_redis.redis.flushall()
        eventually(client.flush)
    assert inputs(bare_redis.events()) == [3]


@pytest.mark.parametrize(
    "reply",
    [
        (503, {}, b""),
        (429, {"Retry-After": "0"}, b""),
        (401, {}, b""),
        (302, {"Location": "/login"}, b""),
        (200, {}, b"<html>a proxy's page</html>"),
        (200, {}, b"{}"),
    ],
)
def test_events_survive_any_reply_but_an_acceptance(service, reply):
    service.script.append(reply)
    with Client("shop", url=service.url) as client:
        steps(client, range(3))
        eventually(client.flush)
    assert inputs(service.events) == [0, 1, 2]
    assert {path for path, _, _ in service.requests} == {"/v1/events"}


def test_a_body_that_is_too_large_is_sent_in_parts(service):
    service.largest_body = 3000
    with Client("shop", url=service.url) as client:
        steps(client, range(20), output="word " * 200)
    assert inputs(service.events) == list(range(20))


def test_a_lookup_carries_the_token_and_no_secret(service):
    service.answer = [{"text": "Use bin/test"}]
    with Client("shop", url=service.url, token="t0ken") as client:
        assert client.guard(action="psql postgres://app:hunter2@db", episode="e") == service.answer
    ((path, headers, body),) = service.requests
    assert (path, headers["Authorization"]) == ("/v1/guard", "Bearer t0ken")
    assert json.loads(body).keys() == {"project", "episode", "action"}
    assert b"hunter2" not in body


def test_one_stack_never_gets_the_spool_of_another(absent_redis, service):
    with Client("shop", url=absent_redis.url) as client:
        steps(client, [1])
    with Client("shop", url=service.url) as client:
        steps(client, [2])
    assert inputs(service.events) == [2]
    assert inputs(spooled(absent_redis.url)) == [1]
