"""The one-file hook, run by a Python that can import nothing but the standard library."""

import json
import os
import shlex
import subprocess
import sys
from urllib.request import urlopen

import pytest

from tests.end_to_end.hooks.hooked import context, teach
from tests.harness import eventually
from tests.producers.hooks.payloads import claude, failure, prompt
from tests.producers.servers import ScriptedService, silent_port


@pytest.fixture
def container(stack, tmp_path):
    file = tmp_path / "thrice-hook.pyz"
    with urlopen(f"{stack.url}/hook.pyz") as download:
        file.write_bytes(download.read())

    def run(*words, payload=None, **variables):
        return subprocess.run(
            [sys.executable, "-I", "-S", file, *words],
            env={"HOME": os.environ["HOME"], "THRICE_EPISODE": "job-12"} | variables,
            input=json.dumps(payload),
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run


def test_it_publishes_and_gets_the_fix(container, project):
    rule = teach(project)
    job = {"THRICE_URL": project.stack.url, "THRICE_PROJECT": project.name}
    reply = eventually(lambda: container("claude-code", payload=failure(call="t"), **job).stdout)
    assert rule["text"] in context(json.loads(reply))
    assert container("flush", **job).returncode == 0
    project.wait()
    assert project.records()[-1]["episode"] == "job-12"


def test_flush_sends_in_order_what_the_service_would_not_take_and_the_outcome_follows(container):
    with ScriptedService() as service:
        job = {"THRICE_URL": service.url, "THRICE_PROJECT": "shop"}
        service.script = [(503, {}, b"")] * 100
        for payload in (prompt("Add a coupon field"), failure(), claude("SessionEnd")):
            done = container("claude-code", payload=payload, **job)
            assert (done.returncode, done.stdout) == (0, "")
        unsent = container("flush", "--timeout", "0", **job)
        assert unsent.returncode == 1
        assert "answered 503" in unsent.stderr
        service.script.clear()
        assert container("outcome", "success", **job).returncode == 0
    kinds = [(event["kind"], event.get("success")) for event in service.events]
    assert kinds == [(kind, None) for kind in ("task", "message", "step", "outcome")] + [
        ("outcome", True)
    ]
    assert {event["episode"] for event in service.events} == {"job-12"}


def test_a_service_that_never_answers_costs_no_event(container, tmp_path):
    data = tmp_path / "data"
    with silent_port() as address:
        job = {"THRICE_URL": f"http://{address}", "THRICE_HOME": str(data)}
        done = container("claude-code", payload=failure(command="TOKEN=hunter2hunter2 go"), **job)
    assert (done.returncode, done.stdout) == (0, "")
    (kept,) = data.rglob("*.jsonl")
    assert json.loads(kept.read_text())["input"] == {"command": "TOKEN=[REDACTED] go"}


def test_it_prints_the_settings_that_call_it(container, tmp_path):
    hooks = json.loads(container("settings", "claude-code").stdout)["hooks"]
    command = hooks["PostToolUseFailure"][0]["hooks"][0]["command"]
    assert shlex.split(command)[1:3] == [str(tmp_path / "thrice-hook.pyz"), "claude-code"]


def test_without_an_address_it_says_so_and_blocks_no_agent(container):
    done = container("codex", payload=failure())
    assert (done.returncode, done.stdout) == (0, "")
    assert "THRICE_URL" in done.stderr
    assert container("flush").returncode == 1


def test_once_the_file_is_deleted_its_settings_block_no_call(container, tmp_path):
    hooks = json.loads(container("settings", "claude-code").stdout)["hooks"]
    (tmp_path / "thrice-hook.pyz").unlink()
    command = hooks["PreToolUse"][0]["hooks"][0]["command"]
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 0
