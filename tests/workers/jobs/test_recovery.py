"""Counts and files stay exact when processes die, and when patterns go cold."""

import json
import os
import signal
from collections import Counter

import pytest

from tests.harness import Stack, eventually, missing_command
from thrice.pipeline.stores.redis import event_streams
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.workers.jobs import STAGES

TOOLS = ("yarn", "cargo", "gradle", "poetry")


def test_workers_killed_mid_batch_lose_and_double_nothing(tmp_path):
    ordinary = {"kind": "step", "tool": "bash", "input": "cat a.py", "output": "x = 1\n" * 200}
    events = [
        missing_command(f"run-{n}", TOOLS[n // 10 % 4], id=str(n))
        if n % 10 == 0
        else ordinary | {"episode": f"run-{n // 10 * 10}", "id": str(n), "exit_code": 0}
        for n in range(12_000)
    ]
    with Stack(tmp_path, workers=2) as stack:
        project = stack.project("shop")
        workers = stack.pids("worker")
        for pid in workers:
            os.kill(pid, signal.SIGSTOP)
        stack.send(events + events[::7], "shop")
        waiting = event_streams.backlog(stack.redis)
        for pid in workers:
            os.kill(pid, signal.SIGCONT)
        eventually(lambda: event_streams.backlog(stack.redis) < waiting, pause=0.001)
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
        assert event_streams.backlog(stack.redis) > 0
        os.kill(*stack.pids("keeper"), signal.SIGKILL)
        project.wait()

        assert [(p["count"], p["occurrences"]) for p in project.patterns()] == [(300, 300)] * 4
        journal = "".join(path.read_text() for path in project.folder.glob("memory/failures/*.md"))
        assert Counter(journal.count(record["id"]) for record in project.records()) == {1: 1200}
        assert [project.read().count(rule["text"]) for rule in project.rules()] == [1] * 4
        assert json.loads(project.read(".learnings/summary.json"))["total_failures"] == 1200


@pytest.fixture(scope="module")
def forgetful(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("cold"), THRICE_HOT_PATTERNS="2") as stack:
        yield stack


def chill(project):
    project.publish(*(missing_command(None, tool) for tool in (*TOOLS, "tox", "just", "bazel")))
    assert project.stack.redis.hlen(ProjectKeys(project.name).patterns) <= 3


def test_a_cold_pattern_is_listed_and_counts_on(forgetful):
    project = forgetful.project("recurs")
    project.publish(missing_command("one"), missing_command("two"))
    [pattern] = project.patterns()
    chill(project)
    assert not forgetful.redis.hexists(ProjectKeys("recurs").patterns, pattern["id"])
    assert project.patterns()[0] == pattern

    project.publish(missing_command("two"))
    assert (project.patterns()[0]["count"], project.rules()) == (2, [])
    project.publish(missing_command("three"))
    assert (project.patterns()[0]["count"], project.patterns()[0]["occurrences"]) == (3, 4)
    assert "pytest" in project.read()


def test_a_lower_threshold_reaches_cold_patterns(forgetful):
    project = forgetful.project("lowered")
    project.publish(missing_command("one"), missing_command("two"))
    chill(project)
    forgetful.project("lowered", min_count=2).wait()
    assert ["pytest" in rule["text"] for rule in project.rules()] == [True]


def test_without_the_model_counting_goes_on_and_the_cause_is_named(tmp_path):
    (tmp_path / "no-model").mkdir()
    stack = Stack(tmp_path, THRICE_MODEL=str(tmp_path / "no-model"))
    with stack:
        project = stack.project("shop")
        stack.send([missing_command() for _ in range(3)], "shop")
        waited = project.run("wait", check=False)
        assert waited.returncode == 1
        assert "group stuck: the embedding model" in waited.stderr
        assert "pytest" in project.read()
        assert project.json("guard", "--error", "bash: pytest: command not found")[0]["count"] == 3
    del stack.env["THRICE_MODEL"]
    with stack:
        eventually(lambda: not stack.call("status")["problems"])
        assert project.call("guard", task="Run the tests with pytest")


def test_a_fix_that_comes_with_a_cold_patterns_return_is_kept(forgetful):
    def fixed(episode):
        step = {"kind": "step", "episode": episode, "tool": "bash", "exit_code": 0}
        return [
            missing_command(episode),
            step | {"input": "bin/test tests", "output": "12 passed"},
            {"kind": "outcome", "episode": episode, "success": True},
        ]

    texts = []
    for name in ("warm", "thawed"):
        project = forgetful.project(name)
        project.publish(missing_command("one"))
        if name == "thawed":
            chill(project)
        project.publish(*fixed("two"), *fixed("three"))
        texts += [rule["text"] for rule in project.rules()]
    assert "bin/test" in texts[0]
    assert texts == [texts[0]] * 2


def test_a_round_that_an_outage_made_long_earns_no_long_rest():
    assert max(stage.rest_after(60) for stage in STAGES.values()) < 2
