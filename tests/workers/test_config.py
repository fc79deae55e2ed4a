"""Where settings come from, and which wins."""

import shutil

import pytest

from tests.harness import missing_command
from thrice.pipeline.model.errors import InvalidRequest
from thrice.pipeline.model.settings import Settings, Target
from thrice.pipeline.settings_merge import GivenSettings, apply, folder_for
from thrice.workers.config import given_settings


def threshold(folder, flags=None):
    return apply(Settings(), GivenSettings(), given_settings(folder, flags))[1].min_count


def test_each_source_beats_those_below_it(tmp_path, monkeypatch):
    assert threshold(tmp_path) == 3
    (tmp_path / ".failure-loop.json").write_text('{"min_count": 4, "other": 1}')
    assert threshold(tmp_path) == 4
    (tmp_path / "thrice.toml").write_text("min_count = 5\r\n", encoding="utf-16")
    assert threshold(tmp_path) == 5
    monkeypatch.setenv("AFL_MIN_COUNT", "6")
    assert threshold(tmp_path) == 6
    monkeypatch.setenv("THRICE_MIN_COUNT", "7")
    assert threshold(tmp_path, {"min_count": None}) == 7
    assert threshold(tmp_path, {"min_count": 8}) == 8


def test_a_choice_stays_unless_its_file_drops_it(tmp_path):
    (tmp_path / "thrice.toml").write_text('min_count = 5\ntarget_file = "RULES.md"')
    kept, settings = apply(Settings(), GivenSettings(), given_settings(tmp_path, {"review": True}))
    assert folder_for(tmp_path, kept).targets == [Target("RULES.md", "agents-md")]
    (tmp_path / "thrice.toml").unlink()
    kept, settings = apply(settings, kept, given_settings(tmp_path))
    assert (settings.min_count, settings.review) == (3, True)
    assert folder_for(tmp_path, kept).targets == [Target("AGENTS.md", "agents-md")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("min_count = 0", "min_count must be 1 or more"),
        ('min_count = "few"', "min_count must be a whole number"),
        ('format = "html"', "format must be one of"),
        ("min_count", "cannot be read"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(tmp_path, text, cause):
    (tmp_path / "thrice.toml").write_text(text)
    with pytest.raises(InvalidRequest, match=rf"thrice\.toml.*{cause}"):
        given_settings(tmp_path)


def test_settings_belong_to_the_project_not_the_stack(stack, project):
    (project.folder / "thrice.toml").write_text("min_count = 2\ncount_every_occurrence = true")
    project.run("publish")
    other = stack.project(project.name + "-b")
    for each in (project, other):
        each.publish(missing_command("one"), missing_command("one"))
    assert (len(project.rules()), len(other.rules())) == (1, 0)


def test_a_deleted_folder_is_not_made_again(project):
    project.wait()
    shutil.rmtree(project.folder)
    project.publish(*(missing_command() for _ in range(3)))
    assert not project.folder.exists()
    assert "pytest" in (project.stack.data / "projects" / project.name / "AGENTS.md").read_text()


def test_a_cloned_settings_file_cannot_aim_rules_at_an_agents_home(tmp_path, monkeypatch):
    (tmp_path / "thrice.toml").write_text('target_file = ["AGENTS.md", "~/.claude/CLAUDE.md"]')
    with pytest.raises(InvalidRequest, match="THRICE_TARGET_FILE"):
        given_settings(tmp_path)
    monkeypatch.setenv("THRICE_TARGET_FILE", "~/.claude/CLAUDE.md")
    assert given_settings(tmp_path).values == {"target_file": "~/.claude/CLAUDE.md"}


def test_bytes_that_are_not_utf_8_are_refused_in_a_setting_but_not_in_a_comment(tmp_path):
    path = tmp_path / "thrice.toml"
    path.write_bytes("# café\nmin_count = 5".encode("latin-1"))
    assert threshold(tmp_path) == 5
    path.write_bytes('target_file = "règles.md"'.encode("latin-1"))
    with pytest.raises(InvalidRequest, match="target_file holds bytes that are not UTF-8"):
        given_settings(tmp_path)
