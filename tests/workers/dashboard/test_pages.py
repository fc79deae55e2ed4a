import re

import pytest
from playwright.sync_api import expect

from tests.browser import settled
from tests.harness import eventually, missing_command
from tests.workers.dashboard.scenes import held, repeated, visit

MARKUP = "<img src=x onerror=alert(1)></script><b id=injected>[x](javascript:alert(1))"


def test_the_overview_follows_a_mistake_from_its_first_time_to_its_rule(page, project):
    main = visit(page, project)
    expect(main).to_contain_text("No failures yet")
    project.publish(*repeated(times=2))
    expect(main.get_by_role("img", name="2 of 3")).to_be_visible()
    main.get_by_role("link", name="All failures").focus()
    project.publish(missing_command("third"))
    expect(main).to_contain_text("too early")
    expect(main.get_by_role("link", name="pytest: command not found")).to_have_count(4)
    expect(main.get_by_role("link", name="All failures")).to_be_focused()


def test_a_rule_shows_its_plot_and_leads_to_the_episodes_behind_it(page, project):
    project.publish(*repeated())
    for kind in ({"kind": "task", "goal": "Add a coupon"}, {"kind": "outcome", "success": False}):
        project.publish(*(kind | {"episode": f"clean-{n}"} for n in range(40)))
    main = visit(page, project, "rules")
    main.get_by_role("link", name="pytest").click()
    expect(main.locator("figcaption")).to_contain_text(
        "3 of 3 episodes before the rule and in 0 of 40"
    )
    expect(main).to_contain_text("not an experiment")
    heights = main.locator(".bar").evaluate_all("bars => bars.map(bar => bar.getBBox().height)")
    assert len(heights) == 5 and heights[0] > 50 * max(heights[1:])
    main.get_by_role("link", name="pytest-1").click()
    expect(main.locator(".steps .failed")).to_contain_text("exit code 127")
    page.go_back()
    expect(main.locator("figcaption")).to_be_visible()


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
    expect(page.get_by_role("status")).to_contain_text("has changed since you read it")
    expect(main).to_contain_text("Other words.")
    assert project.rules()[0]["status"] == "held"


def test_a_pattern_can_be_promoted_early_and_its_rule_retired(page, project):
    project.publish(missing_command("once"))
    main = visit(page, project, "pattern", id=project.patterns()[0]["id"])
    main.get_by_role("button", name="Make it a rule now").click()
    main.get_by_role("link", name="Open the rule").click()
    main.get_by_role("button", name="Retire").click()
    expect(main.get_by_role("button", name="Restore")).to_be_visible()
    assert project.rules()[0]["status"] == "retired"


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


def test_patterns_are_paged_and_filtered(page, project):
    project.publish(*(missing_command(None, f"tool{a}{b}") for a in "ghijk" for b in "lmnopq"))
    main = visit(page, project, "patterns")
    expect(main.get_by_role("listitem")).to_have_count(25)
    main.get_by_role("link", name="Next page").click()
    expect(main.get_by_role("listitem")).to_have_count(5)
    main.get_by_role("searchbox").fill("TOOLG")
    page.keyboard.press("Enter")
    expect(main.get_by_role("listitem")).to_have_count(6)


def test_the_switcher_changes_the_project(page, project):
    other = project.stack.project(f"{project.name}-other")
    other.publish(missing_command("run", "terraform"))
    main = visit(page, project, "failures")
    expect(main).to_contain_text("No failures yet")
    page.get_by_label("Project").select_option(other.name)
    expect(main).to_contain_text("terraform")


def test_health_names_every_role_and_stage(page, project):
    main = visit(page, project, "health")
    expect(main.get_by_text("1 up")).to_have_count(5)
    expect(main.locator(".flow")).to_contain_text(re.compile("drain.*count.*write"))


def test_a_lost_service_is_said_and_the_page_recovers(page, project):
    project.publish(missing_command("run"))
    main = visit(page, project)
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(main).to_contain_text("pytest")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize(
    ("parts", "said"), [("view=rule&id=none", "has no rule"), ("view=patterns&after={", "JSON")]
)
def test_a_bad_address_gets_a_message(page, project, parts, said):
    page.goto(f"{project.stack.url}/#project={project.name}&{parts}")
    expect(page.get_by_role("alert")).to_contain_text(said)


def test_the_theme_follows_the_system_until_one_is_chosen(page, project):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", colour)[0]) < 100

    visit(page, project)
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Light theme").click()
    page.reload()
    settled(page)
    assert not is_dark()


def test_agents_text_stays_text_on_every_page_and_nothing_is_fetched_from_elsewhere(page, project):
    for episode in (f"{MARKUP}&view=health#{n}" for n in range(3)):
        events = [
            {"kind": "task", "goal": MARKUP},
            {"kind": "step", "tool": MARKUP, "input": {MARKUP: MARKUP}, "output": "x" * 9000},
            {"kind": "failure", "type": "ERROR", "cause": MARKUP, "lesson": MARKUP},
        ]
        project.publish(*(event | {"episode": episode, "agent": MARKUP} for event in events))
    [rule] = project.rules()
    complaints, addresses = [], set()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: addresses.add(request.url))
    page.set_viewport_size({"width": 390, "height": 800})
    views = {name: {} for name in ("overview", "patterns", "failures", "episodes")} | {
        "rules": {"status": rule["status"]},
        "rule": {"id": rule["id"]},
        "pattern": {"id": rule["pattern"]},
        "episode": {"id": episode},
    }
    for view, parts in views.items():
        main = visit(page, project, view, **parts)
        expect(main).to_contain_text("<img src=x onerror=alert(1)>")
        assert main.locator("img, script, #injected, a:not([href^='#'])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    assert not complaints
    assert all(address.startswith(project.stack.url) for address in addresses)
