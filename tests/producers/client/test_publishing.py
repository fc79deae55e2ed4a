import asyncio
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from thrice.producers import AsyncClient, Client


@pytest.fixture
def client(bare_redis):
    with Client("shop", url=bare_redis.url) as client:
        yield client


@pytest.fixture
def published(client, bare_redis):
    return lambda: client.flush() and bare_redis.events()


def test_an_episode_arrives_in_order_on_its_own_stream(client, published, bare_redis):
    with client.episode("Add a coupon field", id="run-7") as run:
        run.step("bash", "pytest", output="not found", exit_code=127)
        run.message("user", "no, use bin/test")
        run.failure("ERROR", "pytest is missing", lesson="Use bin/test")
        run.outcome(success=True)
    events = published()
    assert [event["kind"] for event in events] == ["task", "step", "message", "failure", "outcome"]
    assert {(event["project"], event["episode"]) for event in events} == {("shop", "run-7")}
    assert len({event["id"] for event in events}) == 5
    assert bare_redis.redis.xlen(f"thrice:events:{zlib.crc32(b'run-7') % 16}") == 5


@pytest.mark.parametrize(("error", "success"), [(KeyError, False), (KeyboardInterrupt, None)])
def test_a_crash_fails_the_episode_and_an_interrupt_does_not(client, published, error, success):
    with pytest.raises(error), client.episode("Deploy"):
        raise error
    assert published()[-1]["success"] is success


def test_an_episode_that_merely_stops_is_no_success(client, published):
    with client.episode("Deploy"):
        pass
    assert published()[-1]["success"] is None


def test_an_event_is_sent_as_it_was_when_published(client, published):
    arguments = {"paths": ["a"]}
    client.publish({"kind": "step", "tool": "read", "input": arguments})
    arguments["paths"].append("b")
    assert published()[0]["input"] == {"paths": ["a"]}


def test_odd_values_become_text(client, published):
    step = {"kind": "step", "tool": "t", "episode": "e"}
    for output in (b"caf\xe9", "half \ud83d", ValueError("bad"), 2**80):
        client.publish(step | {"output": output})
    outputs = [event["output"] for event in published()]
    assert outputs == ["caf\ufffd", "half \ufffd", "ValueError: bad", str(2**80)]


def test_bad_events_are_counted_and_named_but_never_raised(client, published, caplog):
    loop = {}
    loop["self"] = loop
    for event in (None, "text", {"kind": "nap"}, {"kind": "step", "tool": "t", "input": loop}):
        client.publish(event)
    client.publish({"kind": "task", "goal": "Go on"})
    assert [event["goal"] for event in published()] == ["Go on"]
    assert client.lost == 4
    assert "kind must be one of" in caplog.text


def test_threads_lose_nothing_and_keep_their_own_order(client, published):
    def work(name):
        for number in range(300):
            client.publish({"kind": "step", "tool": "t", "episode": name, "input": number})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, "abcdef"))
    events = published()
    for name in "abcdef":
        assert [e["input"] for e in events if e["episode"] == name] == list(range(300))


def test_a_tool_reports_its_calls_and_behaves_as_before(client, published):
    @client.tool
    def log_in(user, password):
        if user != "ana":
            raise PermissionError(f"no user {user}")
        return "welcome"

    with client.episode("Log in") as run:
        assert log_in("ana", "hunter2hunter2") == "welcome"
        with pytest.raises(PermissionError):
            log_in("bo", password="hunter2hunter2")
    _, worked, failed, _ = published()
    assert (worked["tool"], worked["output"], worked["episode"]) == ("log_in", "welcome", run.id)
    assert failed["error"] == "PermissionError: no user bo"
    assert "hunter2" not in str([worked, failed])


def test_a_tool_that_returns_a_finished_process_reports_its_exit_code(client, published):
    @client.tool(name="bash")
    def shell(command):
        return subprocess.run(command, shell=True, capture_output=True)

    shell("echo gone >&2; exit 3")
    (step,) = published()
    assert (step["tool"], step["exit_code"], step["output"]) == ("bash", 3, "gone\n")


def test_concurrent_tasks_each_keep_their_episode(bare_redis):
    async def main():
        async with AsyncClient("shop", url=bare_redis.url) as client:

            @client.tool
            async def look(name):
                await asyncio.sleep(0)

            async def attempt(name):
                async with client.episode("Look", id=name):
                    await look(name)

            await asyncio.gather(*map(attempt, "abc"))

    asyncio.run(main())
    steps = [event for event in bare_redis.events() if event["kind"] == "step"]
    assert sorted((s["episode"], s["input"]["name"]) for s in steps) == [(n, n) for n in "abc"]


@pytest.mark.parametrize("settings", [{"project": "../shop"}, {"url": "ftp://127.0.0.1"}])
def test_a_malformed_setting_is_refused_at_once(settings):
    with pytest.raises(ValueError, match="must"):
        Client(**{"project": "shop"} | settings)
