import json
import shutil

from tests.end_to_end.rules.failures import DATABASE, FONTS, commit, git, reports, write_down
from tests.harness import eventually
from tests.pipeline.files.samples import without_line
from thrice.pipeline.rules.pattern_keys import pattern_key


def test_the_third_report_fills_every_layer_and_the_fourth_leaves_the_rule_file_alone(project):
    git(project.folder, "init")
    project.publish(*reports(DATABASE))
    written = (project.folder / "AGENTS.md").stat().st_mtime_ns
    project.publish(*reports(DATABASE, 1))
    assert (project.folder / "AGENTS.md").stat().st_mtime_ns == written
    assert project.read().count(DATABASE[1]) == 1
    assert git(project.folder, "status", "--porcelain") == "?? AGENTS.md\n"

    key = pattern_key("ERROR", DATABASE[0])
    summary = json.loads(project.read(".learnings/summary.json"))
    assert (summary["total_failures"], summary["by_type"]) == (4, {"ERROR": 4})
    assert summary["patterns"] == {key: {"count": 4, "type": "ERROR"}}
    (promotable,) = json.loads(project.read(".learnings/promotable.json"))
    assert (promotable["pattern_key"], promotable["suggested_rule"]) == (key, DATABASE[1])
    assert json.loads(project.read(".learnings/promoted.json"))["promoted_keys"] == [key]
    assert key in project.read(".learnings/repeated-patterns.md")
    assert DATABASE[0] in project.read(".learnings/by-type/error.md")
    assert len(project.records()) == 4


def test_changes_by_hand_are_noticed_with_no_command(project):
    project.publish(*reports(DATABASE))
    project.publish(*reports(FONTS))
    text = without_line(project.read(), FONTS[1]).replace(DATABASE[1], "Source .envrc first.")
    (project.folder / "AGENTS.md").write_text(text)
    eventually(lambda: project.rules()[1]["status"] == "retired")
    project.publish(*reports(FONTS))
    assert [rule["text"] for rule in project.rules()] == ["Source .envrc first.", FONTS[1]]
    assert FONTS[1] not in project.read()


def test_hand_written_records_are_counted_at_once_and_only_once(project):
    path = write_down(project.folder, DATABASE, "9:05", "10:00")
    eventually(lambda: len(project.records()) == 2)
    write_down(project.folder, DATABASE, "11:00")
    before = path.read_text()
    eventually(lambda: DATABASE[1] in project.read())
    project.wait()
    assert path.read_text() == before
    (path.parent / "archive").mkdir()
    path.rename(path.parent / "archive" / path.name)
    project.wait()
    assert [rule["count"] for rule in project.rules()] == [3]


def test_an_entry_that_is_still_being_written_waits_for_its_fields(project):
    path = write_down(project.folder, DATABASE)
    path.write_text("## 10:00 - [ERROR] Migration\n")
    project.wait()
    with path.open("a") as file:
        file.write("- **Cause:** no database\n- **Lesson:** Start it.\n")
    project.wait()
    assert [record["cause"] for record in project.records()] == ["no database"]


def test_a_damaged_file_is_named_and_the_others_are_written(stack):
    project = stack.project("damaged", target_file=["AGENTS.md", "CLAUDE.md"])
    (project.folder / "AGENTS.md").write_text(damaged := "<!-- thrice:end -->\n")
    project.publish(*reports(DATABASE))
    assert project.read() == damaged
    assert DATABASE[1] in project.read("CLAUDE.md")
    assert "AGENTS.md is left untouched: the marker" in project.run("wait").stderr
    (project.folder / "AGENTS.md").write_text("# Mended\n")
    eventually(lambda: DATABASE[1] in project.read() and not project.call("status")["notices"])


def test_an_older_branch_is_left_clean_and_retires_nothing(project):
    git(project.folder, "init")
    project.publish(*reports(DATABASE))
    commit(project.folder)
    project.publish(*reports(FONTS))
    commit(project.folder)
    git(project.folder, "checkout", "HEAD~")
    project.wait()
    assert [rule["status"] for rule in project.rules()] == ["active", "active"]
    assert git(project.folder, "status", "--porcelain") == ""


def test_a_deleted_file_shows_in_the_list_and_sync_writes_it_again(project):
    project.publish(*reports(DATABASE))
    (project.folder / "AGENTS.md").unlink()
    eventually(lambda: "`thrice sync` writes it" in project.run("rules").stdout, 10)
    assert project.read() == ""
    project.run("sync")
    assert [rule["in_file"] for rule in project.rules()] == [True]
    assert "1 rule from another store" in project.run("rules", "--project", "elsewhere").stderr


def test_writing_waits_for_the_end_of_a_merge(project):
    git(project.folder, "init")
    commit(project.folder)
    git(project.folder, "checkout", "-b", "side")
    commit(project.folder)
    git(project.folder, "checkout", "main")
    git(project.folder, "merge", "--no-ff", "--no-commit", "side")
    project.publish(*reports(DATABASE))
    assert project.read() == ""
    assert "until the merge is over" in project.call("status")["notices"][0]
    commit(project.folder)
    eventually(lambda: DATABASE[1] in project.read())


def test_a_deleted_folder_is_not_made_again(project):
    project.publish(*reports(DATABASE))
    shutil.rmtree(project.folder)
    project.publish(*reports(FONTS))
    assert not project.folder.exists()
    assert [rule["status"] for rule in project.rules()] == ["active", "active"]


def test_two_clones_that_merge_their_folders_count_nothing_twice(stack, tmp_path):
    """Each clone has a project of its own here, as it would have a store of its own."""
    mine = stack.project("clone-mine", tmp_path / "mine")
    git(mine.folder, "init")
    for shared in ("memory/failures", ".learnings"):
        (mine.folder / shared).mkdir(parents=True)
        (mine.folder / shared / ".gitkeep").touch()
    commit(mine.folder)
    git(tmp_path, "clone", "mine", "theirs")
    theirs = stack.project("clone-theirs", tmp_path / "theirs")
    mine.publish(*reports(DATABASE, 2))
    theirs.publish(*reports(DATABASE, 2), *reports(FONTS))
    for clone in (mine, theirs):
        commit(clone.folder)

    git(mine.folder, "pull", "--no-rebase", theirs.folder, "main", check=False)
    (day,) = (mine.folder / "memory/failures").glob("*.md")
    assert "<<<<<<<" in day.read_text()
    mine.wait()
    resolved = day.read_text()
    for mark in ("<<<<<<<", "=======", ">>>>>>>"):
        resolved = without_line(resolved, mark)
    day.write_text(resolved)
    git(mine.folder, "checkout", "--theirs", ".learnings")
    commit(mine.folder)
    mine.run("sync")
    assert len(mine.records()) == 2
    mine.publish(*reports(DATABASE, 1))
    assert [mine.read().count(topic[1]) for topic in (DATABASE, FONTS)] == [1, 1]
