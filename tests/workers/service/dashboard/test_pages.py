import re

import pytest
from playwright.sync_api import expect

from tests.browser import settled
from tests.harness import missing_command
from tests.workers.service.dashboard.scenes import (
    active,
    button,
    clean_runs,
    many_causes,
    repeated,
    reported,
    visit,
)

MARKUP = "<img src=x onerror=alert(1)></script><b id=injected>[x](javascript:alert(1))"


def test_the_overview_follows_a_mistake_from_its_first_time_to_its_rule(page, project):
    main = visit(page, project)
    expect(main).to_contain_text(re.compile("^Start here.*thrice learn"))
    project.publish(*repeated(times=2))
    expect(main.get_by_role("img", name="2 of 3")).to_be_visible()
    main.get_by_role("link", name="All failures").focus()
    project.publish(missing_command("third"))
    expect(main).to_contain_text("too early")
    expect(main.get_by_role("link", name="pytest: command not found")).to_have_count(4)
    expect(main.get_by_role("link", name="All failures")).to_be_focused()


def test_a_rule_shows_its_plot_and_leads_to_the_episodes_behind_it(page, project):
    project.publish(*repeated())
    project.publish(*clean_runs("clean", 40))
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


def test_a_pattern_can_be_promoted_early_and_its_rule_retired(page, project):
    project.publish(missing_command("once"))
    main = visit(page, project, "pattern", id=project.patterns()[0]["id"])
    main.get_by_role("button", name="Make it a rule now").click()
    main.get_by_role("link", name="Open the rule").click()
    main.get_by_role("button", name="Retire").click()
    expect(main.get_by_role("button", name="Restore")).to_be_visible()
    assert project.rules()[0]["status"] == "retired"


