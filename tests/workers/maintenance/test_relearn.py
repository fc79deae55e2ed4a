"""Learning again from the archive, on a real stack."""

import os
import signal
import threading
from pathlib import Path

import pytest

from tests.harness import Project, Stack, eventually, missing_command
from tests.pipeline.learner import sh
from thrice.pipeline.stores.redis.keys import ProjectKeys

HISTORY = Path(__file__).with_name("format-1-history.zip")


def fails(command, error, *episodes):
    return [sh(command, error, 1, episode=episode) for episode in episodes or (None,) * 3]


def by_text(project, words):
    [rule] = [rule for rule in project.rules() if words in rule["text"]]
    return rule


def knowledge(project):
    rules = [(r["id"], r["text"], r["status"], r["count"]) for r in project.rules()]
    patterns = sorted(
        (p["id"], p["count"], p["occurrences"], p["text"]) for p in project.patterns()
    )
    return sorted(rules), patterns, [(r["id"], r["pattern"]) for r in project.records()]


def suggested(project):
    return project.name in [each["project"] for each in project.call("status")["relearn"]]


def test_the_same_learner_changes_nothing(project):
    fixed = [missing_command(e) for e in "abc"] + [sh("uv run pytest tests", episode="a")]
    project.publish(*fixed, *fails("./frob", "jammed"), *fails("./once", "odd", "z"))
    before, file, journal = knowledge(project), project.read(), [*project.folder.glob("memory/*/*")]
    texts = [path.read_text() for path in journal]
    assert "stay as they are" in project.run("relearn").stdout
    assert (knowledge(project), project.read()) == (before, file)
    assert [path.read_text() for path in journal] == texts
    assert not suggested(project)


@pytest.mark.parametrize("episodes", ["abc", ""])
def test_changed_settings_apply_to_what_is_already_there(project, episodes):
    project.publish(*fails("zig build", "the comptime is odd", *episodes))
    project.publish(*(sh("./sync", "SYNC REJECTED", episode=e) for e in episodes or [None] * 3))
    [rule] = project.rules()
    settings = '[detect]\nwork = ["zig build"]\nerrors = ["SYNC REJECTED"]\n'
    (project.folder / "thrice.toml").write_text(settings)

    planned = project.json("relearn", "--dry-run")
    assert [each["id"] for each in planned["withdrawn"]] == [rule["id"]]
    assert "settings call it work" in planned["withdrawn"][0]["why"]
    assert project.rules() == [rule]

    project.run("publish")
    assert suggested(project)
    assert project.json("relearn") == planned | {"dry_run": False}
    assert "zig" not in project.read()
    assert "SYNC REJECTED" in project.read()
    assert not suggested(project)


def test_status_suggests_it_for_the_project_at_hand_however_many_there_are(tmp_path):
    with Stack(tmp_path) as stack:
        stack.send([missing_command(project=f"api-{number}") for number in range(120)])
        project = stack.project("web")
        project.publish(*fails("zig build", "the comptime is odd", *"abc"))
        (project.folder / "thrice.toml").write_text('[detect]\nwork = ["zig build"]\n')
        project.run("publish")
        assert suggested(project)


def test_a_rule_keeps_its_id_when_its_fingerprint_changes(project):
    project.publish(*fails("./push", "No route to host", *"abc"))
    [old] = project.rules()
    (project.folder / "thrice.toml").write_text('[detect.groups]\n"VPN" = ["no route to"]\n')
    assert [each["id"] for each in project.json("relearn")["reworded"]] == [old["id"]]
    project.publish(*fails("./push", "No route to host", "d"))
    [new] = project.rules()
    assert (new["id"], new["count"], new["pattern"] != old["pattern"]) == (old["id"], 4, True)
    assert project.read().count("No route to host` (VPN)") == 1


def test_every_decision_of_a_person_stands(project):
    for name in ("edited", "retired", "pinned", "ignored", "one", "other"):
        project.publish(*fails(f"./{name}", f"the {name} lever is stuck", *"abc"))
    for tool in ("left", "right"):
        for run in "abc":
            project.publish(
                missing_command(tool + run, tool), sh(f"uv run {tool} tests", episode=tool + run)
            )
    project.publish(*fails("./promoted", "rare", "a"))
    rule = {
        name: by_text(project, f"./{name}")
        for name in ("edited", "retired", "pinned", "ignored", "one", "other")
    }
    project.call("rules.edit", rule=rule["edited"]["id"], text="Oil the lever.")
    project.call("rules.enforce", rule=rule["edited"]["id"], command="./edited")
    project.call("rules.retire", rule=rule["retired"]["id"], why="not ours")
    project.call("rules.pin", rule=rule["pinned"]["id"])
    project.call("rules.add", text="Write a changeset.")
    project.call("patterns.ignore", id=rule["ignored"]["pattern"])
    project.call("patterns.merge", ids=[rule["one"]["pattern"], rule["other"]["pattern"]])
    project.call("patterns.split", id=by_text(project, "uv run")["pattern"])
    project.call("patterns.promote", id=project.records()[-1]["pattern"])
    project.wait()

    def decisions():
        names = ("id", "text", "status", "why", "edited", "pinned", "enforced", "in_file")
        return sorted([rule[name] for name in names] for rule in project.rules())

    before, file = decisions(), project.read()
    project.run("relearn")
    assert (decisions(), project.read()) == (before, file)

    # Even where the events are no failures any more.
    (project.folder / "thrice.toml").write_text('[detect]\nignore = ["./edited", "./pinned"]\n')
    for _ in range(2):
        project.run("relearn")
        assert decisions() == before


