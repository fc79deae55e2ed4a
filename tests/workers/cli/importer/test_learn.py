import json
import subprocess
import uuid

import pytest

from tests.harness import Stack, missing_command
from tests.producers.readers import samples
from tests.producers.readers.samples import claude_code, claude_line, codex, save
from thrice.workers.cli.importer.summary import Learned, tell_learned


def three_runs(folder):
    for n in range(3):
        save(folder / f"{n}.jsonl", claude_code(session=f"s-{n}", calls=f"t{n}"))
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def repository(parent):
    folder = parent / f"repo-{uuid.uuid4().hex[:8]}"
    subprocess.run(["git", "init", "-q", folder], check=True)
    return folder


def test_three_runs_make_a_rule_and_learning_again_changes_nothing(project, tmp_path):
    runs = three_runs(tmp_path)
    first = project.json("learn", runs)
    files, records = snapshot(project.folder), project.records()
    second = project.json("learn", runs, runs / "0.jsonl")

    counts = {"files": 3, "episodes": 3, "events": 15, "failures": 3, "rules": 1}
    assert first.items() >= (counts | {"new_failures": 3, "new_rules": 1}).items()
    assert second.items() >= (counts | {"new_failures": 0, "new_rules": 0}).items()
    assert "docs" in project.read()
    assert (snapshot(project.folder), project.records()) == (files, records)


def test_thrices_own_files_teach_it_nothing(project, tmp_path):
    project.run("learn", three_runs(tmp_path))
    again = project.json("learn", ".")
    assert again["files"] > 0
    assert (again["events"], len(project.records())) == (0, 3)


