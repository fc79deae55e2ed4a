import json
import os
import signal
import time

from tests.harness import Stack, eventually, missing_command
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis import keys


def run(name, mistake=False, ends=True, **fields):
    step = {"kind": "step", "tool": "bash", "input": "bin/test", "output": "ok", "exit_code": 0}
    events = [missing_command()] * mistake + [step] + [{"kind": "outcome", "success": None}] * ends
    return [event | {"episode": name} | fields for event in events]


def runs(prefix, count, every=0, **fields):
    """One in `every` makes the mistake."""
    return [
        event
        for n in range(1, count + 1)
        for event in run(f"{prefix}-{n}", bool(every) and n % every == 0, **fields)
    ]


def effect(project):
    [rule] = project.rules()
    return rule["effect"]


def test_a_rule_that_agents_obey_is_working(project):
    project.publish(*runs("early", 15, every=5))
    assert effect(project)["verdict"] == "too early"
    project.publish(*runs("late", 200))
    found = effect(project)
    assert found["verdict"] == "working"
    assert [(found[side]["hits"], found[side]["episodes"]) for side in ("before", "after")] == [
        (3, 15),
        (0, 200),
    ]


def test_episodes_that_ran_while_a_rule_was_retired_do_not_count(project):
    project.publish(*runs("early", 15, every=5))
    project.publish(*runs("late", 200))
    before, id = effect(project), project.rules()[0]["id"]
    assert before["prevented"] > 0
    project.call("rules.retire", rule=id)
    project.publish(*runs("without", 200, every=50), missing_command())
    project.call("rules.restore", rule=id)
    project.wait()
    assert effect(project) == before
    project.publish(*runs("again", 10))
    assert effect(project)["after"]["episodes"] == 210


def test_a_rule_that_agents_ignore_has_no_effect(project):
    project.publish(*runs("early", 15, every=5))
    project.publish(*runs("late", 200, every=5))
    assert effect(project)["verdict"] == "no effect"


def test_an_episode_is_clean_only_while_it_is_over(project):
    project.publish(*runs("early", 3, every=1))
    project.publish(*runs("late", 50, ends=False))
    assert (effect(project)["verdict"], effect(project)["running"]) == ("too early", 50)
    project.publish(*runs("late", 50))
    assert effect(project)["verdict"] == "working"
    project.publish(*runs("late", 50, ends=False))
    assert effect(project)["running"] == 50


def test_an_episode_is_not_clean_while_its_failures_wait_to_be_counted(project):
    project.publish(*runs("early", 3, every=1))
    lease = keys.lease(f"project:{project.name}")
    eventually(lambda: project.stack.redis.set(lease, "a slow worker", nx=True, ex=30))
    try:
        project.stack.send(runs("late", 50, every=1), project.name)
        eventually(lambda: project.call("totals")["episodes"] == 53)
        assert project.call("effects").popitem()[1]["after"]["episodes"] == 0
    finally:
        project.stack.redis.delete(lease)
    project.wait()
    assert effect(project)["verdict"] == "no effect"


def test_episodes_that_ran_before_the_rule_count_as_before_whenever_they_arrive(project):
    project.publish(*runs("early", 3, every=1))
    project.publish(*runs("old", 100, time="2024-03-01T10:00:00Z"))
    assert (effect(project)["before"]["episodes"], effect(project)["after"]["episodes"]) == (103, 0)


def test_a_clock_that_is_ahead_moves_no_episode_past_the_rule(project):
    project.publish(*runs("early", 3, every=1, time=time.time() + 86400))
    assert (effect(project)["before"]["hits"], effect(project)["after"]["hits"]) == (3, 0)


def test_imported_runs_without_times_never_saw_the_rule(project, tmp_path):
    for name, events in (("first", runs("a", 3, every=1)), ("second", runs("b", 100))):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, events)))
        project.run("learn", tmp_path / f"{name}.jsonl")
    assert (effect(project)["verdict"], effect(project)["after"]["episodes"]) == ("too early", 0)


def test_conversations_that_were_only_opened_and_closed_do_not_count(project):
    project.publish(*runs("early", 3, every=1))
    project.publish(*({"kind": "outcome", "success": None, "episode": n} for n in "abcdef"))
    assert effect(project)["after"]["episodes"] == 0


def test_lookups_are_counted_and_previews_are_not(project):
    project.publish(*runs("early", 3, every=1))
    for preview in (False, False, True):
        assert project.call("guard", error="bash: pytest: command not found", preview=preview)
    assert effect(project)["served"] == 2


def test_an_episode_with_no_outcome_is_over_after_an_hour_of_silence(project, monkeypatch):
    began = time.time()
    project.publish(*run("silent", ends=False))
    history = Archive(project.stack.data / "archive.db").history
    for minutes, running in ((59, 1), (70, 0)):
        now = began + 60 * minutes
        monkeypatch.setattr(time, "time", lambda now=now: now)
        assert history.timeline(project.name, now).divide([], promoted=0).running == running


def test_rules_are_listed_without_an_effect_while_the_keeper_is_away(tmp_path):
    with Stack(tmp_path) as stack:
        project = stack.project("shop")
        project.publish(*runs("early", 3, every=1))
        [keeper] = stack.pids("keeper")
        os.kill(keeper, signal.SIGSTOP)
        try:
            assert effect(project) is None
        finally:
            os.kill(keeper, signal.SIGCONT)
