"""Examples for those who state no outcome, and `thrice episodes`."""

import pytest

from tests.harness import missing_command
from tests.pipeline.examples.test_inference import ASK, COMMIT, EDIT, GOAL, GREEN
from tests.workers.cli.test_mcp_server import converse


@pytest.fixture
def worked(project):
    for event in (ASK, missing_command(command="tox"), EDIT, GREEN, COMMIT):
        project.publish(event | {"episode": "chat-coupon"})
    return project


def served(project):
    project.wait()
    return [(each["goal"], each["inferred"]) for each in project.call("examples", goal=GOAL)]


def test_a_success_is_served_before_its_conversation_ends_and_marked(worked):
    assert served(worked) == [(GOAL, True)]
    assert "inferred" in worked.run("examples", "--goal", GOAL).stdout


def test_a_stated_outcome_overrules_it(worked):
    worked.run("outcome", "chat-coupon", "--failure")
    assert served(worked) == []


def test_a_setting_turns_it_off_and_on(worked):
    for value, count in (("false", 0), ("true", 1)):
        (worked.folder / "thrice.toml").write_text(f"infer_successes = {value}\n")
        worked.run("publish")
        assert len(served(worked)) == count


def test_mcp_gives_nothing_rather_than_an_unrelated_example(worked):
    async def talk(client):
        goals = ("Add a gift field to the cart page", "Rotate the TLS certificates of the proxy")
        answers = [await client.call_tool("examples", {"goal": goal}) for goal in goals]
        return [len(each.structured_content["examples"]) for each in answers]

    assert converse(worked.stack, worked.name, talk) == [1, 0]


def test_episodes_are_listed_searched_and_shown(worked):
    worked.publish({"kind": "task", "goal": "Speed up the export", "episode": "chat-export"})

    def listed(*words):
        return [(each["episode"], each["outcome"]) for each in worked.json("episodes", *words)]

    coupon = ("chat-coupon", "inferred")
    assert listed() == [("chat-export", "unknown"), coupon]
    assert listed("search", "COUPON", "tox") == listed("--outcome", "inferred") == [coupon]
    assert listed("search", "100%") == []
    shown = worked.run("episodes", "show", "chat-c").stdout
    assert shown.index(GOAL) < shown.index("! ERROR") < shown.index("git commit")
    assert "several" in worked.run("episodes", "show", "chat-", check=False).stderr
