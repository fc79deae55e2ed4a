"""After `forget`, no byte of it is left under the data folder or in an attached folder."""

import errno
import json
import os
import sqlite3
from contextlib import closing, suppress

import pytest
import zstandard

from tests.harness import Stack, eventually, missing_command
from tests.pipeline.learner import sh
from tests.workers.maintenance.work import knowledge, run, runs
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.stores.archive import Archive
from thrice.pipeline.stores.redis import keys


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    settings = {"THRICE_LOG_LEVEL": "debug", "THRICE_HOT_PATTERNS": "1"}  # so that some go cold
    with Stack(tmp_path_factory.mktemp("forget"), **settings) as running:
        running.redis.config_set("rdbcompression", "no")  # or a search could miss what is there
        running.bystander = running.project("bystander")
        running.bystander.publish(*runs("x", "y", "z"))
        running.known = knowledge(running.bystander)
        yield running


def written_parts(path):
    """Qdrant's files are hundreds of megabytes of holes."""
    with path.open("rb", buffering=0) as file:
        end = 0
        while True:
            try:
                start = file.seek(end, os.SEEK_DATA)
            except OSError as error:
                assert error.errno == errno.ENXIO
                return
            end = file.seek(start, os.SEEK_HOLE)
            yield os.pread(file.fileno(), end - start, start)


def holders(stack, word):
    """The files with the word in them, and the archive's compressed cells."""
    found = set()
    for path in stack.root.rglob("*"):
        with suppress(OSError):  # a folder, a socket, or a file that has just gone
            if any(word.lower().encode() in data.lower() for data in written_parts(path)):
                found.add(str(path.relative_to(stack.root)))
    with closing(sqlite3.connect(stack.data / "archive.db")) as archive:
        cells = archive.execute("SELECT data FROM chunks UNION ALL SELECT data FROM attempts")
        if any(data and word.encode() in zstandard.decompress(data) for (data,) in cells):
            found.add("compressed")
    return found


def assert_gone(stack, *words):
    assert {word: holders(stack, word) for word in words} == {word: set() for word in words}
    assert knowledge(stack.bystander) == stack.known


def assert_everywhere(stack, word):
    places = " ".join(holders(stack, word))
    for place in ("appendonly", "archive.db", "memory/failures", ".learnings"):
        assert place in places
    assert "compressed" in places


def spool(stack, event):
    """For a stack that is away, so that nothing replays it."""
    folder = stack.data / "spool/elsewhere"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "1.jsonl").write_text(json.dumps(event) + "\n")


def test_a_leaked_string(project):
    stack, leaked = project.stack, "PurpleWombatTango7756"
    report = {"kind": "failure", "type": "ERROR", "cause": f"The mirror {leaked} is slow"}
    long = {"kind": "failure", "type": "ERROR", "cause": "so very " * 12 + leaked + " again" * 50}
    (project.folder / "AGENTS.md").write_text("# Ours\n")
    stack.redis.xadd(keys.EVENTS[0], {"event": f"not json {leaked}"})
    spool(stack, report)
    project.publish(*runs("a", "b", "c", goal=f"Try {leaked}", fix=f"bin/test --on {leaked}"))
    project.publish(report, report, report, long)
    assert_everywhere(stack, leaked)
    assert leaked in project.read()

    project.run("forget", "--text", input=leaked + "\n")

    assert_gone(stack, leaked, leaked[:12], leaked[-12:])
    assert [(rule["count"], rule["status"]) for rule in project.rules()] == [(3, "active")] * 2
    assert project.read().startswith("# Ours\n")
    assert "[FORGOTTEN] is slow" in project.read()
    project.call("look")  # a changed entry must not be read back as a hand-written one
    project.publish(missing_command("d"))
    assert len(project.records()) == 8


def test_the_owners_own_line_is_named_and_left(project):
    (project.folder / "AGENTS.md").write_text("Log in as Hy6Tg5Rf4Ed3.\n")
    done = project.run("forget", "--text", "Hy6Tg5Rf4Ed3", check=False)
    assert done.returncode == 1
    assert f"{project.folder}/AGENTS.md still has it" in done.stderr
    assert project.read() == "Log in as Hy6Tg5Rf4Ed3.\n"


@pytest.mark.parametrize("text", ["short", "fingerprint", "bystander"])
def test_a_string_whose_loss_would_break_the_store_is_refused(stack, text):
    with pytest.raises(InvalidRequest):
        stack.call("forget.text", leaked=text)
    assert knowledge(stack.bystander) == stack.known


