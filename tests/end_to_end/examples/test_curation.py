import pytest

from tests.end_to_end.examples.runs import episodes, outcome, run
from thrice.pipeline.model.errors import InvalidRequest

GOAL = "deploy the shop"


def attempt(project, episode, success, lookups=1, goal="something else", **task):
    """An episode that asks for the best example for GOAL. Returns what it was given."""
    for _ in range(lookups):
        found = episodes(project, GOAL, k=1, episode=episode)
    project.publish(*run(episode, goal, "ls", success=success, **task))
    return found


def listed(project):
    return {item["episode"]: item for item in project.call("all_examples")["items"]}


def test_quality_is_the_mean_rate_until_three_tasks_have_retrieved_it(project):
    project.publish(*run("example", GOAL, "make"))
    attempt(project, "a1", False, task="a")
    attempt(project, "a2", False, task="a")
    attempt(project, "b", True, lookups=5, task="b")
    assert project.call("examples", goal=GOAL)[0]["quality"] == 2 / 4
    attempt(project, "c", False, task="c")
    assert project.call("examples", goal=GOAL)[0]["quality"] == 5 / 8


def test_a_lookup_is_joined_to_its_outcome_once_however_late(project):
    project.publish(*run("example", GOAL, "make"))
    attempt(project, "late", None)
    episodes(project, GOAL)
    assert listed(project)["example"]["retrievals"] == 0
    for _ in range(2):
        project.publish(outcome("late", False))
        assert listed(project)["example"]["retrievals"] == 1
    assert project.call("curation")["attempts"] == 2


def test_each_trajectory_of_an_episode_answers_for_its_own_lookups(project):
    project.publish(*run("example", GOAL, "make"))
    for success, lookups in ((False, 1), (True, 2), (False, 4)):
        attempt(project, "chat", success, lookups)
    assert listed(project)["example"]["quality"] == 2 / 7


def test_a_misleading_example_gives_way_to_its_rival_and_is_kept(project):
    project.publish(*run("wrong", GOAL, "true", task="t"), *run("right", GOAL, "a", "b", task="t"))
    assert [attempt(project, f"led-{n}", False) for n in range(3)] == [["wrong"]] * 3
    assert episodes(project, GOAL) == ["right"]
    assert (listed(project)["wrong"]["quality"], listed(project)["wrong"]["served"]) == (0, False)
    assert project.json("curate", "--no-best-example-only")["served"] == 2
    assert sorted(episodes(project, GOAL)) == ["right", "wrong"]


def test_a_falling_success_rate_changes_who_is_best(project):
    project.publish(*run("tried", GOAL, "a", task="t"), *run("untried", GOAL, "a", "b", task="t"))
    for number, success in enumerate((True, False, False)):
        attempt(project, f"led-{number}", success)
    assert episodes(project, GOAL, k=1) == ["untried"]
    project.publish(*(e for n in range(6) for e in run(f"lost-{n}", "other", success=False)))
    assert episodes(project, GOAL, k=1) == ["tried"]


def test_successes_with_no_task_id_are_not_rivals(project):
    project.publish(*run("one", GOAL, "a"), *run("two", GOAL, "b"))
    assert sorted(episodes(project)) == ["one", "two"]


def test_the_worst_database_is_replaced_by_the_best_and_the_leader_served(project):
    project.publish(*run("common", GOAL, "make"))
    project.call("curate", populations=3)
    project.wait()

    def tasks(numbers):
        """Each task is attempted three times, and so once for each database."""
        events = []
        for number in numbers:
            for database, success in enumerate((number < 1, number < 3, number < 2)):
                episode = f"{database}-{number}"
                assert episodes(project, GOAL, k=1, episode=episode) == ["common"]
                events += run(episode, "other", success=success, task=str(number))
        project.publish(*events)

    tasks(range(9))
    assert sorted(episodes(project)) == ["0-0", "common"]
    assert project.call("curation")["checkpoints"] == []
    tasks([9])
    state = project.call("curation")
    assert state["checkpoints"] == [
        {"tasks": 10, "rates": [0.1, 0.3, 0.2], "best": 1, "replaced": 0}
    ]
    assert state["next_checkpoint"] == 20
    best = ["1-0", "1-1", "1-2", "common"]
    assert sorted(episodes(project)) == best
    held = [sorted(episodes(project, episode=name)) for name in ("x", "y", "z", "z")]
    assert held == [best, best, *[["2-0", "2-1", "common"]] * 2]
    assert "database 1 replaced database 0" in project.run("curate").stdout

    assert project.call("curate", pool=True)["examples"] == 6
    assert project.call("curate", populations=0)["examples"] == 7


def test_a_checkpoint_can_be_called_early(project):
    with pytest.raises(InvalidRequest, match="database curation is off"):
        project.call("curate", checkpoint=True)
    with pytest.raises(InvalidRequest, match="32 or less"):
        project.call("curate", populations=100)
    project.call("curate", populations=2)
    attempt(project, "lost", False)
    attempt(project, "won", True)
    assert episodes(project) == []
    assert project.json("curate", "--checkpoint")["checkpoints"][0]["replaced"] == 0
    assert episodes(project) == ["won"]
