"""A page is current, or says that it is not."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.harness import Stack, missing_command
from tests.workers.service.dashboard.scenes import active, button, many_causes, visit


def test_a_rule_and_an_episode_follow_what_is_published(page, project):
    [rule] = active(project)
    main = visit(page, project, "rule", id=rule["id"])
    project.publish(missing_command("fourth", output="x" * 900 + "END\npytest: command not found"))
    expect(main).to_contain_text("seen in 4 runs")
    main.get_by_role("link", name="fourth").click()
    main.get_by_text(re.compile("All .* characters")).click()
    project.publish({"kind": "message", "role": "user", "text": "Go on.", "episode": "fourth"})
    expect(main).to_contain_text("Go on.")
    expect(main).to_contain_text("xEND")


def test_a_selection_or_a_pause_holds_updates_back_and_the_page_says_so(page, project):
    first, *others = many_causes(4)
    project.publish(first)
    main = visit(page, project, "patterns")
    main.get_by_role("heading").dblclick(position={"x": 10, "y": 10})
    project.publish(*others[:2])
    expect(button(page, "2 new")).to_be_visible()
    assert page.evaluate("getSelection().toString()").strip() == "Patterns"
    page.keyboard.press("u")
    expect(main.get_by_role("listitem")).to_have_count(3)

    button(page, "Live").click()
    project.publish(others[2])
    with page.expect_response(lambda answer: "browse" in answer.url):
        expect(button(page, "Paused")).to_be_visible()
    expect(main.get_by_role("listitem")).to_have_count(3)
    button(page, "Paused").click()
    expect(main.get_by_role("listitem")).to_have_count(4)


def test_a_lost_service_is_said_and_the_page_recovers(page, project):
    project.publish(missing_command("run"))
    main = visit(page, project)
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(button(page, "Not live")).to_be_visible()
    expect(main).to_contain_text("pytest")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("harmed")) as stack:
        yield stack.project("shop")


@pytest.mark.parametrize(
    ("role", "text"), [("keeper", "No keeper"), ("service", "unknown"), ("redis", "unknown")]
)
def test_health_tells_of_a_frozen_process_and_of_its_return(page, own, role, text):
    main = visit(page, own, "health")
    expect(main.get_by_text("1 up")).to_have_count(5)
    expect(main.locator(".flow")).to_contain_text(re.compile("drain.*count.*write"))
    [pid] = own.stack.pids(role)
    os.kill(pid, signal.SIGSTOP)
    try:
        expect(main).to_contain_text(text)
        expect(main).not_to_contain_text("Everything is running")
        expect(main.locator(".flow .good")).to_have_count(0)
    finally:
        os.kill(pid, signal.SIGCONT)
    expect(main).to_contain_text("Everything is running")
