import json

from tests.end_to_end.examples.runs import episodes, run
from tests.harness import Stack

SEED = {
    "goal": "count the orders",
    "plan": "find the table",
    "steps": [
        {"observation": "a database", "reasoning": "guess", "action": "SELECT * FROM order"},
        {"observation": "Error: no such table", "reasoning": "plural", "action": "FROM orders"},
    ],
}


def test_seeds_are_served_as_written_once_and_count_as_nothing_else(project):
    (project.folder / "seeds.jsonl").write_text(f'{json.dumps(SEED)}\n{{"steps": []}}\n')
    done = project.run("seed", "seeds.jsonl", check=False)
    assert done.returncode == 1
    assert "line 2: Object missing required field `goal`" in done.stderr
    exported = project.run("export", "seeds").stdout
    assert json.loads(exported) == SEED
    assert project.json("seed", input=exported) == {"accepted": 1, "refused": 0}
    [found] = project.call("examples", goal="how many orders")
    assert {name: found[name] for name in SEED} == SEED
    assert (project.records(), project.call("curation")["attempts"]) == ([], 0)


def test_an_outcome_can_be_given_late_and_only_once(project):
    project.publish(*run("pr-7", "add a coupon field", "make", success=None))
    assert project.json("outcome", "pr-7", "--success")["example"]
    assert episodes(project) == ["pr-7"]
    for episode, cause in (("pr-7", "a success already"), ("pr-8", "no episode 'pr-8'")):
        done = project.run("outcome", episode, "--failure", check=False)
        assert done.returncode == 1
        assert cause in done.stderr


def test_the_finetuning_file_has_each_tasks_best_example_and_no_secret(project):
    connect = {"input": "psql postgres://app:hunter2secret@db/shop", "output": "ready"}
    project.publish(
        *run("slow", "count the orders", "a", "b", "c", task="t"),
        *run("quick", "count the orders", connect | {"reasoning": "connect"}, "count", task="t"),
        *run("lost", "drop the orders", "a", success=False),
        *run("idle", "say hello"),
    )
    done = project.run("export", "finetune")
    assert "1 exported; 1 left out for no steps" in done.stderr
    assert "hunter2" not in done.stdout
    messages = json.loads(done.stdout)["messages"]
    assert [m["role"] for m in messages] == ["system", *["user", "assistant"] * 2]
    assert messages[1]["content"] == "Goal: count the orders"
    assert messages[2]["content"].startswith("Thought: connect\nAction: psql postgres://")
    assert [m["content"] for m in messages[3:]] == ["Observation: ready", "Action: count"]


def test_a_prediction_needs_data_and_then_tells_easy_from_hard(project):
    assert "too little data: 0 succeeded" in project.run("predict", "list the orders").stdout
    kinds = {"list the orders of customer": True, "prove the prime conjecture number": False}
    events = [
        event | {"agent": "small"}
        for goal, success in kinds.items()
        for number in range(25)
        for event in run(f"{success}-{number}", f"{goal} {number}", success=success)
    ]
    project.publish(*events)
    easy = project.call("predict", goal="list a customer's orders", agent="small")
    hard = project.call("predict", goal="prove a conjecture about primes", agent="small")
    assert hard["chance"] < 0.3 < 0.7 < easy["chance"]
    assert (easy["attempts"], easy["successes"], easy["why"]) == (50, 25, None)
    assert project.call("predict", goal="list the orders", agent="large")["chance"] is None


def test_a_rival_takes_the_place_of_a_forgotten_example(tmp_path):
    with Stack(tmp_path) as stack:
        shop = stack.project("shop")
        shop.publish(*run("short", "pay", "a", task="t"), *run("long", "pay", "a", "b", task="t"))
        assert episodes(shop) == ["short"]
        shop.run("forget", "--episode", "short")
        shop.wait()
        assert episodes(shop) == ["long"]
