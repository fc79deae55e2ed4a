import pytest

from tests.harness import missing_command
from thrice.pipeline.model.errors import InvalidRequest


def everything(project, view, **args):
    items, after = [], None
    while True:
        page = project.call(f"dashboard.{view}", after=after, **args)
        items, after = items + page["items"], page["next"]
        if after is None:
            return items


def test_pages_hold_everything_once_even_with_equal_times_and_counts(project):
    names = [f"tool{a}{b}" for a in "ghijk" for b in "lmnopqrstu"]
    project.publish(*(missing_command(name, name, time=1_700_000_000) for name in names))
    assert sorted(each["episode"] for each in everything(project, "episodes")) == names
    assert sorted(each["episode"] for each in everything(project, "failures")) == names
    assert everything(project, "patterns") == project.patterns()


def test_a_long_episode_comes_in_order_with_its_failures(project):
    said = [{"kind": "message", "role": "assistant", "text": str(n)} for n in range(230)]
    project.publish(*(each | {"episode": "long"} for each in said), missing_command("long"))
    events = everything(project, "episode", episode="long")
    assert [event["text"] for event in events[:-1]] == [each["text"] for each in said]
    assert not project.call("dashboard.episode", episode="long")["records"]
    [record] = project.call("dashboard.episode", episode="long", after=200)["records"]
    assert record["event"] == events[-1]["id"]
    with pytest.raises(InvalidRequest, match="no such episode"):
        project.call("dashboard.episode", episode="other")


def test_a_filter_takes_its_words_literally(project):
    causes = ["Disk is 100% full", 'Cannot open "C:\\temp"', "빌드 실패", "snake_case was expected"]
    project.publish(*({"kind": "failure", "type": "ERROR", "cause": cause} for cause in causes))

    def found(words):
        return [each["cause"] for each in everything(project, "patterns", words=words)]

    for words, cause in zip(("%", '"c:\\t', "실패", "_"), causes, strict=True):
        assert found(words) == [cause]
    assert found("fingerprint") == found("' OR 1=1 --") == []


def test_ordinary_work_is_not_said_to_near_a_rule(project):
    red = "FAILED tests/test_cart.py::test_total - AssertionError: assert 1 == 2"
    project.publish(
        missing_command("a", "terraform"), missing_command("b", output=red, exit_code=1)
    )
    overview = project.call("dashboard.overview")
    assert overview["patterns"] == 2
    assert ["terraform" in each["cause"] for each in overview["nearing"]] == [True]


def test_an_event_picks_the_page_that_holds_it(project):
    said = [
        {"kind": "message", "role": "assistant", "id": f"e{n}", "text": "ok"} for n in range(201)
    ]
    project.publish(*(each | {"episode": "long"} for each in said))
    for number, first in ((0, 0), (99, 0), (100, 100), (200, 200)):
        page = project.call("dashboard.episode", episode="long", event=f"e{number}")
        assert page["first"] == first
        assert page["items"][number - first]["id"] == f"e{number}"
    assert (page["previous"], page["next"]) == (100, None)


def test_a_search_of_episodes_is_paged(project):
    goals = {f"run-{n:02}": "Почини корзину" if n % 2 else "Add a coupon" for n in range(60)}
    project.publish(*({"kind": "task", "episode": id, "goal": goal} for id, goal in goals.items()))
    found = everything(project, "episodes", words="корзину почини")
    assert sorted(each["episode"] for each in found) == list(goals)[1::2]
    assert not everything(project, "episodes", words="coupon", outcome="success")


def test_the_first_releases_callers_get_its_shapes_and_a_patterns_true_state(project):
    project.publish(*(missing_command(run, time=1_700_000_000) for run in "abc"))
    for episode in (
        everything(project, "episodes")[0],
        project.call("dashboard.episode", episode="a"),
    ):
        assert (episode["started"], episode["ended"]) == (1_700_000_000, 1_700_000_000)
        assert {"seq", "agent", "goal", "events", "success", "finished", "failures"} < set(episode)
    project.call("rules.retire", rule=project.rules()[0]["id"])
    assert [each["reason"] for each in everything(project, "patterns")] == ["retired"]


def test_a_slip_with_a_tool_is_not_said_never_to_have_worked(project):
    edit = {"kind": "step", "tool": "Edit", "input": {"file_path": "cart.py"}}
    slip = edit | {"output": "String to replace not found in file.", "error": True}
    project.publish(*(each | {"episode": run} for run in "abc" for each in (slip, edit)))
    shown = project.call("patterns.show", id=project.patterns()[0]["id"])
    assert (shown["for"], shown["against"]) == ([], [shown["why"]])


def test_the_lookup_box_masks_its_text_as_guard_does(project):
    error = "Error: card 4111 1111 1111 1111 of ana@acme.io (+1 415 555 0132) was declined"
    project.publish(*(missing_command(run, output=error, exit_code=1) for run in "abc"))
    advice = project.call("guard", error=error)
    assert advice[0]["score"] == 1
    assert project.call("guard.preview", text=error)["error"] == advice