def test_a_dry_run_shows_the_rule_and_changes_nothing(tmp_path):
    runs, stack = three_runs(tmp_path / "runs"), Stack(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    shown = stack.run("learn", "--dry-run", ".", cwd=runs).stdout
    assert "would have 3 failures and 1 rule." in shown
    assert sorted(tmp_path.rglob("*")) == before


def test_a_lasting_correction_is_offered_for_review(project, tmp_path):
    lines = [*claude_code(), claude_line("user", "u-2", "No, always use pnpm here, never npm.")]
    shown = project.run("learn", save(tmp_path / "s.jsonl", lines)).stdout
    (rule,) = project.rules()
    assert (rule["status"], rule["suggested"]) == ("held", True)
    assert "use pnpm here" in shown
    assert "thrice review" in shown


def test_what_a_hook_and_a_resumed_transcript_told_already_counts_once(project, tmp_path):
    correction = "No, always use pnpm here, never npm."
    common = {"session_id": "s-1", "cwd": str(project.folder)}
    call = {"tool_name": "Bash", "tool_input": {"command": "make docs"}, "tool_use_id": "toolu_1"}
    for hook in (
        {"hook_event_name": "UserPromptSubmit", "prompt": samples.GOAL},
        {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 2\n{samples.ERROR}", **call},
        {"hook_event_name": "UserPromptSubmit", "prompt": correction},
    ):
        project.run("hook", "claude-code", input=json.dumps(common | hook))
    project.run("wait")
    by_hook = project.records()
    for session in ("s-1", "s-2"):
        lines = [*claude_code(session=session), claude_line("user", "u-2", correction, session)]
        project.run("learn", save(tmp_path / f"{session}.jsonl", lines))

    assert sorted(record["type"] for record in by_hook) == ["CORRECTION", "ERROR"]
    assert project.records() == by_hook


def test_with_no_path_only_this_checkouts_history_is_read(stack, tmp_path):
    here, other, home = repository(tmp_path), repository(tmp_path), tmp_path / "home"
    claude, rollouts = home / ".claude/projects", home / ".codex/sessions/2026/03/02"
    save(claude / "-a/1.jsonl", claude_code(session="1", calls="a", cwd=str(here)))
    save(claude / "-b/2.jsonl", claude_code(session="2", calls="b", cwd=f"{here}/gone"))
    save(claude / "-a/3.jsonl", claude_code(session="3", calls="c", cwd=str(other)))
    save(rollouts / "4.jsonl", codex(session="4", calls="d", cwd=str(here)))
    save(rollouts / "5.jsonl", codex(session="5", calls="e", cwd=str(other)))

    assert stack.json("learn", cwd=here, HOME=str(home))["files"] == 3
    records = stack.call("records", project=here.name)["items"]
    assert sorted(record["episode"] for record in records) == ["1", "2", "4"]


def test_with_no_history_it_says_where_it_looked(tmp_path):
    stack = Stack(tmp_path)
    assert ".claude/projects" in stack.run("learn").stderr
    assert not stack.data.exists()


def test_repositories_are_mixed_only_when_a_project_is_named(stack, tmp_path):
    here, other = repository(tmp_path), repository(tmp_path)
    runs = tmp_path / "runs"
    for n, folder in enumerate((here, here, other)):
        save(runs / f"{n}.jsonl", claude_code(session=f"s-{n}", calls=f"t{n}", cwd=str(folder)))

    apart = stack.run("learn", runs, "--json", cwd=here)
    assert f"1 to {other.name}" in apart.stderr
    assert json.loads(apart.stdout)["rules"] == 0
    assert [stack.call("totals", project=p.name)["records"] for p in (here, other)] == [2, 1]
    assert stack.json("learn", runs, "--project", f"{here.name}-all", cwd=here)["rules"] == 1


def test_unknown_files_and_another_programs_damaged_lines_stop_nothing(project, tmp_path):
    runs = three_runs(tmp_path)
    (runs / "notes.txt").write_text("nothing")
    with (runs / "0.jsonl").open("a") as transcript:
        transcript.write('{"type": "us')
    done = project.run("learn", runs, "--json")
    assert "notes.txt" in done.stderr
    assert "0.jsonl, line 7: not JSON" in done.stderr
    assert json.loads(done.stdout).items() >= {"files": 3, "skipped": 1, "refused": 1}.items()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "there is no file or folder named"),
        ("nothing", "Skipped"),
        (f'{json.dumps(missing_command())}\n{{"kind": "step"}}', "line 2: a step event needs tool"),
    ],
)
def test_a_fault_in_what_was_named_is_exit_1(content, cause, project, tmp_path):
    if content:
        (tmp_path / "given").write_text(content)
    done = project.run("learn", tmp_path / "given", check=False)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_pipe_is_read_and_an_events_own_project_stands(project):
    events = [missing_command("a"), missing_command("b", project=f"{project.name}-2")]
    found = project.json("learn", "/dev/stdin", input="\n".join(map(json.dumps, events)))
    assert found["projects"] == [f"{project.name}-2", project.name]
    assert len(project.records()) == 1


def test_it_names_the_record_folders_only_when_it_wrote_in_them(project, tmp_path):
    runs = three_runs(tmp_path)
    folders = f"{project.folder}/memory/failures and {project.folder}/.learnings"
    assert "were written" not in project.run("learn", "--dry-run", runs).stdout
    assert (
        f"Records of the failures were written in {folders}." in project.run("learn", runs).stdout
    )
    assert "were written" not in project.run("learn", runs).stdout


def test_an_open_problem_with_an_untried_remedy_is_not_said_to_have_none(capsys):
    problem = {"reason": "no_remedy", "count": 3, "text": "Quote arguments that hold `*`."}
    tell_learned(Learned("shop", 3, 3, [problem], [], []), "", dry_run=False)
    assert "no run has shown a remedy to work:\n   3x  Quote" in capsys.readouterr().out


def test_the_reason_for_skipping_a_single_file_is_given_once(tmp_path):
    (file := tmp_path / "AGENTS.md").write_text("# Notes\n")
    done = Stack(tmp_path).run("learn", file, check=False)
    assert (done.stdout + done.stderr).count("neither a conversation nor a log") == 1
