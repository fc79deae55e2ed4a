import re

from playwright.sync_api import expect

from tests.harness import eventually
from tests.pipeline.learner import sh
from tests.workers.service.dashboard.scenes import active, button, clean_runs, said, visit, with_fix


def edits(project, rule):
    history = project.call("rules.show", rule=rule["id"])["history"]
    return [act["text"] for act in history if act["action"] == "edit"]


def test_a_rule_is_added_and_shows_no_empty_chart(page, project):
    project.publish(*clean_runs("clean", 3))
    main = visit(page, project, "rules")
    button(main, "Add a rule").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("textbox").fill(" ")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("needs text")
    dialog.get_by_role("textbox").fill("Store prices in whole cents.")
    button(dialog, "Add").dblclick()
    expect(said(page)).to_contain_text("Added. It is in the rule file.")
    assert "Store prices in whole cents." in project.read()
    expect(main.locator(".plot")).to_have_count(0)
    main.get_by_role("link", name="Store prices").click()
    expect(main).to_contain_text("History")
    expect(main.locator(".plot")).to_have_count(0)


def test_saving_changes_nothing_without_new_words_and_happens_once(page, project):
    [rule] = active(project)
    main = visit(page, project, "rule", id=rule["id"])
    button(main, "Edit").click()
    button(main, "Save").click()
    expect(said(page)).to_contain_text("Nothing was changed")
    assert not project.rules()[0]["edited"]
    button(main, "Edit").click()
    main.get_by_role("textbox").fill("Use `bin/test`.")
    button(main, "Save").dblclick()
    expect(said(page)).to_contain_text("Saved")
    assert edits(project, rule) == ["Use `bin/test`."]


def test_the_second_of_two_editors_sees_the_change_and_keeps_the_draft(page, project):
    [rule] = active(project)
    main = visit(page, project, "rule", id=rule["id"])
    button(main, "Edit").click()
    main.get_by_role("textbox").fill("My words.")
    project.call("rules.edit", rule=rule["id"], text="Their words.")
    page.reload()
    button(main, "Save").click()
    expect(said(page)).to_contain_text("Their words.")
    expect(main.get_by_role("textbox")).to_have_value("My words.")
    assert edits(project, rule) == ["Their words."]
    button(main, "Save").click()
    expect(main.get_by_role("heading", level=1)).to_have_text("My words.")


def test_a_file_that_cannot_be_written_is_said_wherever_it_matters(page, project):
    [rule] = active(project)
    (project.folder / "AGENTS.md").write_text(project.read().replace("<!-- thrice:end -->", ""))
    main = visit(page, project, "rule", id=rule["id"])
    button(main, "Edit").click()
    main.get_by_role("textbox").fill("Use `bin/test`.")
    button(main, "Save").click()
    why = re.compile("not written, because.*AGENTS.md", re.IGNORECASE)
    expect(said(page)).to_contain_text(why)
    expect(main).to_contain_text(why)
    visit(page, project)
    expect(main).to_contain_text(why)
    expect(main).not_to_contain_text("in the rule file")


def test_an_enforced_rule_shows_what_it_denies_also_after_a_retirement(page, project):
    project.publish(*with_fix())
    main = visit(page, project, "rule", id=project.rules()[0]["id"])
    button(main, "Enforce").click()
    button(page.get_by_role("dialog"), "Enforce").click()
    expect(page.get_by_role("dialog").last).to_contain_text("deny calls that start pytest")
    button(page, "Deny them").click()
    expect(main).to_contain_text("Commands that start with pytest")
    assert project.call("denial", action="pytest -k cart")
    expect(main).to_contain_text("pytest -k cart")
    button(main, "Retire").click()
    expect(main).to_contain_text("Nothing at present")
    button(main, "Restore").click()
    button(main, "Stop enforcing").click()
    expect(button(main, "Enforce")).to_be_visible()
    assert not project.call("denial", action="pytest")


def test_the_list_marks_a_rule_that_may_be_obsolete(page, project):
    active(project)
    project.publish(*(sh("pytest tests", "3 passed", episode=f"later-{n}") for n in range(3)))
    eventually(lambda: project.rules()[0]["flag"])
    expect(visit(page, project, "rules")).to_contain_text("may be obsolete")
