"""A settings file that changes while the stack runs, with no command to read it again."""

import subprocess

import pytest

from tests.harness import eventually, missing_command

THRICE = [missing_command(episode) for episode in "abc"]


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True)


def save(project, text):
    (project.folder / "thrice.toml").write_text(text)


def listed(stack, name):
    return next((each for each in stack.call("projects") if each["project"] == name), {})


def test_review_mode_comes_and_goes_with_its_line(project):
    save(project, "review = true\n")
    eventually(lambda: project.call("status")["review"])
    assert "Review mode   on" in project.run("status").stdout
    project.publish(*THRICE)
    assert [rule["status"] for rule in project.rules()] == ["held"]
    assert "pytest" not in project.read()

    save(project, "")
    eventually(lambda: "pytest" in project.read())
    assert "Review mode   off" in project.run("status").stdout


def test_the_threshold_and_the_target_take_effect(project):
    project.publish(*THRICE[:2])
    save(project, 'min_count = 2\ntarget_file = "RULES.md"\n')
    eventually(lambda: "pytest" in project.read("RULES.md"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("review = tru", "cannot be read"),
        ("review = false\nmin_count = 0", "min_count must be 1 or more"),
        ("review = true\nmincount = 2", "unknown settings: mincount"),
    ],
)
def test_a_wrong_file_is_named_and_the_settings_stay(project, text, cause):
    save(project, "review = true\n")
    project.wait()
    save(project, text)
    (notice,) = eventually(lambda: project.call("status")["notices"])
    assert cause in notice and "thrice.toml" in notice
    assert project.call("status")["review"]
    save(project, "review = true\n")
    eventually(lambda: not project.call("status")["notices"])


def test_a_variable_still_beats_the_file(project):
    project.run("publish", THRICE_MIN_COUNT="5")
    save(project, "min_count = 2\nreview = true\n")
    eventually(lambda: project.call("status")["review"])
    assert listed(project.stack, project.name)["min_count"] == 5


def test_an_older_branch_does_not_end_review_mode(project):
    git(project.folder, "init", "-b", "old")
    git(project.folder, "commit", "--allow-empty", "-m", "Begin")
    git(project.folder, "switch", "-c", "new")
    save(project, "review = true\n")
    git(project.folder, "add", "thrice.toml")
    git(project.folder, "commit", "-m", "Review")
    project.wait()
    git(project.folder, "switch", "old")
    project.wait()
    assert project.call("status")["review"]
    project.run("sync")
    assert project.call("status")["review"]

    git(project.folder, "switch", "-c", "newer", "new")
    project.wait()
    save(project, "")
    project.wait()
    assert not project.call("status")["review"]


def test_a_file_that_is_stashed_does_not_end_review_mode_until_a_command_finds_it_gone(project):
    save(project, "review = true\n")
    project.wait()
    (project.folder / "thrice.toml").unlink()
    project.wait()
    status = project.call("status")
    assert status["review"]
    assert ["is gone" in notice for notice in status["notices"]] == [True]

    project.run("sync")
    project.wait()
    status = project.call("status")
    assert (status["review"], status["notices"]) == (False, [])


def test_the_folder_follows_the_project_that_its_file_names(stack, project):
    renamed = project.name + "-renamed"
    save(project, f'project = "{renamed}"\nreview = true\n')
    eventually(lambda: listed(stack, renamed).get("folders") == [str(project.folder)])
    eventually(lambda: listed(stack, project.name)["folders"] == [])
    assert stack.call("status", project=renamed)["review"]
