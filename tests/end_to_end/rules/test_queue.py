"""The review queue, and deciding each kind of item through operations alone."""

import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.harness import missing_command
from tests.pipeline.learner import sh
from tests.pipeline.requests.conversations import each_says
from tests.pipeline.requests.test_requests import CHANGESET
from thrice.pipeline.model.errors import InvalidRequest


def waiting(project, kind):
    return [each for each in project.call("review.queue")["items"] if each["kind"] == kind]


def decide(project, item, decision, **more):
    named = {name: item[name] for name in ("kind", "id", "version")}
    return project.call("review.decide", **named, decision=decision, **more)


def attach(project, **settings):
    project.stack.project(project.name, **settings)
    project.wait()


def mended(*episodes):
    fix = "bin/test tests", "3 passed"
    return [event for e in episodes for event in (missing_command(e), sh(*fix, episode=e))]


def test_a_suggestion_is_decided_once_and_the_second_person_is_told(project):
    project.publish(*each_says(*CHANGESET))
    [item] = waiting(project, "suggestion")
    assert set(item["quotes"]) <= set(CHANGESET)
    assert item["for"] == [f"people asked for it in {len(CHANGESET)} conversations"]
    done = decide(project, item, "accept", text="Add a changeset.", by="ana")
    assert done["rule"]["in_file"]
    assert "Add a changeset." in project.read()

    body = json.dumps(item | {"project": project.name, "decision": "reject"}).encode()
    url = f"{project.stack.url}/v1/operations/review.decide"
    with pytest.raises(HTTPError) as refused:
        urlopen(Request(url, body, {"Content-Type": "application/json"}))
    with refused.value as answer:
        assert answer.status == 409
        assert "(approve, ana)" in json.load(answer)["error"]
    assert project.rules()[0]["status"] == "active"


@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_in_review_mode_the_file_keeps_the_old_words_until_a_decision(project, decision):
    project.publish(*(missing_command(each) for each in "abc"))
    [old] = project.rules()
    attach(project, review=True)
    project.publish(*mended(*"def"))
    [item] = waiting(project, "rewording")
    assert (item["was"], "bin/test" in item["text"]) == (old["text"], True)
    assert "the remedy worked in 3 of 3 tries" in item["for"]
    assert old["text"] in project.read()
    assert [each["text"] for each in project.call("guard", action="pytest")] == [old["text"]]
    assert f"+ {item['text']}" in project.run("review").stdout

    decide(project, item, decision)
    project.publish(*mended("g"))
    assert (item["text"] if decision == "accept" else old["text"]) in project.read()
    assert project.call("review.queue")["items"] == []


@pytest.mark.parametrize(("decision", "command"), [("accept", "bin/test"), ("reject", "pytest")])
def test_a_stale_line_of_an_attached_folder_is_replaced_or_kept(project, decision, command):
    file = project.folder / "CLAUDE.md"
    file.write_bytes(b"\xef\xbb\xbf# Shop\r\n\r\n  - Test with `pytest tests`.\r\n")
    project.publish(*mended(*"abc"))
    [item] = waiting(project, "stale line")
    assert (item["file"], item["line"], item["count"]) == ("CLAUDE.md", 3, 3)
    with pytest.raises(InvalidRequest, match="one line"):
        decide(project, item, "accept", text="Two\nlines")
    decide(project, item, decision)
    assert file.read_bytes().decode() == f"\ufeff# Shop\r\n\r\n  - Test with `{command} tests`.\r\n"
    assert waiting(project, "stale line") == []


def test_a_link_out_of_the_folder_is_not_read(project, tmp_path):
    (tmp_path / "notes.md").write_text("Test with `pytest tests`.\n")
    (project.folder / "GEMINI.md").symlink_to(tmp_path / "notes.md")
    project.publish(*mended(*"abc"))
    assert waiting(project, "stale line") == []


@pytest.mark.parametrize(("decision", "state"), [("accept", "rule"), ("reject", "ignored")])
def test_an_open_problem_is_promoted_or_ignored(project, decision, state):
    attach(project, review=True)
    project.publish(*(sh("./deploy", "done", episode=f"fine-{n}") for n in range(8)))
    project.publish(*(sh("./deploy", "error: no quota", 1, episode=each) for each in "abc"))
    [item] = waiting(project, "open problem")
    assert "the same call has worked in 8 runs" in item["against"]
    decide(project, item, decision)
    assert [each["state"] for each in project.patterns()] == [state]
    assert project.call("review.queue")["items"] == []


