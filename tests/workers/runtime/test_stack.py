"""When the embedded stack starts and stops."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

from tests.harness import THRICE, Stack, eventually, missing_command
from thrice.workers.runtime.stack import locks


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except FileNotFoundError:
        return False


def test_commands_share_a_stack_and_the_last_one_stops_it(tmp_path):
    stack = Stack(tmp_path / ("deep-" * 25))
    folder = stack.root / "shop"
    folder.mkdir()
    assert stack.run("status", check=False).returncode == 1
    assert stack.json("down") == {"stopped": False}
    assert not stack.data.exists()

    options = {"cwd": folder, "env": stack.env, "stdin": subprocess.PIPE, "text": True}
    commands = [subprocess.Popen([THRICE, "publish"], **options) for _ in range(3)]
    for command in commands:
        command.stdin.write(json.dumps(missing_command()))
        command.stdin.close()
    assert [command.wait() for command in commands] == [0, 0, 0]

    assert "pytest" in (folder / "AGENTS.md").read_text()
    assert json.loads(stack.run("status", "--json", check=False).stdout)["processes"] == []
    assert [rule["count"] for rule in stack.json("rules", cwd=folder)] == [3]


def test_up_runs_until_down_and_replaces_what_dies(tmp_path):
    stack = Stack(tmp_path)
    with subprocess.Popen(
        [THRICE, "up", "--workers", "2", "--json"],
        cwd=stack.home,
        env=stack.env,
        stdout=subprocess.PIPE,
    ) as up:
        try:
            status = json.loads(up.stdout.readline())
            stack.redis_url = status["redis_url"]
            roles = sorted(process["role"] for process in status["processes"])
            assert roles == ["dispatcher", "keeper", "redis", "service", "worker", "worker"]
            assert stack.json("projects") == []  # the home folder is never attached

            project = stack.project("shop")
            project.publish(missing_command(), missing_command())
            os.kill(*stack.pids("redis"), signal.SIGKILL)
            eventually(lambda: stack.run("status", check=False).returncode == 0)
            project.publish(missing_command())
            assert "pytest" in project.read()
            pids = [process["pid"] for process in stack.call("status")["processes"]]
        finally:
            stopped = stack.json("down")
    assert (stopped, up.returncode) == ({"stopped": True}, 0)
    assert not any(map(is_alive, pids))


def test_a_killed_supervisor_leaves_nothing_that_down_cannot_stop(tmp_path):
    with Stack(tmp_path) as stack:
        pids = [process["pid"] for process in stack.call("status")["processes"]]
        os.kill(int((stack.data / "run/stack.lock").read_text().split()[0]), signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, pids[1:])))
    eventually(lambda: not is_alive(pids[0]))


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = Stack(tmp_path).run("up", "--detach", check=False, THRICE_PORT=str(port))
    assert done.returncode == 1
    assert f"cannot listen on 127.0.0.1:{port}" in done.stderr


def test_wait_names_the_stage_that_is_late(tmp_path):
    with Stack(tmp_path) as stack:
        [worker] = stack.pids("worker")
        os.kill(worker, signal.SIGSTOP)
        stack.send([missing_command()], "shop")
        done = stack.run("wait", "--timeout", "0.2", check=False)
        assert stack.call("status")["backlog"] == 1
        os.kill(worker, signal.SIGCONT)
    assert done.returncode == 1
    assert "the drain stage is not done" in done.stderr


def test_what_a_killed_supervisor_wrote_is_not_taken_for_the_next_ones():
    """After a restart of the machine, that pid is some other program's."""
    locks.prepare()
    locks.path("stack.lock").write_text("4242 ready")
    assert not locks.is_running()
    with locks.try_lock("stack.lock"):
        assert locks.supervisor() == (None, False)


def test_a_stack_starts_while_the_last_ones_keeper_is_still_stopping(tmp_path):
    stack = Stack(tmp_path)
    stack.data.mkdir()
    with (stack.data / "keeper.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)

        def stop_late():
            eventually(lambda: (stack.data / "stack.log").exists())
            eventually(lambda: "keeper" in (stack.data / "stack.log").read_text())
            fcntl.flock(lock, fcntl.LOCK_UN)

        threading.Thread(target=stop_late).start()
        with stack:
            assert stack.call("patterns")["items"] == []


def test_the_log_of_a_running_stack_is_kept_short(tmp_path):
    with Stack(tmp_path) as stack:
        log = stack.data / "stack.log"
        with log.open("a") as file:
            file.write("an old line\n" * 2**20)
        eventually(lambda: log.stat().st_size < 2**20, seconds=5)
    assert "an old line" in log.with_suffix(".log.1").read_text()
    assert "stopped" in log.read_text()


def test_roles_start_python_again_where_a_fork_alone_is_unsafe(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'thrice.workers.runtime.stack.supervisor' in sys.orig_argv:\n"
        "    from thrice.workers.runtime.stack import role\n"
        "    role.FORK_IS_SAFE = False\n"
    )
    with Stack(tmp_path, PYTHONPATH=str(tmp_path)) as stack:
        project = stack.project("shop")
        project.publish(*(missing_command() for _ in range(3)))
        assert "pytest" in (project.folder / "AGENTS.md").read_text()
        pids = {role: stack.pids(role)[0] for role in ("keeper", "service", "worker")}
        for role, pid in pids.items():
            assert f"stack.role\0{role}\0" in Path(f"/proc/{pid}/cmdline").read_text()
    assert not any(map(is_alive, pids.values()))
