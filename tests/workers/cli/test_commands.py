"""The command line's frame: usage, exit codes, JSON and refused input."""

import json

import pytest

from tests.harness import Stack, missing_command
from thrice.producers import Client
from thrice.workers.cli.commands import COMMANDS
from thrice.workers.cli.dispatch import dispatch

NAMES = [name for group in COMMANDS.values() for name in group]


@pytest.mark.parametrize("name", NAMES)
def test_every_command_has_help_and_the_common_options(name, capsys):
    with pytest.raises(SystemExit) as ended:
        dispatch([name, "--help"])
    assert ended.value.code == 0
    assert "--project" in capsys.readouterr().out


def test_wrong_usage_exits_2(capsys):
    assert dispatch(["rule"]) == 2
    assert "did you mean rules?" in capsys.readouterr().err
    for words in (["rules", "--project", "../up"], ["up", "--workers", "0"], ["worker"]):
        with pytest.raises(SystemExit) as ended:
            dispatch(words)
        assert ended.value.code == 2


def test_a_missing_file_is_named_before_anything_starts(capsys):
    assert dispatch(["publish", "nowhere.jsonl"]) == 1
    assert capsys.readouterr() == ("", "thrice: nowhere.jsonl: no such file or directory\n")


@pytest.mark.parametrize("words", [["publish", "nowhere.jsonl"], ["status"]])
def test_a_command_that_fails_still_prints_one_json_value(words, capsys):
    assert dispatch([*words, "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["error"]


def test_an_empty_list_says_whether_the_project_exists(project):
    assert "has no records yet" in project.run("records").stderr
    assert "There is no project typo" in project.run("rules", "--project", "typo").stderr


def test_a_project_with_no_folder_is_listed_with_its_own(project):
    name = f"{project.name}-unattached"
    project.publish(missing_command(project=name))
    assert str(project.stack.data / "projects" / name) in project.run("projects").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_publish_names_refused_lines_and_takes_the_rest(project, encoding):
    good = json.dumps(missing_command(), ensure_ascii=False)
    text = "\r\n".join([good, "", '{"kind": "nap"}', good, good[:30]])
    done = project.run("publish", "--json", input=text.encode(encoding), check=False)
    result = json.loads(done.stdout)
    assert (done.returncode, result["accepted"], result["refused"]) == (1, 2, 2)
    assert b"line 3: kind must be one of" in done.stderr
    assert b"line 5: " in done.stderr


def test_tables_show_text_as_text(project):
    cause = "\x1b[2Jcleared [bold]the[/bold] screen"
    project.publish({"kind": "failure", "type": "ERROR", "cause": cause, "title": cause})
    shown = project.run("records").stdout
    assert "[bold]the[/bold]" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("variable", ["THRICE_URL", "THRICE_REDIS_URL"])
def test_commands_use_the_stack_that_a_variable_names(project, variable, tmp_path):
    address = project.stack.url if variable == "THRICE_URL" else project.stack.redis_url
    elsewhere = {variable: address, "THRICE_HOME": str(tmp_path / "unused")}
    project.run("publish", input=json.dumps(missing_command()), **elsewhere)
    project.run("wait", "--project", project.name, **elsewhere)
    assert len(project.json("records", **elsewhere)) == 1
    assert not (tmp_path / "unused/run").exists()


def test_attaching_says_what_else_has_the_project_or_the_folder(project, tmp_path):
    assert f"shares them with {project.folder}" in project.run("publish", cwd=tmp_path).stderr
    renamed = project.run("publish", "--project", f"{project.name}-new").stderr
    assert f"Project {project.name} has this folder too" in renamed


def test_a_command_that_starts_the_stack_sees_what_was_spooled(tmp_path, monkeypatch):
    stack = Stack(tmp_path)
    monkeypatch.setenv("THRICE_HOME", str(stack.data))
    with Client("shop") as client:
        client.publish(missing_command())
    assert len(stack.json("records", "--project", "shop")) == 1


def test_publish_says_that_a_folder_is_attached_only_the_first_time(project, tmp_path):
    assert "is attached to" in project.run("publish", cwd=tmp_path).stderr
    assert project.run("publish", cwd=tmp_path).stderr == ""


@pytest.mark.parametrize(
    "words", [["sync"], ["sync", "--dry-run"], ["promote"], ["promote", "--dry-run"]]
)
def test_an_unknown_setting_is_named_once(project, words):
    (project.folder / "thrice.toml").write_text("min_cont = 2\n")
    assert project.run(*words).stderr.count("unknown settings: min_cont") == 1


def test_guard_marks_a_lesson_that_is_not_yet_a_rule(project):
    fixed = missing_command(input="uv run pytest tests", output="12 passed", exit_code=0)
    for episode in "ab":
        project.publish(missing_command(episode), fixed | {"episode": episode})
    assert project.run("guard", "--action", "pytest tests").stdout.endswith(" (not yet a rule)\n")
    project.publish(missing_command("c"))
    shown = project.run("guard", "--action", "pytest tests").stdout
    assert "pytest" in shown
    assert "not yet a rule" not in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_forget_decodes_the_string_on_standard_input(project, encoding):
    leaked = f"zebra-quilt-{encoding}"
    project.publish({"kind": "failure", "type": "ERROR", "cause": f"The login {leaked} failed"})
    assert leaked in json.dumps(project.records())
    project.run("forget", "--text", "-", input=f"{leaked}\r\n".encode(encoding))
    assert leaked not in json.dumps(project.records())


def test_the_fix_of_a_wrong_folder_is_shown_with_its_cd(project):
    error = "make: *** No rule to make target 'docs'.  Stop."
    for episode in "abc":
        step = {"kind": "step", "tool": "bash", "episode": episode}
        project.publish(
            step | {"input": "make docs", "output": error, "exit_code": 2},
            step | {"input": "cd site && make docs", "output": "built", "exit_code": 0},
        )
    [rule] = project.call("rules")
    assert "Fix      cd site && make docs\n" in project.run("rules", "show", rule["id"]).stdout
