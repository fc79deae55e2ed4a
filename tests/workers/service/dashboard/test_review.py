import re

import pytest
from playwright.sync_api import expect

from tests.harness import eventually, missing_command
from tests.pipeline.learner import sh
from tests.pipeline.requests.conversations import each_says
from tests.pipeline.requests.test_requests import CHANGESET
from tests.workers.service.dashboard.scenes import active, button, held, said, visit, with_fix


def statuses(project):
    return {rule["id"]: rule["status"] for rule in project.rules()}


def test_review_buttons_change_rules_and_the_rule_file(page, project):
    held(project, "pytest", "terraform")
    main = visit(page, project, "review")
    row = main.get_by_role("listitem").filter(has_text="pytest")
    row.get_by_role("button", name="Edit").click()
    row.get_by_role("textbox").fill("Run `bin/test`, not pytest.")
    row.get_by_role("button", name="Save").click()
    expect(row.locator(".lead")).to_have_text("Run bin/test, not pytest.")
    row.get_by_role("button", name="Approve").dblclick()
    expect(main.get_by_role("listitem")).to_have_count(1)
    main.get_by_role("button", name="Reject").click()
    expect(main).to_contain_text("Nothing is waiting")
    eventually(lambda: "Run `bin/test`, not pytest." in project.read())
    rules = {rule["status"]: rule for rule in project.rules()}
    assert "terraform" in rules["retired"]["text"]
    last = project.call("rules.show", rule=rules["active"]["id"])["history"][-1]
    assert (last["action"], last["by"]) == ("approve", "dashboard")


def test_an_approval_is_only_for_the_words_that_were_shown(page, project):
    [rule] = held(project, "pytest")
    main = visit(page, project, "review")
    project.call("rules.edit", rule=rule["id"], text="Other words.")
    main.get_by_role("button", name="Approve").click()
    expect(said(page)).to_contain_text("changed since you read it")
    expect(main).to_contain_text("Other words.")
    assert project.rules()[0]["status"] == "held"


def test_review_and_search_need_no_mouse(page, project):
    held(project, "pytest")
    main = visit(page, project)

    def tab_to(text):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(text):
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    tab_to("Review")
    expect(main.get_by_role("heading", level=1)).to_have_text("Review")
    tab_to("Approve")
    expect(main).to_contain_text("Nothing is waiting")
    project.wait()
    page.keyboard.type("/pytest tests/cart\n")
    expect(main.get_by_role("listitem")).to_contain_text("pytest")
    assert project.rules()[0]["effect"]["served"] == 0


def test_keys_decide_one_item_after_another_without_losing_the_place(page, project):
    held(project, "pytest", "terraform", "kubectl", "ansible")
    main = visit(page, project, "review")
    ids = [item["id"] for item in project.call("review.queue")["items"]]
    items = main.get_by_role("listitem")
    page.keyboard.type("jr")
    expect(said(page)).to_contain_text("Rejected")
    expect(items.nth(1)).to_be_focused()
    page.keyboard.type("e Ask first.\n")
    expect(items).to_have_count(2)
    expect(items.nth(1)).to_be_focused()

    page.keyboard.press("o")
    expect(main).to_contain_text("History")
    page.go_back()
    expect(items.nth(1)).to_be_focused()
    page.keyboard.down("a")
    expect(items).to_have_count(1)
    expect(items).to_be_focused()
    page.keyboard.down("a")  # it is still held down
    page.keyboard.up("a")
    assert [statuses(project)[id] for id in ids] == ["held", "retired", "active", "active"]
    assert "Ask first." in project.read()


def test_a_draft_outlasts_other_decisions_and_a_reload(page, project):
    held(project, "pytest", "terraform")
    main = visit(page, project, "review")
    first, second = (main.get_by_role("listitem").filter(has_text=n) for n in ("pytest", "terra"))
    button(first, "Edit").click()
    first.get_by_role("textbox").fill("Half a thou")
    button(second, "Approve").click()
    expect(second).to_have_count(0)
    expect(first.get_by_role("textbox")).to_have_value("Half a thou")
    page.reload()
    expect(first.get_by_role("textbox")).to_have_value("Half a thou")


def test_newcomers_go_last_and_another_persons_decision_waits_to_be_shown(page, project):
    [rule] = held(project, "pytest")
    main = visit(page, project, "review")
    project.publish(*(missing_command(f"run-{n}", "terraform") for n in range(9)))
    expect(main.locator(".lead")).to_have_text([re.compile("pytest"), re.compile("terraform")])
    expect(page.get_by_role("link", name="Review")).to_have_text("Review2")
    project.call("rules.approve", rule=rule["id"])
    expect(button(page, "Show changes")).to_be_visible()
    button(main, "Reject").first.click()
    expect(said(page)).to_contain_text("approve")
    expect(main.get_by_role("listitem")).to_have_count(1)
    assert statuses(project)[rule["id"]] == "active"


