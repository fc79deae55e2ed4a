"""The roles and settings of deploy/compose.yaml, as separate processes with no disk in common."""

import re
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import yaml

from tests.end_to_end.fleet.servers import Fleet, free_port
from tests.harness import eventually, missing_command
from tests.producers.servers import ScriptedService
from tests.qdrant_http import QdrantHttp
from thrice.pipeline.model.errors import Unavailable
from thrice.pipeline.stores.vectors import Collection
from thrice.pipeline.stores.vectors.server import ServerVectors
from thrice.producers.events import clean
from thrice.producers.transport import Unreachable
from thrice.producers.transport.redis import RedisLink

ROOT = Path(__file__).parents[3]
PASSWORD, API_KEY = "redispassword1", "qdrantkey1"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # a key over plain HTTP


def compose_services(addresses):
    text = (ROOT / "deploy/compose.yaml").read_text()
    for name, value in {"REDIS_PASSWORD": PASSWORD, "QDRANT_API_KEY": API_KEY}.items():
        text = re.sub(rf"\$\{{{name}[^}}]*\}}", value, text)
    text = re.sub(r"\$\{\w+:-([^}]*)\}", r"\1", text)
    for inside, outside in addresses.items():
        assert inside in text
        text = text.replace(inside, outside)
    return yaml.safe_load(text)["services"]


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet")) as fleet, QdrantHttp(API_KEY) as qdrant:
        port, http = free_port(), free_port()
        addresses = {"@redis:6379": f"@127.0.0.1:{port}", "http://qdrant:6333": qdrant.url}
        services = compose_services(addresses | {'"7333"': f'"{http}"'})
        url = services["worker"]["environment"]["THRICE_REDIS_URL"]
        fleet.redis(url, *services["redis"]["command"][1:], "--port", port)
        roles = [
            fleet.role(
                *service["command"],
                **service["environment"],
                THRICE_PULSE_FILE=str(fleet.root / f"pulse-{name}"),
            )
            for name, service in services.items()
            if service["image"].startswith("thrice:")
            for _ in range(service.get("scale", 1))
        ]
        eventually(lambda: all("started" in str(role.log()) for role in roles), 60, 0.2)
        operator = fleet.machine("operator", THRICE_REDIS_URL=url)
        token = operator.run("tokens", "create", "--project", "shop").stdout.strip()
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{http}", headers=headers) as agent:
            events = [missing_command(f"run-{n}") for n in range(3)]
            assert agent.post("/v1/events", json=events).json()["accepted"] == 3
            operator.run("wait", "--project", "shop", "--timeout", 90)
            yield SimpleNamespace(**locals())


def test_the_third_failure_becomes_a_rule_that_is_served(up):
    [rule] = up.agent.get("/v1/rules").json()
    assert (rule["project"], rule["count"]) == ("shop", 3)
    [advice] = up.agent.post("/v1/guard", json={"action": "pytest tests"}).json()
    assert advice["rule"] == rule["id"]


def test_only_the_keeper_uses_its_disk(up):
    assert [role.args[1] for role in up.roles if role.machine.data.exists()] == ["keeper"]


def test_an_address_that_is_not_loopback_needs_a_token(up):
    reply = httpx.get(f"http://127.0.0.1:{up.http}/v1/rules")
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert httpx.get(f"http://127.0.0.1:{up.http}/readyz").status_code == 200


def test_status_lists_the_roles_and_hides_the_password(up):
    status = up.operator.json("status")
    assert status["redis_url"] == f"redis://:***@127.0.0.1:{up.port}"
    roles = sorted(process["role"] for process in status["processes"])
    assert roles == ["dispatcher", "keeper", "redis", "service", "worker", "worker"]
    assert status["warnings"] == []
    assert len(list(up.fleet.root.glob("pulse-*"))) == 4


def test_logs_are_json_and_name_the_project_and_episode(up):
    lines = [line for role in up.roles for line in role.log()]
    [promoted] = [line for line in lines if line["event"] == "promoted"]
    assert promoted["project"] == "shop"
    assert promoted["episode"] in ("run-0", "run-1", "run-2")
    assert PASSWORD not in str(lines)
    assert API_KEY not in str(lines)


def test_projects_are_tenants_of_one_collection(up):
    reply = httpx.get(
        f"{up.qdrant.url}/collections/thrice_guardrails", headers={"api-key": API_KEY}
    )
    assert reply.json()["result"]["payload_schema"]["project"]["params"]["is_tenant"]


def test_the_documented_query_finds_the_guardrail(up):
    page = (ROOT / "docs/operations.md").read_text()
    [example] = [code for code in re.findall(r"(?s)```python\n(.*?)```", page) if "Qdrant" in code]
    env = up.operator.env | {"THRICE_QDRANT_URL": up.qdrant.url, "THRICE_QDRANT_API_KEY": API_KEY}
    env["FASTEMBED_CACHE_PATH"] = f"{env['XDG_CACHE_HOME']}/fastembed"
    done = subprocess.run([sys.executable, "-c", example], env=env, capture_output=True, text=True)
    [rule] = up.agent.get("/v1/rules").json()
    assert rule["text"] in done.stdout, done.stderr


def test_a_wrong_key_or_a_throttled_server_is_a_reason_to_wait(up):
    collection = Collection("thrice_guardrails", {})
    with pytest.raises(Unavailable, match="401"):
        ServerVectors.at(up.qdrant.url, "wrong").stamp(collection)
    with ScriptedService() as busy:
        busy.script.append((429, {"Retry-After": 1}, b'{"status": {"error": "Rate limit"}}'))
        with pytest.raises(Unavailable, match="Rate limit"):
            ServerVectors.at(busy.url, API_KEY).get(collection, "shop", ["any"])


def test_sigterm_in_the_midst_of_work_is_a_clean_stop_that_loses_nothing(up):
    events = [missing_command(f"busy-{n}", "tox") for n in range(3000)]
    assert up.agent.post("/v1/events", json=events).json()["accepted"] == 3000
    for role in up.roles:
        role.terminate()
    assert [role.wait(30) for role in up.roles] == [0] * len(up.roles)
    assert all(role.log()[-1]["event"] == "stopped" for role in up.roles)

    settings = {"THRICE_REDIS_URL": up.url, "THRICE_MAX_QUEUED_MB": "1"}
    for args in (["dispatcher"], ["worker", "--queues", "drain"], ["worker", "--queues", "count"]):
        up.fleet.role(*args, **settings)
    eventually(lambda: 3000 in [r["count"] for r in up.operator.json("rules", "--project", "shop")])

    # No keeper is left, so what is counted piles up until the dispatcher stops the publishers.
    link = RedisLink(up.url, 5)
    with pytest.raises(Unreachable, match="keeper"):
        for n in range(600):
            link.send([clean(missing_command(f"late-{n}-{m}")) for m in range(100)])
            time.sleep(0.05)
