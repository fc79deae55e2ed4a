import signal
import subprocess

import pytest

from tests.end_to_end.hooks.hooked import teach
from tests.harness import THRICE, Stack


def test_input_output_and_exit_code_pass_through_and_the_failure_is_recorded(project):
    script = "cat; echo 'bash: pytest: command not found' >&2; exit 127"
    done = project.run("run", "--", "sh", "-c", script, input=b"\xff\0 bytes", check=False)
    assert (done.returncode, done.stdout) == (127, b"\xff\0 bytes")
    assert done.stderr == b"bash: pytest: command not found\n"
    project.wait()
    assert ["pytest" in record["cause"] for record in project.records()] == [True]


def test_the_known_fix_is_printed_only_when_asked_for(project):
    rule = teach(project)
    (empty := project.folder / "bin").mkdir()
    plain, guarded = (
        project.run("run", *flags, "--", "pytest", "-x", check=False, PATH=str(empty))
        for flags in ([], ["--guard"])
    )
    assert (plain.returncode, plain.stderr) == (127, "pytest: command not found\n")
    assert guarded.stderr.startswith(plain.stderr + "[thrice] " + rule["text"][:20])


@pytest.mark.parametrize(
    ("words", "code", "printed"),
    [
        (["echo", "--json", "--", "$HOME"], 0, "--json -- $HOME\n"),
        (["sh", "-c", "kill -9 $$"], 137, ""),
        (["seq", "200000"], 0, "".join(f"{n}\n" for n in range(1, 200_001))),
        (["sh", "-c", "sleep 3 & echo left"], 0, "left\n"),
    ],
    ids=["flags", "killed", "long", "daemon"],
)
def test_with_no_stack_the_command_runs_as_ever_and_its_step_waits(tmp_path, words, code, printed):
    stack = Stack(tmp_path)
    done = stack.run("run", "--", *words, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (code, printed, "")
    (kept,) = stack.data.rglob("*.jsonl")
    assert kept.stat().st_size < 25_000


def test_a_signal_reaches_the_command(tmp_path):
    script = "trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done"
    command = [THRICE, "run", "--", "sh", "-c", script]
    with subprocess.Popen(command, env=Stack(tmp_path).env, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 7


def test_a_reader_that_leaves_ends_the_command(tmp_path):
    script = f"{THRICE} run -- yes | head -1"
    done = subprocess.run(script, shell=True, env=Stack(tmp_path).env, capture_output=True)
    assert (done.stdout, done.stderr) == (b"y\n", b"")


def test_a_command_that_removes_its_own_folder_keeps_its_exit_code(stack, tmp_path):
    done = stack.run("run", "--", "sh", "-c", 'rmdir "$PWD"; exit 7', cwd=tmp_path, check=False)
    assert done.returncode == 7
    assert "Traceback" not in done.stderr