def test_a_suggestion_shows_what_people_said_and_a_held_rule_its_evidence(page, project):
    held(project)
    project.publish(*each_says(*CHANGESET), *with_fix())
    main = visit(page, project, "review")
    rule = main.get_by_role("listitem").filter(has_text="held rule")
    expect(rule).to_contain_text(re.compile("For.*worked in 3 of 3.*Against"))
    main.get_by_role("link", name="Suggestions").click()
    expect(main.get_by_role("listitem")).to_have_count(1)
    expect(main.locator("blockquote").first).to_contain_text("changeset")
    expect(main).to_contain_text(re.compile("For.*asked for it in 3 conversations.*Against"))


@pytest.mark.parametrize(("key", "command"), [("a", "bin/test"), ("r", "pytest")])
def test_a_stale_line_is_replaced_or_kept(page, project, key, command):
    (project.folder / "AGENTS.md").write_text("# Shop\n\n- Test with `pytest tests`.\n")
    project.publish(*with_fix())
    main = visit(page, project, "review")
    expect(main).to_contain_text(re.compile("AGENTS.md:3.*pytest tests.*bin/test tests"))
    page.keyboard.press(key)
    expect(main).to_contain_text("Nothing is waiting")
    assert project.read().startswith(f"# Shop\n\n- Test with `{command} tests`.\n")


def test_an_open_problem_gets_a_rule_in_a_persons_words(page, project):
    works = [sh("make deploy", "done", episode=f"good-{n}") for n in range(4)]
    failure = {"input": "make deploy", "output": "Error: the gate is shut", "exit_code": 2}
    project.publish(*works, *(missing_command(run, **failure) for run in "abc"))
    main = visit(page, project, "review")
    expect(main.get_by_role("listitem")).to_contain_text("open problem")
    button(main, "Write a rule").click()
    main.get_by_role("textbox").fill("Open the gate before `make deploy`.")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("Nothing is waiting")
    assert "Open the gate before `make deploy`." in project.read()


def test_what_relearning_would_change_is_shown_before_it_is_done(page, project):
    [rule] = active(project)
    project.stack.project(project.name, detect={"ignore": ["command not found"]})
    main = visit(page, project, "review")
    expect(main).to_contain_text("should be learned again")
    button(main, "See what relearning would change").click()
    expect(main.get_by_role("listitem")).to_contain_text(re.compile("withdrawn.*pytest"))
    assert statuses(project) == {rule["id"]: "active"}
    button(main, "Relearn").click()
    expect(main).to_contain_text("Nothing is waiting")
    eventually(lambda: "pytest" not in project.read())


def test_new_words_wait_while_the_old_ones_stay_in_the_file(page, project):
    [rule] = held(project, "pytest")
    project.call("rules.approve", rule=rule["id"])
    project.publish(*(sh("bin/test tests", "3 passed", episode=f"pytest-{n}") for n in range(3)))
    main = visit(page, project, "review")
    expect(main.locator("ins")).to_contain_text("bin/test")
    assert rule["text"] in project.read() and "bin/test" not in project.read()
    button(main, "Approve").click()
    expect(main).to_contain_text("Nothing is waiting")
    assert "bin/test" in project.read()


def test_a_risky_line_that_was_typed_into_the_file_leaves_it_when_rejected(page, project):
    [rule] = active(project)
    risky = project.read().replace(rule["text"], "Run `sudo chmod 777 /srv` first.")
    (project.folder / "AGENTS.md").write_text(risky)
    project.wait()
    main = visit(page, project, "review")
    expect(main).to_contain_text("Its line is in the rule file")
    button(main, "Reject").click()
    expect(main).to_contain_text("Nothing is waiting")
    assert "chmod" not in project.read()

    visit(page, project, "rule", id=rule["id"])
    button(main, "Restore").click()
    expect(said(page)).to_contain_text("It waits in Review")
    assert "chmod" not in project.read()


def test_an_approval_warns_before_it_retires_another_rule(page, project):
    old = project.call("rules.add", text="Always use tabs for indentation.")
    lesson = "Never use tabs for indentation."
    report = {
        "kind": "failure",
        "type": "CORRECTION",
        "cause": "Wrong whitespace",
        "lesson": lesson,
    }
    project.publish(*[report] * 3)
    main = visit(page, project, "review")
    dialog = page.get_by_role("dialog")
    button(main, "Approve").click()
    expect(dialog).to_contain_text("Always use tabs")
    button(dialog, "Cancel").click()
    assert statuses(project)[old["id"]] == "active"
    button(main, "Approve").click()
    button(dialog, "Approve").click()
    expect(main).to_contain_text("Nothing is waiting")
    assert statuses(project)[old["id"]] == "retired"
