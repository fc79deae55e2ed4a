"""What is kept, for how long, and what a clock that is wrong changes."""

import os
import time

import pytest

from tests.harness import Stack, missing_command
from tests.pipeline.learner import sh
from tests.workers.maintenance.work import run, runs
from thrice.pipeline.stores.redis.keys import ProjectKeys
from thrice.producers.transport.redis import RedisLink

LAST_YEAR = time.time() - 365 * 86400


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("retention")) as running:
        yield running


def episodes(project):
    return sorted(each["episode"] for each in project.call("episodes", limit=5000))


def test_nothing_is_deleted_unasked(project):
    project.publish(*(event | {"time": LAST_YEAR} for event in run("old")))
    assert project.json("prune")["episodes"] == 0
    assert episodes(project) == ["old"]


@pytest.mark.parametrize("flags", ["--days nan", "--days=-1", "--days 0 --project other"])
def test_a_prune_that_may_not_be_what_was_meant_deletes_nothing(project, flags):
    project.publish(*run("kept"))
    assert project.run("prune", *flags.split(), check=False).returncode == 2
    assert episodes(project) == ["kept"]


def test_by_age_all_goes_but_rules_and_their_evidence(project):
    old = [*runs("a", "b", "c"), *run("once", command="tox"), missing_command(None, "nose")]
    project.publish(*(event | {"time": LAST_YEAR} for event in old))
    [day] = project.folder.glob("memory/failures/*.md")
    day.write_text(day.read_text() + "\nA note of my own.\n")
    [rule] = project.rules()
    evidence = project.call("rules.show", rule=rule["id"])["for"]

    project.run("prune", "--days", 0)
    assert episodes(project) == ["a", "b", "c"]
    assert project.call("examples", goal="Fix the cart total") == []
    assert [pattern["count"] for pattern in project.patterns()] == [3]
    assert len(project.records()) == 3
    assert project.call("rules.show", rule=rule["id"])["for"] == evidence
    assert "thrice:record" not in day.read_text()
    assert "A note of my own." in day.read_text()

    assert project.json("relearn")["withdrawn"] == []
    project.publish(*run("d"))
    assert [(each["text"], each["count"]) for each in project.rules()] == [(rule["text"], 4)]


def test_evidence_that_newer_evidence_has_replaced_goes_too(project):
    for batch in range(3):
        project.publish(*(missing_command(f"{batch}-{n}") for n in range(40)))
        project.run("prune", "--days", 0)
    assert len(episodes(project)) == 50
    assert [rule["count"] for rule in project.rules()] == [120]


def test_by_size_the_oldest_go_first(project):
    for batch in range(3):
        noise = (sh("cat log", os.urandom(4000).hex(), episode=f"{batch}-{n}") for n in range(300))
        project.publish(*noise)
    done = project.json("prune", "--megabytes", 3)
    assert done["archive_bytes"] <= 3 * 2**20
    left = episodes(project)
    assert sum(name.startswith("2-") for name in left) == 300
    assert not any(name.startswith("0-") for name in left)


def test_an_idle_project_leaves_redis_and_forgets_nothing(project):
    redis, at = project.stack.redis, ProjectKeys(project.name)
    once = [missing_command("x", f"tool{chr(97 + n)}", id=f"once-{n}") for n in range(20)]
    project.publish(*runs("a", "b", "c"), *runs("d", "e", command="tox", fix="nox"), *once)
    assert project.name in project.json("prune", "--idle-hours", 0)["cold"]
    assert redis.hlen(at.patterns) == 1
    assert len(redis.keys(at.prefix + "*")) < 15
    assert project.call("guard", action="pytest tests")

    project.publish(*runs("a", "d"), *once, *run("f", command="tox", fix="nox"))
    assert [rule["count"] for rule in project.rules()] == [3, 3]
    assert sum(pattern["occurrences"] for pattern in project.patterns()) == 26


def test_forgetting_an_episode_and_restarting_leave_other_projects_alone(tmp_path):
    def done(stack):
        keys = [f"thrice:done:{stage}" for stage in ("group", "index", "journal", "summarise")]
        return [stack.redis.hget(key, "other") for key in keys]

    with Stack(tmp_path) as stack:
        shop, other = stack.project("shop"), stack.project("other")
        for project in (shop, other):
            project.publish(*runs("a", "b", "c"))
        before = done(stack)
        shop.run("forget", "--episode", "a")
        assert len(shop.call("examples", goal="Fix the cart total")) == 2
    with Stack(tmp_path) as stack:
        assert len(stack.call("examples", project="other", goal="Fix the cart total")) == 3
        stack.wait()
        assert done(stack) == before


def test_a_long_episode_gives_each_success_once_however_it_arrives(project):
    def task(n):
        steps = [sh(f"echo {n} {m}", "ok") for m in range(98)]
        ends = {"kind": "task", "goal": f"Task {n}"}, {"kind": "outcome", "success": n % 3 > 0}
        return [event | {"episode": "long"} for event in (ends[0], *steps, ends[1])]

    events = [event for n in range(30) for event in task(n)]
    for start in range(0, len(events), 370):
        project.publish(*events[start : start + 370])
    found = project.call("all_examples", steps=False)["items"]
    assert [(each["goal"], each["length"]) for each in found] == [
        (f"Task {n}", 98) for n in range(30) if n % 3
    ]


def test_a_slow_clock_gets_its_guardrails(project, monkeypatch):
    project.publish(*runs("a", "b", "c"))
    monkeypatch.setattr(time, "time", lambda now=time.time: now() - 3600)
    asked = {"project": project.name, "action": "pytest tests"}
    assert RedisLink(project.stack.redis_url, 5).call("guard", asked)


def test_an_event_from_the_future_makes_no_rule_of_a_time_out(project):
    slow = sh("curl localhost:8000", "curl: (28) Connection timed out after 5001 milliseconds", 28)
    times = (time.time(), time.time(), time.time() + 86400)
    project.publish(*(slow | {"episode": f"run-{n}", "time": at} for n, at in enumerate(times)))
    assert [pattern["reason"] for pattern in project.patterns()] == ["transient"]
