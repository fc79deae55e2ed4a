"""What `learn` finds when no path is named."""

import hashlib
import json
import re
import subprocess

import pytest
import zstandard

from tests.harness import Stack
from tests.producers.hooks import payloads
from tests.producers.readers import samples
from tests.producers.readers.databases import opencode_database
from tests.producers.readers.samples import claude_code, codex, codex_line, save
from thrice.producers.readers.files import Source
from thrice.workers.cli.importer.history import own_history
from thrice.workers.cli.importer.repositories import elsewhere
from thrice.workers.cli.importer.sources import named

REMOTE = "git@example.com:ana/shop.git"
MOVED_BY = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME")


def git(folder, *words):
    person = ("-c", "user.name=A", "-c", "user.email=a@example.com")
    subprocess.run(["git", *person, *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for variable in MOVED_BY:
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "home"


@pytest.fixture
def here(tmp_path, monkeypatch):
    git(tmp_path, "init", "shop")
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path / "shop"


def found():
    return sorted(source.conversation for source in own_history() if isinstance(source, Source))


def rollout(session, cwd, **meta):
    return [codex_line("session_meta", id=session, cwd=str(cwd), **meta), *codex(calls=session)[1:]]


def leave_history(home, folder, name):
    """A conversation of each agent but OpenCode, where that agent keeps it."""
    dashed = re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-")
    digest = hashlib.sha256(bytes(folder)).hexdigest()
    copilot = samples.copilot(session=f"{name}-copilot", cwd=str(folder))
    save(home / f".copilot/session-state/{name}/events.jsonl", copilot)
    save(home / f".gemini/tmp/{name}/chats/1.jsonl", samples.gemini(session=f"{name}-gemini"))
    (home / f".gemini/tmp/{name}/.project_root").write_text(str(folder))
    old = samples.old_gemini() | {"sessionId": f"{name}-old-gemini"}
    save(home / f".gemini/tmp/{digest}/chats/1.json", old)
    cursor = home / f".cursor/projects/{dashed}/agent-transcripts/{name}-cursor"
    save(cursor / f"{name}-cursor.jsonl", samples.cursor())
    packed = save(home / f".codex/sessions/{name}.jsonl.zst", "")
    lines = map(json.dumps, rollout(f"{name}-codex", folder))
    packed.write_bytes(zstandard.compress("\n".join(lines).encode()))
    story = samples.specstory(session=f"cursor Session {name}-story")
    save(folder / ".specstory/history/1.md", "").write_text(story)


def test_each_agents_history_of_this_checkout_is_found_and_no_other(home, here, tmp_path):
    git(tmp_path, "init", other := tmp_path / "shop-old")
    leave_history(home, here, "own")
    leave_history(home, other, "other")
    exports = [samples.opencode(session=f"ses_{f.name}", cwd=str(f)) for f in (here, other)]
    opencode_database(home / ".local/share/opencode/opencode.db", exports).close()
    agents = ("codex", "copilot", "cursor", "gemini", "old-gemini", "story")
    assert found() == [*(f"own-{agent}" for agent in agents), "ses_shop"]


def test_rollouts_of_removed_worktrees_are_known_by_their_remote(home, here, tmp_path):
    git(here, "remote", "add", "origin", REMOTE)
    for name, remote in (("own", "https://example.com/ana/shop"), ("other", f"{REMOTE}-old")):
        lines = rollout(name, tmp_path / "gone/shop", git={"repository_url": remote})
        save(home / f".codex/sessions/{name}.jsonl", lines)
    assert found() == ["own"]


def test_a_bare_clones_worktrees_share_their_history_and_a_namesake_does_not(
    home, here, tmp_path, monkeypatch
):
    git(here, "commit", "--allow-empty", "-m", "Start")
    git(tmp_path, "clone", "--bare", "shop", "bare.git")
    git(tmp_path, "init", "x/a")
    for name in "abc":
        git(tmp_path / "bare.git", "worktree", "add", f"../{name}")
    for n, name in enumerate(("a", "b", "c", "x/a")):
        lines = claude_code(session=name, cwd=str(tmp_path / name))
        save(home / f".claude/projects/{n}/1.jsonl", lines)
    monkeypatch.chdir(tmp_path / "a")
    assert found() == ["a", "b", "c"]


def test_work_in_a_scratch_folder_stays_with_its_conversation(home, here, tmp_path):
    (scratch := tmp_path / "scratchpad").mkdir()
    lines = claude_code(cwd=str(here))[:2] + claude_code(cwd=str(scratch))[2:]
    save(home / ".claude/projects/a/s-1.jsonl", lines)
    lines = [line | {"isSidechain": True} for line in claude_code(cwd=str(scratch))]
    save(home / ".claude/projects/a/s-1/subagents/1.jsonl", lines)
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    save(home / ".codex/sessions/1.jsonl", rollout("parent", here))
    save(home / ".codex/sessions/2.jsonl", rollout("child", scratch, source=spawned))
    assert found() == ["", "child", "parent", "s-1"]
    assert elsewhere(list(named([home]))) == {}


def test_a_named_database_keeps_its_repositories_apart(here, tmp_path):
    exports = [samples.opencode(session=f"ses_{n}", cwd=f"/ana/{n}") for n in ("shop", "blog")]
    opencode_database(file := tmp_path / "opencode.db", exports).close()
    assert elsewhere(list(named([file]))) == {file / "ses_blog": "blog"}


def test_it_ends_with_the_skipped_files_by_reason(tmp_path):
    runs = tmp_path / "runs"
    save(runs / "s-1.jsonl", claude_code())
    save(runs / "c-1.jsonl", samples.cursor())
    copy = samples.specstory(session="Claude Code Session s-1")
    files = {"a.md": copy, "b.md": samples.specstory(), "1.txt": "a", "2.txt": "{", "3.txt": "[1]"}
    for name, text in (files | {"empty": ""}).items():
        (runs / name).write_text(text)
    shown = Stack(tmp_path).run("learn", "--dry-run", runs).stdout
    assert "1 SpecStory file" in shown
    assert "1 Claude Code transcript" in shown
    assert shown.splitlines()[-4:] == [
        "Skipped 6 files:",
        "   3x  it is in no format that thrice reads",
        "   2x  another file tells more of the same conversation",
        "   1x  it is empty",
    ]


@pytest.mark.parametrize(
    ("agent", "shell"), [("copilot", payloads.copilot_bash), ("gemini", payloads.gemini_shell)]
)
def test_a_failure_that_a_hook_told_already_counts_once(agent, shell, project, tmp_path):
    payload = shell("make docs", samples.ERROR, 2, "1") | {"cwd": str(project.folder)}
    project.run("hook", agent, input=json.dumps(payload))
    project.run("wait")
    for session in "123":
        save(tmp_path / f"runs/{session}.jsonl", getattr(samples, agent)(session=session))
    learned = project.json("learn", tmp_path / "runs")
    assert learned.items() >= {"failures": 3, "new_failures": 2, "rules": 1}.items()