def test_an_episode_leaves_the_rule_that_the_others_earn(project):
    stack = project.stack
    doomed = run("quokka-run", goal="Fix wombat totals", fix="bin/test wombat")
    doomed[1] |= {"input": "pytest wombat"}
    doomed.insert(1, {**doomed[2], "id": "habit", "input": "wombatctl sync"})
    doomed.insert(3, missing_command("quokka-run", "wombatlint"))
    project.publish(*doomed)
    project.publish(*runs("a", "b", "c"))
    spool(stack, doomed[0] | {"project": project.name})
    assert_everywhere(stack, "wombat")

    assert project.call("forget.episode", episode="quokka-run")["left"] == []
    stack.wait()

    assert_gone(stack, "wombat", "quokka-run")
    control = stack.project("control")
    control.publish(*runs("a", "b", "c"))
    assert [(r["text"], r["count"]) for r in project.rules()] == [(control.rules()[0]["text"], 3)]
    assert project.rules()[0]["text"] in project.read()
    assert sorted(record["episode"] for record in project.records()) == ["a", "b", "c"]


def test_an_episode_with_no_failure_leaves_no_command_behind(project):
    project.publish(sh("zebratool quaggadeploy", "done", episode="clean"))
    project.publish(*runs("a", "b", "c"))
    assert project.call("forget.episode", episode="clean")["left"] == []
    project.stack.wait()
    assert_gone(project.stack, "quaggadeploy")


def test_a_rule_that_needed_the_episode_goes_and_can_be_earned_again(project):
    project.publish(*runs("a", "b", "c"))
    project.run("forget", "--episode", "b")
    assert (project.rules(), project.read().strip()) == ([], "")
    assert [pattern["count"] for pattern in project.patterns()] == [2]

    project.publish(*runs("b"))
    assert project.rules() == []
    project.publish(*runs("d"))
    assert [(rule["status"], rule["in_file"]) for rule in project.rules()] == [("active", True)]


def test_a_merged_pattern_outlives_the_episode_that_began_it(project):
    project.publish(missing_command("first", "tox"))
    project.publish(missing_command("a"), missing_command("b"))
    project.call("patterns.merge", ids=[pattern["id"] for pattern in project.patterns()])
    project.call("forget.episode", episode="first")

    project.publish(missing_command("c"), missing_command("d", "tox"))
    assert [pattern["count"] for pattern in project.patterns()] == [3, 1]


def test_cold_patterns_are_reached(project):
    project.publish(*(missing_command(f"run-{n}", f"platypus{n}tool") for n in "abcd"))
    assert project.stack.redis.hlen(keys.ProjectKeys(project.name).patterns) <= 1
    project.call("forget.episode", episode="run-a")
    project.call("forget.text", leaked="platypusbtool")
    project.stack.wait()
    assert_gone(project.stack, "platypusatool", "platypusbtool")
    assert len(project.patterns()) == 3


def test_a_redis_that_will_not_rewrite_its_file_is_named(stack):
    stack.redis.execute_command("ACL", "SETUSER", "default", "-bgrewriteaof")
    try:
        [left] = stack.call("forget.text", leaked="Jk8Hg7Fd6Sa5")["left"]
    finally:
        stack.redis.execute_command("ACL", "SETUSER", "default", "+bgrewriteaof")
    assert left.startswith("Redis's disk may still have it")


def test_a_project(stack):
    project = stack.project("numbat-shop", stack.root / "folder")
    project.publish(*runs("a", "b", "c", goal="Feed the dugong", command="dugong"))
    project.call("tokens.create", scopes=["read"])
    eventually(lambda: Archive(stack.data / "archive.db").copies.get("", "tokens"))
    [journal] = project.folder.glob("memory/failures/*.md")
    journal.write_text(journal.read_text() + "\nA note of mine.\n")
    rules = project.folder / "AGENTS.md"
    rules.write_text("# Ours\n\n" + rules.read_text())
    assert_everywhere(stack, "dugong")

    assert project.run("forget", "--everything", check=False).returncode == 2
    project.run("forget", "--everything", "--project", project.name)

    assert_gone(stack, "dugong", "numbat-shop")
    assert rules.read_text().strip() == "# Ours"
    assert journal.read_text().endswith("Records\n\nA note of mine.\n")
    again = stack.project(project.name, project.folder)
    again.publish(*runs("a", "b", "c", command="dugong"))
    assert "dugong" in again.read()
