"""Beside a Qdrant server, services answer and workers embed without the keeper."""

import re
from contextlib import suppress

import httpx
import pytest

from tests.end_to_end.fleet.servers import Fleet, Roles, free_port
from tests.harness import eventually, paused
from tests.producers.readers.samples import gen_ai, request
from tests.qdrant_http import QdrantHttp
from tests.workers.maintenance.work import runs
from tests.workers.operations.test_patterns import WORDINGS

GOAL = "Fix the cart total"
LESSON = "Run `alembic upgrade head` before the tests."


def report(cause, lesson="", **more):
    return {"kind": "failure", "type": "ERROR", "cause": cause, "lesson": lesson, **more}


@pytest.fixture(scope="module")
def roles(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("lookups")) as fleet, QdrantHttp() as qdrant:
        roles = Roles(fleet, THRICE_QDRANT_URL=qdrant.url, THRICE_HOT_PATTERNS="1")
        roles.qdrant = qdrant
        roles.publish(*runs("a", "b", "c"), report("The staging VPN was down", "Start the VPN."))
        roles.publish(report("A font was missing"))
        roles.publish(report("The disk was slow"))
        yield roles


def texts(roles, **query):
    return [advice["text"] for advice in roles.call("guard", **query)]


def test_lookups_go_on_without_the_keeper_and_count_when_it_is_back(roles):
    with paused(roles.keeper.pid):
        eventually(lambda: "pytest" in str(texts(roles, task="Mend the total of the cart")))
        assert texts(roles, task="connect to the staging VPN") == ["Start the VPN."]  # a cold one
        found = roles.call("examples", goal=GOAL, episode="later", k=1, observation="3 passed")
        assert found[0]["steps"][-1]["action"] == "bin/test tests"
    roles.publish({"kind": "outcome", "episode": "later", "success": False})
    rated = [each for each in roles.call("all_examples")["items"] if each["retrievals"]]
    assert [each["episode"] for each in rated] == [found[0]["episode"]]


def test_exact_matches_come_while_qdrant_hangs_too(roles):
    [rule] = roles.call("rules")
    with paused(roles.keeper.pid, roles.qdrant.pid):
        assert texts(roles, action="pytest tests") == [rule["text"]]
        assert texts(roles, error="bash: pytest: command not found") == [rule["text"]]
        assert texts(roles, task="Rotate the certificates") == []


def test_a_rule_that_is_made_without_the_keeper_is_found_by_meaning(roles):
    lesson = "Switch the kubectl context before a deploy."
    with paused(roles.keeper.pid):
        roles.send(*[report("The kubeconfig pointed at staging", lesson) for _ in range(3)])
        eventually(lambda: lesson in texts(roles, task="deploy with kubectl"), pause=0.2)
        assert texts(roles, task="Translate the welcome page") == []
    roles.wait()


def test_a_worker_embeds_and_paraphrases_become_one_pattern(roles):
    with roles.redis.monitor() as monitor:
        roles.send(*(report(cause, LESSON) for cause in WORDINGS))
        asked = next(
            c["command"] for c in monitor.listen() if "RPUSH thrice:embedding" in c["command"]
        )
        answer = re.search(r"thrice:answer:\w+", asked)[0]
        replied = next(c["command"] for c in monitor.listen() if f"RPUSH {answer}" in c["command"])
    roles.wait()
    assert "result" in replied
    assert LESSON in [rule["text"] for rule in roles.call("rules")]


def test_a_point_keeps_its_null_rule_when_its_count_changes(roles):
    for _ in range(2):
        roles.publish(report("The cache was stale", "Clear the cache first."))
    url = f"{roles.qdrant.url}/collections/thrice_guardrails/points/scroll"
    points = httpx.post(url, json={"limit": 50}).json()["result"]["points"]
    [payload] = [p["payload"] for p in points if p["payload"]["text"] == "Clear the cache first."]
    assert (payload["rule"], payload["count"]) == (None, 2)


def test_a_trace_that_reaches_two_services_is_one_episode(roles):
    port = free_port()
    roles.start("serve", "--port", str(port), THRICE_QDRANT_URL="")
    *children, root = gen_ai()["resourceSpans"][0]["scopeSpans"][0]["spans"]
    root["attributes"].append({"key": "session.id", "value": {"stringValue": "chat-1"}})

    def post(url, spans):
        with suppress(httpx.TransportError):
            return httpx.post(f"{url}/v1/traces?project=traced", json=request(*spans)).is_success

    assert post(roles.url, children)
    eventually(lambda: post(f"http://127.0.0.1:{port}", [root]), pause=0.2)
    roles.call("wait", project="traced")
    assert len(roles.call("episodes", project="traced")) == 1


def test_a_qdrant_that_comes_back_empty_is_filled_again_unasked(roles):
    roles.qdrant.kill()
    roles.qdrant.start()

    def examples():
        reply = httpx.post(f"{roles.url}/v1/examples", json={"project": "shop", "goal": GOAL})
        return reply.is_success and len(reply.json()) == 3

    eventually(examples, 90, 0.5)
