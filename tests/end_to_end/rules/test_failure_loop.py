import json
import uuid

import pytest

from tests.end_to_end.rules.failures import DATABASE, FONTS, LOCALE, snapshot, write_down
from tests.harness import Project, Stack
from tests.pipeline.files.samples import without_line
from thrice.pipeline.rules.pattern_keys import pattern_key

THRICE_OVER = ("9:05", "10:00", "11:00")


@pytest.fixture
def user(stack, tmp_path):
    """A folder that no command has attached yet."""
    return Project(stack, f"loop-{uuid.uuid4().hex[:8]}", tmp_path)


def list_keys(folder, *topics):
    (folder / ".learnings").mkdir(exist_ok=True)
    keys = [pattern_key("ERROR", cause) for cause, _ in topics]
    (folder / ".learnings/promoted.json").write_text(json.dumps({"promoted_keys": keys}))


def test_a_key_is_the_start_of_the_md5_of_the_tidied_cause():
    assert pattern_key("ERROR", "  Hello \n WORLD ") == "ERROR:5eb63bbb"


def test_previews_write_nothing_and_start_no_stack(tmp_path):
    user = Project(Stack(tmp_path), "preview", tmp_path / "shop")
    write_down(user.folder, DATABASE, *THRICE_OVER[:2])
    write_down(user.folder, (DATABASE[0].upper(), ""), "8:00", day="2026-05-06")
    write_down(user.folder, FONTS, "12:00")
    before = snapshot(tmp_path)
    report = user.json("sync")
    assert (report["total_entries"], report["by_type"]) == (4, {"ERROR": 4})
    assert report["by_date"] == {"2026-05-04": 3, "2026-05-06": 1}
    key = pattern_key("ERROR", DATABASE[0])
    assert list(report["repeated_patterns"]) == [key]
    assert report["patterns"][key]["last_seen"] == "2026-05-06"
    assert report["patterns"][key]["representative_lesson"] == DATABASE[1]
    said = user.run("promote", "--dry-run").stdout
    assert DATABASE[1] in said
    assert FONTS[1] not in said
    assert snapshot(tmp_path) == before


def test_settings_come_from_flags_then_variables_then_the_file(user):
    write_down(user.folder, DATABASE, "9:05", "10:00")
    (user.folder / "memory").rename(user.folder / "notes")
    settings = {"failures_dir": "notes/failures", "min_count": 5, "target_file": "RULES.md"}
    (user.folder / ".failure-loop.json").write_text(json.dumps(settings))
    user.run("promote", "--format", "plain", AFL_MIN_COUNT="2", AFL_FORMAT="cursorrules")
    assert f"- **Rule:** {DATABASE[1]}\n- **Count:** 2x" in user.read("RULES.md")
    assert not (user.folder / "AGENTS.md").exists()
    assert not (user.folder / "memory").exists()


def test_keys_promoted_before_are_honoured_and_force_forgets_none(user):
    for topic in (DATABASE, FONTS):
        write_down(user.folder, topic, *THRICE_OVER)
    list_keys(user.folder, DATABASE, LOCALE)
    user.run("sync")
    assert "promoted.json lists it" in user.run("promote").stdout
    assert [user.read().count(topic[1]) for topic in (DATABASE, FONTS)] == [0, 1]
    user.run("promote", "--force")
    assert [user.read().count(topic[1]) for topic in (DATABASE, FONTS)] == [1, 1]
    assert len(json.loads(user.read(".learnings/promoted.json"))["promoted_keys"]) == 3


def test_a_deleted_rule_stays_out_until_its_key_is_taken_out(user):
    write_down(user.folder, DATABASE, *THRICE_OVER)
    user.run("promote")
    (user.folder / "AGENTS.md").write_text(without_line(user.read(), DATABASE[1]))
    user.run("promote")
    assert DATABASE[1] not in user.read()
    list_keys(user.folder)
    user.run("promote")
    assert user.read().count(DATABASE[1]) == 1


def test_promote_works_from_the_old_tools_list_alone(user):
    cause, lesson = DATABASE
    item = {"pattern_key": pattern_key("ERROR", cause), "type": "ERROR", "count": 4}
    item |= {"cause": cause, "suggested_rule": lesson, "first_seen": "2026-05-04"}
    (user.folder / ".learnings").mkdir()
    (user.folder / ".learnings/promotable.json").write_text(json.dumps([item]))
    user.run("promote", "--target", "docs/CLAUDE.md")
    assert [rule["count"] for rule in user.json("promote")] == [4]
    assert f"- **ERROR**: {lesson} (" in user.read("docs/CLAUDE.md")


def test_the_home_folder_is_never_attached(user):
    before = snapshot(user.stack.home)
    assert "never attached" in user.run("promote", cwd=user.stack.home).stderr
    assert snapshot(user.stack.home) == before