def test_a_decision_outlives_a_setting_that_hid_its_failure(project):
    task = {"kind": "task", "goal": "Mend the zeppelin", "episode": "a"}
    project.publish(task, *fails("./push", "the lever is stuck", *"abc"))
    [rule] = project.rules()
    project.call("rules.retire", rule=rule["id"])
    for settings in ('[detect]\nignore = ["./push"]\n', ""):
        (project.folder / "thrice.toml").write_text(settings)
        project.run("relearn")
        assert [(each["id"], each["status"]) for each in project.rules()] == [
            (rule["id"], "retired")
        ]
        if settings:
            stored = project.stack.redis.hvals(ProjectKeys(project.name).patterns)
            assert stored
            assert not any(b"zeppelin" in pattern for pattern in stored)


def test_a_pinned_rule_follows_most_of_its_events(project):
    project.publish(*fails("./push", "via gateway\nerror: the lever is stuck", *"abc"))
    project.publish(*fails("./push", "error: the lever is stuck", "d"))
    [rule] = project.rules()
    project.call("rules.pin", rule=rule["id"])
    (project.folder / "thrice.toml").write_text('[detect.groups]\n"VPN" = ["via gateway"]\n')
    project.run("relearn")
    assert [(r["id"], r["status"], r["count"]) for r in project.rules()] == [
        (rule["id"], "active", 3)
    ]


def test_decided_rules_with_one_remedy_stay_apart(project):
    for tool in ("left", "right"):
        project.publish(*(missing_command(tool + run, tool) for run in "abc"))
        project.call("rules.pin", rule=by_text(project, tool)["id"])
    for tool in ("left", "right"):
        project.publish(*(sh(f"uv run {tool} tests", episode=tool + run) for run in "abc"))
    before = knowledge(project)
    project.run("relearn")
    assert knowledge(project) == before
    assert [count for *_, count in before[0]] == [3, 3]


def test_nothing_is_lost_or_doubled_beside_live_traffic(project):
    def publish():
        for number in range(300):
            project.stack.send([missing_command(f"run-{number}", id=str(number))], project.name)

    sender = threading.Thread(target=publish)
    project.publish(missing_command("first"))
    sender.start()
    while sender.is_alive():
        project.call("relearn")
    project.call("relearn")
    publish()
    project.wait()
    [pattern] = project.patterns()
    assert (pattern["count"], pattern["occurrences"], len(project.records())) == (301, 301, 301)


@pytest.mark.parametrize("step", ["put", "replace"])
def test_a_keeper_that_is_killed_leaves_all_or_nothing(tmp_path, step):
    """It dies once the new rows are staged: before Redis commits, or just after."""
    moment = "return" if step == "put" else "call"
    (tmp_path / "sitecustomize.py").write_text(f"""
import os, sys
if "up" in sys.orig_argv or "thrice.workers.runtime.stack.supervisor" in " ".join(sys.orig_argv):
    import threading
    def die(frame, event, _):
        code = frame.f_code
        if code.co_name == "{step}" and code.co_filename.endswith("staging.py"):
            if event == "{moment}" and os.path.exists("{tmp_path}/armed"):
                os.unlink("{tmp_path}/armed")
                os.kill(os.getpid(), {signal.SIGKILL})
    threading.setprofile(die)
""")
    with Stack(tmp_path, PYTHONPATH=str(tmp_path)) as stack:
        shop = stack.project("shop")
        shop.publish(*fails("./push", "No route to host", *"abc"))
        shop = stack.project("shop", detect={"groups": {"VPN": ["no route to"]}})
        shop.wait()
        before, [keeper] = knowledge(shop), stack.pids("keeper")
        (tmp_path / "armed").touch()
        threading.Thread(target=lambda: shop.run("relearn", check=False), daemon=True).start()
        eventually(
            lambda: not (tmp_path / "armed").exists() and stack.pids("keeper") not in ([], [keeper])
        )
        assert not os.path.exists(f"/proc/{keeper}")
        shop.wait()

        [rule], [pattern] = shop.rules(), shop.patterns()
        assert (rule["id"], rule["count"], pattern["id"]) == (before[0][0][0], 3, rule["pattern"])
        assert [record["pattern"] for record in shop.records()] == [pattern["id"]] * 3
        assert (knowledge(shop) == before) == (step == "put")
        assert ("(VPN)" in shop.read()) == (step == "replace")
        shop.call("relearn")
        assert "(VPN)" in shop.rules()[0]["text"]
        assert not stack.redis.exists(ProjectKeys("shop").relearned)


def test_a_store_of_format_1_opens_whole_and_gains_from_relearning(tmp_path):
    with Stack(tmp_path) as stack:
        stack.call("restore", path=str(HISTORY))
        stack.wait()
        shop = Project(stack, "shop", stack.data / "projects/shop")
        old = {rule["id"]: rule for rule in shop.rules()}
        assert all(
            rule["text"] in shop.read() for rule in old.values() if rule["status"] == "active"
        )
        assert "Use `uv run pytest <path>` instead." in shop.read()
        assert "thrice relearn" in shop.run("status").stdout
        junk, mended, lone = (by_text(shop, words) for words in ("zig", "uv run", "jammed"))
        assert shop.call("rules.show", rule=mended["id"])["for"] == [
            "the remedy worked in 3 of 3 tries"
        ]

        done = shop.json("relearn")
        assert [rule["id"] for rule in done["withdrawn"]] == [junk["id"]]
        assert [rule["id"] for rule in done["reworded"]] == [mended["id"]]
        assert ["errcheck" in rule["text"] for rule in done["added"]] == [True]
        assert by_text(shop, "jammed") == lone
        assert by_text(shop, "Ask before")["edited"]
        assert by_text(shop, "quota")["status"] == "retired"
        assert "zig" not in shop.read()
        assert "thrice relearn" not in shop.run("status").stdout