def test_the_switcher_changes_the_project(page, project):
    other = project.stack.project(f"{project.name}-other")
    other.publish(missing_command("run", "terraform"))
    main = visit(page, project, "failures")
    expect(main).to_contain_text("No failures yet")
    page.get_by_label("Project").select_option(other.name)
    expect(main).to_contain_text("terraform")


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
    project.stack.project(project.name, review=True)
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
    page.set_viewport_size({"width": 360, "height": 800})
    assert rule["status"] == "held"
    views = {name: {} for name in ("overview", "review", "patterns", "failures", "episodes")} | {
        "rules": {"status": rule["status"]},
        "rule": {"id": rule["id"]},
        "pattern": {"id": rule["pattern"]},
        "occurrences": {"id": rule["pattern"]},
        "episode": {"id": episode},
    }
    for view, parts in views.items():
        main = visit(page, project, view, **parts)
        expect(main).to_contain_text("<img src=x onerror=alert(1)>")
        assert main.locator("img, script, #injected, a:not([href^='#'])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    assert not complaints
    assert all(address.startswith(project.stack.url) for address in addresses)


def test_a_cut_link_gets_the_nearest_page_or_a_plain_message(page, project):
    project.publish(missing_command("run"))
    for rest, text in {
        "view=patterns&after=%5B1%2C%22f": "pytest",
        "view=patterns&reason=below_thr": "pytest",
        "view=episodes&outcome=succ": "run",
        "view=rules&status=ret": "No active rules",
        "view=episode&id=run&step=ab": "does not hold the step",
        "view=patt": "No such page",
        "view=rule": "No such page",
        "view=review&kind=stale": "Nothing is waiting",
        "view=rule&id=none": re.compile("No such page.*has no rule"),
        "view=pattern&id=none": re.compile("No such page.*has no pattern"),
        "view=episode&id=ru": re.compile("No such page.*no such episode"),
    }.items():
        page.goto("about:blank")
        page.goto(f"{project.stack.url}/#project={project.name}&{rest}")
        expect(page.locator("main")).to_contain_text(text)
        expect(button(page, "Live")).to_be_visible()


@pytest.mark.parametrize("name", ["shopp", "not a name!"])
def test_a_mistyped_project_is_not_shown_as_an_empty_one(page, project, name):
    page.goto(f"{project.stack.url}/#project={name}")
    expect(page.locator("main")).to_contain_text(f"There is no project named {name}")
    page.get_by_role("link", name=project.name, exact=True).click()
    expect(page.locator("main")).to_contain_text("Start here")


def test_pages_lead_both_ways_and_back_returns_to_the_same_place(page, project):
    project.publish(*many_causes(30))
    main = visit(page, project, "patterns")
    main.get_by_role("link", name="Next page").click()
    expect(main.get_by_role("listitem")).to_have_count(5)
    main.get_by_role("link", name="Previous page").click()
    expect(main.get_by_role("listitem")).to_have_count(25)

    row = main.get_by_role("listitem").nth(20).get_by_role("link")
    row.scroll_into_view_if_needed()
    row.focus()
    top = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(main).to_contain_text("How it shows")
    page.go_back()
    expect(row).to_be_focused()
    assert page.evaluate("scrollY") == top > 0


def test_a_page_that_has_emptied_gives_way_to_the_one_before(page, project):
    active(project)
    main = visit(page, project, "rules", after="25")
    expect(main.get_by_role("listitem")).to_contain_text("pytest")


def test_episodes_are_searched(page, project):
    goals = {"a": "Почини корзину", "b": "Add a coupon"}
    project.publish(*({"kind": "task", "episode": id, "goal": goal} for id, goal in goals.items()))
    main = visit(page, project, "episodes")
    main.get_by_role("searchbox").fill("почини")
    button(main, "Search").click()
    expect(main.get_by_role("listitem")).to_have_text([re.compile("Почини корзину")])
    main.get_by_role("link", name="Failed").click()
    expect(main).to_contain_text("No episodes match")


def test_a_failure_links_to_its_very_step_on_a_later_page(page, project):
    talk = [{"kind": "message", "role": "assistant", "text": "Hm.", "episode": "long"}]
    project.publish(*talk * 160, missing_command("long"), *talk * 60)
    main = visit(page, project, "failures")
    main.get_by_role("link", name="long").click()
    step = main.locator("[aria-current=step]")
    expect(step).to_contain_text(re.compile("^161.*exit code 127"))
    expect(step).to_be_in_viewport()
    main.get_by_role("link", name="Previous page").first.click()
    expect(main.get_by_role("listitem").first).to_have_text("1AssistantHm.")


def test_the_lookup_keeps_a_tracebacks_lines_and_opens_the_tab_with_the_answer(page, project):
    frames = '  File "shop/export.py", line 3, in <module>\n    import openpyxl\n' * 80
    cause = "ModuleNotFoundError: No module named 'openpyxl'"
    error = f"Traceback (most recent call last):\n{frames}{cause}"
    step = {"input": "python export.py", "output": error, "exit_code": 1}
    project.publish(*(missing_command(run, **step) for run in "abc"))
    [advice] = project.json("guard", "--error", error)
    main = visit(page, project, "lookup", text="unrelated", **{"as": "task"})
    page.get_by_label("Look up guardrails").fill(error)
    page.keyboard.press("Enter")
    expect(main.locator(".tabs [aria-current]")).to_contain_text("After this error")
    expect(main.locator(".lead")).to_have_text(advice["text"].replace("`", ""))
    assert "openpyxl" not in page.url
    main.locator(".lead a").click()
    expect(main).to_contain_text("History")
    page.go_back()
    expect(page.get_by_label("Look up guardrails")).to_have_value(error)
    expect(main.locator(".tabs [aria-current]")).to_contain_text("After this error")


def test_a_phone_can_read_labels_and_causes_and_reach_every_button(page, project):
    start = "The nightly export to the warehouse was refused by the upstream gateway because of "
    project.publish(reported(start + "its quota"), reported(start + "a revoked certificate"))
    [rule] = active(project)
    project.publish(*clean_runs("clean", 40))
    page.set_viewport_size({"width": 360, "height": 640})
    main = visit(page, project)
    expect(main).to_contain_text(re.compile("a revoked certificate.*its quota"))
    is_clipped = "all => all.some(each => each.scrollWidth > each.clientWidth)"
    assert not main.locator(".said").evaluate_all(is_clipped)
    assert page.get_by_label("Project").bounding_box()["width"] > 240

    visit(page, project, "rule", id=rule["id"])
    for label in main.locator(".plot text").all():
        box = label.bounding_box()
        assert box["height"] >= 12 and 0 <= box["x"] <= 360 - box["width"]
    button(main, "Pin").click()
    expect(page.get_by_role("status")).to_contain_text("Pinned")
    is_free = """(control) => {
        control.scrollIntoView({block: "nearest"});
        const {x, y, height} = control.getBoundingClientRect();
        return control.contains(document.elementFromPoint(x + 5, y + height - 3));
    }"""
    assert all(control.evaluate(is_free) for control in main.get_by_role("button").all())


def test_a_question_does_not_follow_the_reader_to_another_page(page, project):
    active(project)
    main = visit(page, project)
    page.get_by_role("link", name="All rules").click()
    button(main, "Add a rule").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_failure_is_not_called_ordinary_work_once_it_has_a_rule(page, project):
    red = "FAILED tests/test_cart.py::test_total - AssertionError: assert 1 == 2"
    project.publish(missing_command("run", output=red, exit_code=1))
    row = visit(page, project, "failures").get_by_role("listitem")
    expect(row).to_contain_text("ordinary work")
    project.call("patterns.promote", id=project.patterns()[0]["id"], text="Round the total.")
    expect(row).not_to_contain_text("ordinary work")
