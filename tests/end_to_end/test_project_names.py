"""Which project a repository is, as it gains namesakes, copies and a remote."""

import json
import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.end_to_end.hooks.hooked import hook
from tests.harness import Stack, missing_command
from tests.producers.hooks.payloads import claude
from thrice.producers.environment import named_checkouts
from thrice.producers.environment.named_checkouts import Named
from thrice.producers.environment.project import current_project, project_name, remember

REMOTE = "git@example.org:acme/api.git"
THRICE = "\n".join(json.dumps(missing_command(episode)) for episode in "abc")


def git(folder, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *identity, *map(str, args)], cwd=folder, check=True, capture_output=True)


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", f"Begin {folder.parent.name}")
    return folder


def used(folder):
    remember(folder, name := current_project(folder))
    return name


def test_namesakes_are_apart_but_copies_and_clones_are_not(tmp_path):
    first, second = repository(tmp_path / "one/api"), repository(tmp_path / "two/api")
    assert used(first) == "api"
    assert used(second).startswith("api-")
    assert used(shutil.copytree(first, tmp_path / "copy/api")) == "api"
    for number, original in enumerate((first, second)):
        git(tmp_path, "clone", original, f"clone-{number}")
        assert used(tmp_path / f"clone-{number}") == current_project(original)
    name = current_project(second)
    shutil.rmtree(first)
    assert current_project(second) == name


def test_a_moved_repository_keeps_its_project(tmp_path):
    assert used(repository(tmp_path / "one/api")) == "api"
    (tmp_path / "one").rename(tmp_path / "two")
    assert used(tmp_path / "two/api") == "api"


def test_later_clones_of_a_first_remote_join_the_project(tmp_path):
    first, later = repository(tmp_path / "one/api"), repository(tmp_path / "two/work")
    used(first)
    for folder in (first, later):
        git(folder, "remote", "add", "origin", REMOTE)
        assert used(folder) == "api"
    assert project_name(REMOTE, "") == "api"
    git(first, "remote", "set-url", "origin", "git@example.org:acme/other.git")
    assert current_project(first) == "acme-other"


def test_a_remote_that_has_a_project_keeps_it(tmp_path):
    own, cloned = repository(tmp_path / "one/api"), repository(tmp_path / "two/work")
    git(cloned, "remote", "add", "origin", REMOTE)
    assert (used(own), used(cloned)) == ("api", "acme-api")
    git(own, "remote", "add", "origin", REMOTE)
    assert (used(own), used(cloned), project_name(REMOTE, "")) == ("api", "acme-api", "acme-api")


def test_the_worktrees_of_a_bare_repository_are_one_project(tmp_path):
    git(tmp_path, "clone", "--bare", repository(tmp_path / "one/source"), "shop.git")
    git(tmp_path / "shop.git", "remote", "remove", "origin")
    for name in ("a", "b"):
        git(tmp_path / "shop.git", "worktree", "add", "-b", name, tmp_path / name)
    assert used(tmp_path / "a") == used(tmp_path / "b") == "shop"


def test_rules_stay_with_their_repository(tmp_path):
    first, second = repository(tmp_path / "one/api"), repository(tmp_path / "two/api")
    with Stack(tmp_path / "stack") as stack:
        for folder in (first, second):
            assert "shares" not in stack.run("init", "--agent", "claude-code", cwd=folder).stderr
        stack.run("publish", cwd=first, input=THRICE)
        stack.wait()
        assert stack.json("rules", cwd=second) == []
        assert not any("pytest" in file.read_text() for file in second.glob("*.md"))

    # The first release kept no list, and the remote comes before this one has run.
    (stack.data / "checkouts.json").unlink()
    git(first, "remote", "add", "origin", REMOTE)
    assert [rule["project"] for rule in stack.json("rules", cwd=first)] == ["api"]
    stack.run("publish", cwd=first, input=THRICE.replace("pytest", "ruff"))
    assert any("ruff" in (text := f.read_text()) and "pytest" in text for f in first.glob("*.md"))


def test_a_hook_alone_keeps_a_repository_and_its_project_together(stack, tmp_path):
    name = f"api{uuid.uuid4().hex[:8]}"
    first, second = repository(tmp_path / "one" / name), repository(tmp_path / "two" / name)

    def project_after_a_conversation(folder):
        hook(stack, claude("SessionStart", uuid.uuid4().hex, source="startup"), cwd=folder)
        return stack.json("status", cwd=folder)["project"]

    assert project_after_a_conversation(first) == name
    assert project_after_a_conversation(second).startswith(f"{name}-")
    git(first, "remote", "add", "origin", f"git@example.org:acme/{name}.git")
    assert project_after_a_conversation(first) == name


def test_names_that_are_kept_at_once_are_all_kept():
    entries = [Named(f"/work/{number}", f"p{number}", f"p{number}") for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(named_checkouts.keep, entries))
    assert set(named_checkouts.read()) == set(entries)