@pytest.mark.parametrize("rejected", ["", "added", "withdrawn"])
def test_relearn_makes_the_changes_that_were_not_rejected(project, rejected):
    project.publish(*(sh("zig build", "the comptime is odd", 1, episode=e) for e in "abc"))
    project.publish(*(sh("./sync", "SYNC REJECTED", episode=e) for e in "abc"))
    attach(project, detect={"work": ["zig build"], "errors": ["SYNC REJECTED"]})
    assert project.call("review.queue")["relearn"]["checked"] is False
    assert project.call("review.propose") == {"changes": 2}
    items = {each["change"]: each for each in waiting(project, "relearn")}
    assert "settings call it work" in items["withdrawn"]["for"][0]
    assert "1 other change" in decide(project, items["added"], "accept", ask=True)["warning"]
    if rejected:
        decide(project, items[rejected], "reject")
    assert ("zig" in project.read(), "SYNC" in project.read()) == (True, False)

    decide(project, waiting(project, "relearn")[0], "accept")
    assert ("zig" in project.read()) == (rejected == "withdrawn")
    assert ("SYNC" in project.read()) == (rejected != "added")
    queue = project.call("review.queue")
    assert (queue["items"], queue["relearn"]) == ([], None)


def test_relearn_makes_no_change_that_was_not_shown(project):
    project.publish(*(sh("./sync", "SYNC REJECTED", episode=e) for e in "abc"))
    project.publish(*(sh("./load", "LOAD DENIED", episode=e) for e in "de"))
    attach(project, detect={"errors": ["SYNC REJECTED", "LOAD DENIED"]})
    project.call("review.propose")
    [item] = waiting(project, "relearn")
    project.publish(sh("./load", "LOAD DENIED", episode="f"))
    with pytest.raises(InvalidRequest, match=r"more than was shown.*LOAD DENIED"):
        decide(project, item, "accept", ask=True)
    assert project.rules() == []
    assert len(waiting(project, "relearn")) == 2
    assert "2 added" in decide(project, item, "accept")["done"]


@pytest.mark.parametrize(("flags", "status"), [([], "retired"), (["--new-words"], "active")])
def test_reject_ends_a_rule_unless_only_its_new_words_are_meant(project, flags, status):
    project.publish(*(missing_command(each) for each in "abc"))
    [old] = project.rules()
    attach(project, review=True)
    project.publish(*mended(*"def"))
    assert "bin/test" in project.call("rules.approve", rule=old["id"], ask=True)["warning"]
    rule = project.json("rules", "reject", old["id"], *flags)
    assert (rule["status"], rule["text"], rule["proposed"]) == (status, old["text"], "")


def test_open_problems_past_those_listed_are_counted_and_can_be_decided(project):
    names = [f"./ship{a}{b}" for a in "ghi" for b in "lmnopqr"]
    project.publish(*(sh(name, "done", episode=e) for name in names for e in "xyz"))
    project.publish(
        *(sh(n, f"error: no {n[2:]} quota", 1, episode=e) for n in names for e in "abc")
    )
    problems = {each["id"] for each in project.patterns() if each["state"] == "no_remedy"}
    queue = project.call("review.queue")
    assert queue["counts"] == {"open problem": len(problems)}
    [unlisted] = problems - {each["id"] for each in queue["items"]}
    decide(project, {"kind": "open problem", "id": unlisted, "version": ""}, "reject")
    assert project.call("review.queue")["counts"] == {"open problem": len(problems) - 1}


def test_a_line_that_is_not_utf_8_is_left_alone_for_that_reason(project):
    file, content = project.folder / "CLAUDE.md", b"- Test with `pytest tests`, caf\xe9.\n"
    file.write_bytes(content)
    project.publish(*mended(*"abc"))
    with pytest.raises(InvalidRequest, match="is not UTF-8"):
        decide(project, waiting(project, "stale line")[0], "accept")
    assert file.read_bytes() == content


def test_the_second_person_to_word_a_pattern_is_warned_and_the_trail_quotes_both(project):
    project.publish(missing_command("a"))
    [pattern] = project.patterns()
    first, second = "Mail ops@acme.io when it is missing.", "Use `bin/test`."

    def promote(text, ask):
        return project.call("patterns.promote", id=pattern["id"], text=text, ask=ask)

    rule = promote(first, ask=True)["rule"]
    assert "when it is missing" in promote(second, ask=True)["warning"]
    assert first in project.read()
    promote(second, ask=False)
    history = project.call("rules.show", rule=rule["id"])["history"]
    assert [act["text"] for act in history] == [first, second]
