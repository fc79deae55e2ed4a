"""`thrice review`, with a terminal and without."""

import os
import pty
import subprocess

import pytest

from tests.end_to_end.hooks.hooked import context, hook
from tests.harness import THRICE, eventually, missing_command
from tests.pipeline.learner import sh
from tests.pipeline.requests.conversations import each_says
from tests.pipeline.requests.test_requests import CHANGESET
from tests.producers.hooks.payloads import claude

KEYS, TEXT, CLEAR_LINE = "[q]uit", "Text: ", "\x15"


def review(project, *dialogue):
    """Wait for each prompt and type its answer. Returns all that the terminal showed."""
    terminal, inner = pty.openpty()
    env = project.stack.env | {"THRICE_PROJECT": project.name, "TERM": "dumb"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    with subprocess.Popen([THRICE, "review"], cwd=project.folder, env=env, **streams) as process:
        os.close(inner)
        shown = b""
        try:
            for prompt, answer in dialogue:
                start = len(shown)
                while prompt.encode() not in shown[start:]:
                    shown += os.read(terminal, 4096)
                os.write(terminal, answer.encode())
            assert process.wait(60) == 0
            shown += os.read(terminal, 65536)
        finally:
            process.kill()
            os.close(terminal)
    return shown.decode()


@pytest.fixture
def asked(project):
    project.publish(*each_says(*CHANGESET))
    return project


def test_with_no_terminal_it_prints_the_list_best_first(asked):
    asked.publish(*each_says(*["update the README"] * 4))
    shown = asked.run("review").stdout
    assert shown.index("README") < shown.index("changeset")
    assert "4 conversations" in shown
    assert all(f"> {text}" in shown for text in CHANGESET)
    assert [rule["status"] for rule in asked.rules()] == ["held", "held"]


@pytest.mark.parametrize(
    ("key", "status", "left"), [("a", "active", 0), ("r", "retired", 0), ("s", "held", 1)]
)
def test_one_key_decides(asked, key, status, left):
    review(asked, (KEYS, f"?{key}"))
    assert [rule["status"] for rule in asked.rules()] == [status]
    assert ("changeset" in asked.read()) == (key == "a")
    assert len(asked.json("review")) == left


def test_an_edited_suggestion_is_written_in_the_new_words(asked):
    review(asked, (KEYS, "e"), (TEXT, f"{CLEAR_LINE}Run `pnpm changeset` for each change.\n"))
    assert "Run `pnpm changeset` for each change." in asked.read()


def test_a_rule_for_me_reaches_my_hooks_and_no_shared_file(asked):
    (rule,) = asked.rules()
    review(asked, (KEYS, "m"))
    assert asked.json("review") == []
    assert asked.rules()[0]["status"] == "held"
    assert not [p for p in asked.folder.rglob("*.md") if rule["text"] in p.read_text()]
    reply = eventually(lambda: hook(asked, claude("SessionStart", os.urandom(4).hex())), pause=0.2)
    assert rule["text"] in context(reply)


@pytest.mark.parametrize(("key", "command"), [("a", "bin/test"), ("r", "pytest")])
def test_a_stale_line_is_replaced_or_kept_and_not_shown_again(project, key, command):
    (project.folder / "AGENTS.md").write_text("# Shop\n\n- Test with `pytest tests`.\n")
    for episode in "abc":
        project.publish(missing_command(episode), sh("bin/test tests", "3 passed", episode=episode))
    assert "AGENTS.md:3" in review(project, (KEYS, key))
    assert project.read().startswith(f"# Shop\n\n- Test with `{command} tests`.\n")
    assert project.json("review") == []


def test_an_open_problem_becomes_a_rule_in_a_persons_words(project):
    project.publish(*(sh("./deploy", "done", episode=f"fine-{n}") for n in range(8)))
    project.publish(*(sh("./deploy", "error: no quota", 1, episode=each) for each in "abc"))
    shown = review(project, (KEYS, "e"), (TEXT, f"{CLEAR_LINE}Ask in #ops for more quota.\n"))
    assert "Open problem" in shown
    assert "Ask in #ops for more quota." in project.read()
