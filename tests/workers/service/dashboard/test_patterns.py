import re

from playwright.sync_api import expect

from tests.harness import missing_command
from tests.pipeline.requests.conversations import each_says
from tests.workers.service.dashboard.scenes import active, button, held, reported, said, visit

QUOTA, PAPER = "Превышена Квота хранилища", "The printer is out of paper"


def search(main, words):
    main.get_by_role("searchbox").fill(words)
    main.get_by_role("searchbox").press("Enter")


def test_patterns_are_merged_found_by_any_wording_and_split(page, project):
    project.publish(*[reported(PAPER)] * 2, reported(QUOTA), missing_command())
    main = visit(page, project, "patterns")
    dialog = page.get_by_role("dialog")
    main.get_by_role("checkbox", name="printer").check()
    search(main, "квота")
    expect(main.get_by_role("listitem")).to_have_count(1)
    main.get_by_role("checkbox").check()
    button(main, "Merge").click()
    button(dialog, "Merge").click()
    wordings = main.locator(".halves .card").first.get_by_role("listitem")
    expect(wordings).to_have_text([re.compile(f"{PAPER}2 times"), re.compile(f"{QUOTA}1 time")])

    for words, wording in (("хранилища превышена", QUOTA), ("paper printer", PAPER)):
        visit(page, project, "patterns", words=words)
        expect(main.get_by_role("link", name="All")).to_have_text("All1")
        expect(main.get_by_role("listitem")).to_contain_text(wording)
    main.get_by_role("listitem").get_by_role("link").click()
    button(wordings.last, "Split off").click()
    button(dialog, "Split off").click()
    expect(wordings).to_have_count(1)
    assert len(project.patterns()) == 3


def test_patterns_are_filtered_by_type(page, project):
    project.publish(reported(PAPER), reported("Used floats for money", type="CORRECTION"))
    main = visit(page, project, "patterns")
    main.get_by_role("link", name="Corrections").click()
    expect(main.get_by_role("listitem")).to_have_text([re.compile("floats")])
    expect(main.get_by_role("link", name="All")).to_have_text("All1")


def test_the_counts_are_explained_and_every_occurrence_is_listed_latest_first(page, project):
    times = range(1_700_000_030, 1_700_000_000, -1)
    project.publish(
        *(missing_command(f"run-{at % 2}", time=at, input=f"pytest {at}") for at in times)
    )
    main = visit(page, project, "pattern", id=project.patterns()[0]["id"])
    expect(main).to_contain_text(re.compile("30 times in all.*count once.*seen in 2 runs"))
    expect(main.locator(".halves .card").last.locator("li").first).to_contain_text(str(times[0]))
    main.get_by_role("link", name="All occurrences").click()
    expect(main.get_by_role("listitem")).to_have_count(25)
    main.get_by_role("link", name="Next page").click()
    expect(main.get_by_role("listitem")).to_contain_text([str(at) for at in times[25:]])


def test_the_list_follows_the_state_of_a_patterns_rule(page, project):
    [rule] = held(project, "pytest")
    row = visit(page, project, "patterns").get_by_role("listitem")
    expect(row).to_contain_text("held for review")
    project.call("rules.approve", rule=rule["id"])
    expect(row).to_contain_text("has a rule")
    project.call("rules.retire", rule=rule["id"])
    expect(row).to_contain_text("rule retired")


def test_ordinary_work_is_promised_no_rule(page, project):
    red = "FAILED tests/test_cart.py::test_total - AssertionError: assert 1 == 2"
    project.publish(*(missing_command(run, output=red, exit_code=1) for run in "ab"))
    for parts in ({"view": "patterns"}, {"view": "pattern", "id": project.patterns()[0]["id"]}):
        main = visit(page, project, **parts)
        expect(main).to_contain_text("ordinary work")
        expect(main).not_to_contain_text("make a rule")
        expect(main.locator(".pips")).to_have_count(0)


def test_ignoring_a_pattern_warns_that_its_rule_goes(page, project):
    [rule] = active(project)
    main = visit(page, project, "pattern", id=rule["pattern"])
    button(main, "Ignore").click()
    expect(page.get_by_role("dialog")).to_contain_text("pytest")
    assert "pytest" in project.read()
    button(page.get_by_role("dialog"), "Ignore").click()
    expect(said(page)).to_contain_text("Ignored")
    assert "pytest" not in project.read()


def test_a_complaint_without_a_lesson_is_promoted_in_a_persons_words(page, project):
    project.publish(*each_says("again, this is not correct:"))
    main = visit(page, project, "pattern", id=project.patterns()[0]["id"])
    button(main, "Make it a rule now").click()
    page.get_by_label("The rule's words").fill("Round each line before the total.")
    page.keyboard.press("Enter")
    expect(said(page)).to_contain_text("Promoted")
    assert [rule["text"] for rule in project.rules()] == ["Round each line before the total."]
