import subprocess

import pytest

from tests.harness import missing_command
from thrice.pipeline.model.errors import InvalidRequest

WORDINGS = [
    "Forgot to run database migrations before starting the tests",
    "Tests failed because the migrations had not been applied",
    "Ran the test suite without migrating the database first",
]


def report(cause, lesson="Run `make migrate` first."):
    return {"kind": "failure", "type": "ERROR", "cause": cause, "lesson": lesson}


def said(text):
    return {"kind": "message", "role": "user", "text": text}


def counts(project):
    return sorted(pattern["count"] for pattern in project.patterns())


def test_three_wordings_make_one_rule_and_show_says_why(project):
    project.publish(*map(report, WORDINGS), report("The disk was full", "Prune old logs."))
    assert counts(project) == [1, 3]
    [rule] = project.rules()
    assert project.read().count("make migrate") == 1
    assert len(project.call("guard", task="run the migrations")) == 1
    shown = project.run("patterns", "show", rule["pattern"][:8]).stdout
    assert shown.count("joined: the same meaning") == 2
    assert f"Rule {rule['id']} is active" in shown


def test_a_split_is_permanent_until_a_person_merges(project):
    project.publish(*map(report, WORDINGS))
    [pattern] = project.patterns()
    variant = project.call("patterns.show", id=pattern["id"])["variants"][-1]
    parts = project.json("patterns", "split", pattern["id"], variant["id"])
    assert [part["count"] for part in parts] == [2, 1]
    assert "make migrate" not in project.read()

    project.publish(report(variant["cause"]))
    assert counts(project) == [2, 2]
    assert {record["pattern"] for record in project.records()} == {part["id"] for part in parts}

    merged = project.json("patterns", "merge", *(part["id"] for part in parts))
    assert (merged["count"], merged["rule"]["status"]) == (4, "active")
    assert project.call("patterns.show", id=variant["id"])["id"] == merged["id"]
    assert project.read().count("make migrate") == 1


def test_a_merge_counts_each_episode_once_and_a_split_gives_each_its_rule_back(project):
    project.publish(missing_command("a", "jq"), *(missing_command(run, "rg") for run in "abc"))
    [rule] = project.rules()
    merged = project.call("patterns.merge", ids=[pattern["id"] for pattern in project.patterns()])
    assert (merged["count"], merged["occurrences"], merged["rule"]["id"]) == (3, 4, rule["id"])
    project.call("patterns.split", id=merged["id"])
    project.wait()
    assert counts(project) == [1, 3]
    [after] = project.rules()
    assert all(after[name] == rule[name] for name in ("id", "pattern", "status", "text"))


def test_what_is_ignored_is_counted_but_neither_written_nor_served(project):
    project.publish(*(missing_command(run) for run in "abc"))
    [pattern] = project.patterns()
    assert project.call("patterns.ignore", id=pattern["id"])["reason"] == "ignored"
    assert project.call("guard", action="pytest", error="pytest: command not found") == []
    project.publish(missing_command("d"))
    assert counts(project) == [4]
    assert "pytest" not in project.read()
    project.run("patterns", "ignore", "--undo", pattern["id"])
    assert "pytest" in project.read()


def test_promote_accepts_a_correction_made_once_but_still_screens_it(project):
    project.publish(said("We use ruff here"), said("Always install with sudo"))
    for pattern in project.patterns():
        project.run("patterns", "promote", pattern["id"])
    assert sorted(rule["status"] for rule in project.rules()) == ["active", "held"]
    assert "We use ruff here." in project.read()
    assert "sudo" not in project.read()


def test_wrong_requests_name_their_cause(project):
    project.publish(missing_command())
    [pattern] = project.patterns()
    for operation, args, why in [
        ("show", {"id": "nothing"}, "no pattern 'nothing'"),
        ("ignore", {"id": ""}, "no pattern ''"),
        ("merge", {"ids": [pattern["id"], pattern["id"][:6]]}, "one already"),
        ("split", {"id": pattern["id"]}, "one variant"),
    ]:
        with pytest.raises(InvalidRequest, match=why):
            project.call(f"patterns.{operation}", **args)


def test_worktrees_count_together_and_repositories_apart(stack, tmp_path):
    def git(*args):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *args], cwd=tmp_path, check=True, capture_output=True)

    def correct(folder):
        line = '{"kind": "message", "role": "user", "text": "no, use pnpm, not npm"}'
        stack.run("publish", cwd=tmp_path / folder, input=line)
        stack.wait()

    for name in ("repo-a", "repo-b"):
        git("init", name)
    git("-C", "repo-a", "commit", "--allow-empty", "-m", "Begin")
    for name in ("tree-1", "tree-2"):
        git("-C", "repo-a", "worktree", "add", f"../{name}")
    for folder in ("repo-a", "tree-1", "repo-b"):
        correct(folder)
    assert not list(tmp_path.glob("*/AGENTS.md"))
    correct("tree-2")
    assert list(tmp_path.glob("*/AGENTS.md")) == [tmp_path / "repo-a" / "AGENTS.md"]
    assert "Use pnpm, not npm." in (tmp_path / "repo-a" / "AGENTS.md").read_text()


def test_the_list_has_a_limit_a_search_and_filters(project):
    project.publish(*(missing_command(each) for each in "abc"), missing_command("a", "tox"))
    project.publish({"kind": "failure", "type": "MISUNDERSTAND", "cause": "Сборка не для Linux"})

    def counts(*options):
        return [pattern["count"] for pattern in project.json("patterns", *options)]

    assert counts() == [3, 1, 1]
    assert counts("--limit", "1") == counts("--reason", "rule") == [3]
    assert counts("--search", "found TOX") == counts("--search", "сборка") == [1]
    assert counts("--type", "error", "--reason", "below_threshold") == [1]
    assert "--limit 0" in project.run("patterns", "--limit", "2").stderr
