"""Tokens: each is held to its project and its scopes, on every route and in every operation."""

import httpx
import pytest
from starlette.requests import Request
from starlette.routing import Route

from tests.harness import missing_command
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.redis.connection import connect
from thrice.workers.context import Context
from thrice.workers.operations import OPERATIONS
from thrice.workers.service.access import is_owner
from thrice.workers.service.app import create_app

PUBLIC = {"/", "/hook.pyz", "/healthz", "/readyz"}
PROXIED = {"X-Forwarded-For": "192.0.2.1"}


@pytest.fixture(scope="module")
def http(stack):
    with httpx.Client(base_url=stack.url, timeout=60) as client:
        yield client


def bearer(project, *scopes, **options):
    return {
        "Authorization": "Bearer "
        + project.call("tokens.create", scopes=scopes, **options)["token"]
    }


def test_a_token_is_shown_once_and_can_be_revoked(project, http):
    made = project.json("tokens", "create", "--name", "ci", "--scope", "publish")
    headers = {"Authorization": f"Bearer {made['token']}"}
    described = http.get("/v1/token", headers=headers).json()
    assert described == {"project": project.name, "scopes": ["publish"]}
    listed = project.run("tokens", "list").stdout
    assert made["id"] in listed
    assert made["token"] not in listed + str(project.stack.redis.hgetall("thrice:tokens"))

    project.run("tokens", "revoke", made["id"])
    assert http.get("/v1/token", headers=headers).status_code == 401
    assert "no token" in project.run("tokens", "revoke", made["id"], check=False).stderr


def test_events_that_name_no_project_go_to_the_tokens(project, http):
    headers = bearer(project, "publish")
    secret = headers["Authorization"].split()[1]
    event = {"kind": "failure", "type": "ERROR", "cause": f"printed {secret} by mistake"}
    assert http.post("/v1/events", json=event, headers=headers).json()["accepted"] == 1
    project.wait()
    assert [record["cause"] for record in project.records()] == ["printed [REDACTED] by mistake"]


def test_a_batch_with_another_projects_event_is_refused_whole(project, http):
    events = [missing_command("a"), missing_command("b", project="elsewhere")]
    reply = http.post("/v1/events", json=events, headers=bearer(project, "admin"))
    assert reply.status_code == 403
    project.wait()
    assert project.records() == []


@pytest.mark.parametrize("scope", ["publish", "read", "admin"])
def test_every_operation_asks_for_its_scope_and_project(project, http, scope):
    headers = bearer(project, scope)
    granted = {"publish", "read", "admin"} if scope == "admin" else {scope}
    for name, operation in OPERATIONS.items():
        path = f"/v1/operations/{name}"
        assert http.post(path, json={"project": "other"}, headers=headers).status_code == 403, name
        if operation.scope not in granted or operation.shared:
            assert http.post(path, headers=headers).status_code == 403, name
    published = http.post("/v1/events", content=b"", headers=headers)
    assert published.status_code == (200 if "publish" in granted else 403)
    assert http.get("/metrics", headers=headers).status_code == 403


def test_no_operation_tells_of_another_project(project, http):
    other = project.stack.project("the-neighbour")
    other.publish(*(missing_command(f"run-{n}", "neighbourtool") for n in range(3)))
    redis, headers = project.stack.redis, bearer(project, "read")
    redis.hset("thrice:problems", "group/the-neighbour", "a neighbour's trouble")
    try:
        for name in (name for name, operation in OPERATIONS.items() if operation.scope == "read"):
            args = {"everything": True, "confined": False, "goal": "run tests", "task": "run tests"}
            reply = http.post(f"/v1/operations/{name}", json=args, headers=headers)
            assert reply.status_code in (200, 400), (name, reply.text)
            assert "neighbour" not in reply.text, name
            assert "redis.sock" not in reply.text, name
    finally:
        redis.hdel("thrice:problems", "group/the-neighbour")


def test_no_token_reaches_the_stacks_disk_or_makes_tokens(project, http):
    headers = bearer(project, "admin", all_projects=True)
    for name in ("attach", "backup", "restore", "tokens.create", "tokens.revoke"):
        assert http.post(f"/v1/operations/{name}", headers=headers).status_code == 403
        assert http.post(f"/v1/operations/{name}").status_code == 403
    assert http.get("/metrics", headers=headers).status_code == 200


def test_through_a_proxy_every_route_with_data_needs_a_token(stack, http):
    app = create_app(Context(connect(stack.redis_url)), "127.0.0.1")
    guarded = [r for r in app.routes if isinstance(r, Route) and r.path not in PUBLIC]
    assert len(guarded) >= 8
    for route in guarded:
        for method in route.methods - {"HEAD"}:
            path = route.path.format_map(dict.fromkeys(route.param_convertors, "rules"))
            reply = http.request(method, path, headers=PROXIED, json={})
            assert reply.status_code == 401, route.path


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Basic YTpi"}, 401),
        ({"Authorization": b"Bearer \xff"}, 401),
    ],
)
def test_loopback_is_open_to_this_machine_and_not_to_other_sites(http, headers, status):
    assert http.get("/v1/rules?project=shop", headers=headers).status_code == status


@pytest.mark.parametrize("name", ["../x", "a/b", "a:b", "*", ".", "a\n", "x" * 101, 7, ["a"]])
def test_a_name_that_could_leave_its_folder_or_keys_is_refused(http, name):
    assert http.post("/v1/operations/folders", json={"project": name}).status_code == 400
    assert http.post("/v1/events", json=missing_command(project=name)).json()["accepted"] == 0
    if isinstance(name, str):
        reply = http.post("/v1/events", params={"project": name}, json=missing_command())
        assert reply.status_code == 400


def test_only_the_private_socket_makes_a_caller_the_owner():
    """uvicorn names no client for a TCP connection that was dropped before it was accepted."""

    def through(server):
        return is_owner(Request({"type": "http", "client": None, "server": server}))

    assert through(("/data/run/http.sock", None))
    assert not through(("127.0.0.1", 7333))


def test_a_lone_surrogate_in_a_question_is_mended_or_named(project):
    assert project.call("guard", task="a\ud800") == []
    with pytest.raises(InvalidRequest, match="not valid Unicode"):
        project.call("guard", task="a", episode="b\ud800")
    for operation, args in (("rules.retire", {"rule": "\ud800"}), ("wait", {"timeout": "\ud800"})):
        with pytest.raises(InvalidRequest):
            project.call(operation, **args)
