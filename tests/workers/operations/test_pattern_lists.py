"""Patterns are found by any wording, and show what is true of them."""

import pytest

from tests.end_to_end.rules.failures import DATABASE, FONTS, LOCALE, reports
from tests.pipeline.learner import sh
from thrice.pipeline.model.errors import InvalidRequest

RUSSIAN = ("Сервер НЕ отвечает на запросы", "Перезапустите прокси.")


def id_of(project, topic):
    return next(each["id"] for each in project.patterns() if each["cause"] == topic[0])


def test_each_wording_has_its_own_count_and_all_occurrences_come_latest_first(project):
    late = [each | {"time": 2e8 + n} for n, each in enumerate(reports(FONTS, 20))]
    early = [each | {"time": 1e8, "episode": "old"} for each in reports(LOCALE, 12)]
    project.publish(*late)
    project.publish(*early)
    ids = [id_of(project, FONTS), id_of(project, LOCALE)]
    assert "out of the rule files" in project.call("patterns.merge", ids=ids, ask=True)["warning"]
    shown = project.call("patterns.merge", ids=ids)
    counts = {each["cause"]: each["occurrences"] for each in shown["variants"]}
    assert counts == {FONTS[0]: 20, LOCALE[0]: 12}
    assert {each["cause"] for each in shown["records"]} == {FONTS[0]}

    first = project.call("patterns.occurrences", id=shown["id"])
    last = project.call("patterns.occurrences", id=shown["id"], after=first["next"])
    items = first["items"] + last["items"]
    assert (first["total"], len({each["id"] for each in items}), last["next"]) == (32, 32, None)
    assert [each["time"] for each in items] == sorted((e["time"] for e in items), reverse=True)
    steps = project.call("episodes.show", episode="old")["items"]
    assert {each["event"] for each in items[20:]} == {step["id"] for step in steps}
    assert project.call("patterns.occurrences", id=shown["id"], variant=ids[1])["total"] == 12


def test_any_wording_is_found_and_the_counts_follow(project):
    project.publish(
        *reports(DATABASE), *reports(FONTS, 1), *reports(LOCALE, 1), *reports(RUSSIAN, 2)
    )
    project.call("patterns.merge", ids=[id_of(project, FONTS), id_of(project, LOCALE)])
    project.call("rules.edit", rule=project.rules()[0]["id"], text="Ask Ødegård first.")
    for words, matched, state in [
        ("не сервер", RUSSIAN[0], "below_threshold"),
        ("locale invoices", LOCALE[0], "below_threshold"),
        ("FONTS pdf", FONTS[0], "below_threshold"),
        ("ødegård", "Ask Ødegård first.", "rule"),
    ]:
        page = project.call("patterns.browse", words=words)
        assert [each["matched"] for each in page["items"]] == [matched]
        assert (page["states"], page["types"]) == ({state: 1}, {"ERROR": 1})
    page = project.call("patterns.browse", type="CORRECTION")
    assert (page["items"], page["states"], page["types"]) == ([], {}, {"ERROR": 3})


def test_pages_hold_each_pattern_once_with_or_without_a_rule(project):
    project.publish(
        *reports(DATABASE, 4), *reports(FONTS, 2), *reports(LOCALE, 1), *reports(RUSSIAN, 1)
    )
    project.call("patterns.promote", id=id_of(project, LOCALE))
    found, page = [], {"next": None}
    while page["next"] or not found:
        page = project.call("patterns.search", limit=1, after=page["next"])
        found += page["items"]
    assert found == project.patterns()


def test_a_pattern_shows_what_became_of_its_rule(stack):
    project = stack.project("states", review=True)
    project.publish(*reports(DATABASE))
    id = project.rules()[0]["id"]
    for change, state in [("pin", "held"), ("approve", "rule"), ("retire", "retired")]:
        project.call(f"rules.{change}", rule=id)
        page = project.call("patterns.browse", state=state)
        assert page["states"] == {state: 1}
        assert [each["state"] for each in page["items"]] == [state]
        [listed] = project.json("patterns", "--reason", state)
        assert listed["reason"] == (None if state == "rule" else state)
    with pytest.raises(InvalidRequest, match="restore"):
        project.call("patterns.promote", id=listed["id"])


def test_ordinary_work_is_promised_no_rule(project):
    failed = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed, 3 passed in 0.1s"
    project.publish(*(sh("pytest", failed, 1, episode=each) for each in "ab"), *reports(FONTS, 2))
    work, mistake = sorted(project.patterns(), key=lambda each: each["nearing"])
    assert (work["count"], work["nearing"], mistake["nearing"]) == (2, False, True)
    assert "ordinary work" in work["why"]
    assert "2 of the 3" in mistake["why"]


def test_ignoring_warns_before_an_active_rule_leaves(project):
    project.publish(*reports(DATABASE), *reports(FONTS, 1))
    id = id_of(project, DATABASE)
    assert DATABASE[1] in project.call("patterns.ignore", id=id, ask=True)["warning"]
    assert project.rules()[0]["status"] == "active"
    assert project.call("patterns.ignore", id=id_of(project, FONTS), ask=True)["state"] == "ignored"
    assert "Warning: This takes rule" in project.run("patterns", "ignore", id).stderr
    assert DATABASE[1] not in project.read()


def test_promoting_a_mere_protest_asks_for_words(project):
    said = {
        "kind": "message",
        "role": "user",
        "text": "again, this is not correct:",
        "episode": "a",
    }
    project.publish(sh("make", "done", episode="a"), said)
    [pattern] = project.patterns()
    assert pattern["needs_words"], pattern["text"]
    with pytest.raises(InvalidRequest, match="give the rule's words"):
        project.call("patterns.promote", id=pattern["id"])
    assert project.rules() == []
    project.run("patterns", "promote", pattern["id"], "--text", "Round totals to cents.")
    assert "Round totals to cents." in project.read()
