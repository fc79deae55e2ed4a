"""The main job, from each way in: the same error three times is a rule that its sender can find."""

import json
import os
import pty
import subprocess
from urllib.request import Request, urlopen

import pytest

from tests.harness import THRICE, Stack, missing_command
from thrice.producers import Client


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def post(stack, path, body):
    with urlopen(Request(stack.url + path, body.encode())) as reply:
        return json.load(reply)


@pytest.fixture(scope="module")
def here(tmp_path_factory):
    """A stack that was brought up in a project's folder."""
    stack = Stack(tmp_path_factory.mktemp("third"))
    folder = stack.root / "shop"
    folder.mkdir()
    status = stack.json("up", "--detach", cwd=folder)
    stack.url, stack.redis_url = status["url"], status["redis_url"]
    yield stack, folder
    stack.run("down")


@pytest.mark.parametrize("way", ["command", "http", "xadd"])
@pytest.mark.parametrize("episodes", [True, False])
@pytest.mark.parametrize("named", [True, False])
def test_three_times_makes_a_rule(here, way, episodes, named):
    stack, folder = here
    tool = {"command": "yarn", "http": "cargo", "xadd": "gradle"}[way]
    tool = {(1, 1): tool, (1, 0): f"{tool}x", (0, 1): f"{tool}-cli", (0, 0): f"{tool}ctl"}[
        episodes, named
    ]
    project = {"project": f"other-{tool}"} if named else {}
    events = [missing_command(episodes and f"{tool}-{n}", tool, **project) for n in range(3)]
    if way == "command":
        assert stack.json("publish", cwd=folder, input=lines(events))["accepted"] == 3
    elif way == "http":
        assert post(stack, "/v1/events", lines(events)) == {
            "accepted": 3,
            "refused": 0,
            "errors": [],
        }
    else:
        for event in events:
            stack.redis.xadd("thrice:events:5", {"event": json.dumps(event)})
    stack.wait()

    name = project.get("project", "shop")
    [rule] = [rule for rule in stack.call("rules", project=name) if f"`{tool}`" in rule["text"]]
    assert (rule["count"], rule["status"], rule["in_file"]) == (3, "active", True)
    where = stack.data / "projects" / name if named else folder
    assert (where / "AGENTS.md").read_text().count(rule["text"]) == 1
    found = post(stack, "/v1/guard", json.dumps({"action": f"{tool} tests", **project}))
    assert found[0]["rule"] == rule["id"]


def test_the_client_publishes_and_asks(project):
    with Client(project.name, url=project.stack.redis_url, timeout=20) as client:
        for _ in range(3):
            with client.episode("Add a coupon field") as run:
                run.step("bash", "pytest", output="bash: pytest: command not found", exit_code=127)
        client.flush()
        project.wait()
        assert "pytest" in client.guard(action="pytest tests/cart")[0]["text"]


def test_two_times_or_one_episode_make_no_rule(project):
    project.publish(missing_command("one"), missing_command("one"), missing_command("two"))
    [pattern] = project.patterns()
    assert (pattern["count"], pattern["occurrences"]) == (2, 3)
    assert pattern["reason"] == "below_threshold"
    assert project.rules() == []
    assert project.read() == ""


def test_a_terminal_is_told_each_fate(project):
    def told(*events):
        reader, terminal = pty.openpty()
        subprocess.run(
            [THRICE, "publish", "--project", project.name],
            input=lines(events).encode(),
            stdout=terminal,
            cwd=project.folder,
            env=project.stack.env,
            check=True,
        )
        os.close(terminal)
        with open(reader, "rb", buffering=0) as screen:
            return screen.read(4096).decode()

    assert "2 of 3" in told(missing_command("one"), missing_command("two"))
    assert "same episode" in told(missing_command("two"))
    assert f"rule written to {project.folder}/AGENTS.md" in told(missing_command("three"))
    assert "No failure" in told({"kind": "step", "tool": "bash", "input": "ls", "exit_code": 0})


def test_the_demo_spares_the_fourth_agent(tmp_path):
    result = Stack(tmp_path).json("demo")
    assert result["failures"] == [1, 1, 1, 0]
    assert "bin/test" in result["rules"][0]["text"]
