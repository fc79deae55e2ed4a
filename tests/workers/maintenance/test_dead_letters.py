"""Dead letters can be read, tried again and cleared."""

import json

from tests.harness import missing_command
from thrice.pipeline.stores.redis import keys


def own(project):
    return [item for item in project.json("dead-letters", "list") if project.name in item["event"]]


def test_one_that_is_still_bad_stays_until_it_is_cleared(project):
    entry = json.dumps({"kind": "stpe", "project": project.name, "password": "hunter2hunter2"})
    project.stack.redis.xadd(keys.EVENTS[3], {"event": entry})
    project.wait()
    [letter] = own(project)
    assert "kind must be" in letter["reason"]
    assert "hunter2" not in letter["event"]

    again = project.run("dead-letters", "replay", letter["id"], check=False)
    assert (again.returncode, "kind must be" in again.stderr) == (1, True)
    assert project.call("dead_letters.clear", ids=[letter["id"]]) == {"cleared": 1}
    gone = project.run("dead-letters", "replay", letter["id"], check=False)
    assert "there is no dead letter" in gone.stderr


def test_those_that_an_earlier_release_failed_on_are_counted_once_replayed(project):
    redis, ids = project.stack.redis, []
    for n in range(250):  # more than a page
        event = json.dumps(missing_command(f"run-{n}", project=project.name))
        ids.append(redis.xadd(keys.DEAD_LETTERS, {"reason": "failed", "event": event}).decode())
    assert [letter["id"] for letter in own(project)] == ids

    assert project.call("dead_letters.replay", ids=ids)["replayed"] == 250
    project.wait()
    assert [rule["count"] for rule in project.rules()] == [250]
    assert own(project) == []
