"""Suggestions in a real stack: how they come, wait, and go."""

from tests.pipeline.learner import call
from tests.pipeline.requests.conversations import conversation, each_says
from tests.pipeline.requests.test_requests import CHANGESET


def test_a_suggestion_comes_with_the_third_asking_and_reaches_no_agent_until_accepted(project):
    for text in CHANGESET:
        assert project.rules() == []
        for event in conversation(text):  # one by one, as hooks send them
            project.publish(event)
    (rule,) = project.json("rules")
    assert (rule["status"], rule["suggested"], rule["count"]) == ("held", True, 3)
    assert "changeset" not in project.read()
    assert project.call("guard", task="add a changeset") == []

    project.run("rules", "approve", rule["id"])
    project.publish(*conversation("add a changeset"))
    (accepted,) = project.rules()
    assert (accepted["id"], accepted["status"], accepted["count"]) == (rule["id"], "active", 4)
    assert accepted["text"] == rule["text"]
    assert rule["text"] in project.read()


def test_what_was_rejected_does_not_return_in_other_words(project):
    project.publish(*each_says(*CHANGESET))
    project.run("rules", "reject", project.rules()[0]["id"])
    again = ("write a changeset too", "where is the changeset?", "please create a changeset")
    project.publish(*each_says(*again, "No, never forget the changeset."))
    assert [rule["status"] for rule in project.rules()] == ["retired"]


def test_of_things_said_once_the_best_backed_comes_first_and_once(project):
    def notes(text):
        path = "/home/dev/.claude/projects/shop/memory/note.md"
        return call("Write", {"file_path": path, "content": f"- **{text}**"})

    backed, own = "Use top-level imports, to keep cycles visible.", "Prefer branch coverage."
    project.publish(
        *conversation("No, we never import inline.", notes(backed)),
        *conversation("No, we never put SQL in the views."),
        *conversation("hm", notes(own)),
    )
    texts = [rule["text"] for rule in project.rules()]
    assert texts == [backed, "We never put SQL in the views.", own]


def test_a_suggestion_goes_with_its_evidence(project):
    project.publish(*each_says(*CHANGESET[:2]), *conversation(CHANGESET[2], name="private"))
    assert len(project.rules()) == 1
    project.run("forget", "--episode", "private")
    project.wait()
    assert project.json("review") == []


def test_forgotten_words_leave_the_quotes_of_an_accepted_one(project):
    private = conversation("add a changeset for Zanzibar", name="private")
    project.publish(*each_says(*CHANGESET), *private)
    project.run("rules", "approve", id := project.rules()[0]["id"])
    assert "Zanzibar" in str(project.call("rules.show", rule=id))
    project.run("forget", "--episode", "private")
    project.wait()
    assert "Zanzibar" not in str(project.call("rules.show", rule=id))
    assert [(rule["status"], rule["count"]) for rule in project.rules()] == [("active", 3)]


def test_relearn_keeps_suggestions_and_decisions_on_them(project):
    readme = ("update the README", "and the README", "did you update the README?")
    tests = ("write tests for it", "please add tests", "add a test for that case")
    project.publish(*each_says(*CHANGESET, *readme, *tests))
    accepted, rejected, _ = project.rules()
    project.run("rules", "approve", accepted["id"])
    project.run("rules", "reject", rejected["id"])
    before = {rule["id"]: (rule["text"], rule["status"]) for rule in project.rules()}
    project.run("relearn")
    project.wait()
    assert {rule["id"]: (rule["text"], rule["status"]) for rule in project.rules()} == before
