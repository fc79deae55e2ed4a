"""The hook's whole process, against the start of a bare Python.

An editable install slows the start of every Python, the bare one too, which would flatter the
ratio. So the packages are linked into a new environment, as an installed wheel has them.
"""

import compileall
import json
import os
import signal
import statistics
import subprocess
import sysconfig
import tempfile
import time
import venv
from pathlib import Path

from tests.harness import Stack, missing_command
from tests.producers.hooks.payloads import bash, claude, failure, prompt
from tests.producers.servers import silent_port

ROUNDS = 40
TARGET_RATIO = 3
# What pip writes for a console script. It imports `re`, which other installers spare.
SCRIPT = "import re\nimport sys\nfrom thrice.workers.cli.main import main\nsys.exit(main())\n"

WORKED = {"tool_response": {"stdout": "7 passed\n" * 200, "stderr": ""}}
CALLS = {
    "start": lambda session: claude("SessionStart", session),
    "prompt": lambda session: prompt("Run pytest on the cart", session),
    "before a command": lambda session: bash("PreToolUse", "ls", session),
    "success": lambda session: bash("PostToolUse", "bin/test", session, **WORKED),
    "failure, with its fix": failure,
}


def install(folder):
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    (packages / "thrice").mkdir()
    for name in ("producers", "pipeline", "workers"):
        source = Path(__file__).parents[2] / name
        compileall.compile_dir(source, quiet=1)
        (packages / "thrice" / name).symlink_to(source)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (folder / "bin" / "thrice").write_text(SCRIPT)
    return folder / "bin" / "python", folder / "bin" / "thrice"


def timed(command, payload, **options):
    started = time.perf_counter()
    done = subprocess.run(command, input=payload, capture_output=True, check=True, **options)
    return (time.perf_counter() - started) * 1000, done.stdout


def measure(label, programs, call, folder, environment, rounds=ROUNDS):
    """Bare starts and hook calls take turns, so that both meet the same noise."""
    bare, hooked, answered = [], [], 0
    options = {"cwd": folder, "env": environment}
    for _ in range(rounds):
        payload = json.dumps(call(os.urandom(6).hex())).encode()
        bare.append(timed([programs[0], "-c", "pass"], b"", **options)[0])
        took, reply = timed([*programs, "hook", "claude-code"], payload, **options)
        hooked.append(took)
        answered += bool(reply)
        time.sleep(0.1)  # as an agent would, while the stack does its part
    base, median = statistics.median(bare), statistics.median(hooked)
    figures = f"{base:6.1f} {median:7.1f} {max(hooked):7.1f} {median / base:6.2f}"
    print(f"{label:34} {figures} {answered:5}/{rounds}", flush=True)


def main():
    print(f"Milliseconds; the target is a ratio of {TARGET_RATIO}, and always under a second")
    print(f"{'call':34} {'bare':>6} {'median':>7} {'worst':>7} {'ratio':>6} {'replies':>8}")
    with tempfile.TemporaryDirectory() as root, Stack(root) as stack:
        programs = install(Path(root, "environment"))
        project = stack.project("shop")
        project.publish(*(missing_command(f"run-{number}") for number in range(3)))
        for label, call in CALLS.items():
            measure(label, programs, call, project.folder, stack.env)
        for label, resident in (("through THRICE_URL", "1"), ("the same, with no resident", "0")):
            remote = stack.env | {"THRICE_URL": stack.url, "THRICE_RESIDENT": resident}
            measure(f"failure, {label}", programs, failure, project.folder, remote)
        (service,) = stack.pids("service")
        os.kill(service, signal.SIGSTOP)
        try:
            measure("failure, the service stuck", programs, failure, project.folder, stack.env, 3)
        finally:
            os.kill(service, signal.SIGCONT)
        cold = Stack(Path(root, "cold"))
        try:
            measure("failure, the stack starting", programs, failure, project.folder, cold.env, 3)
        finally:
            cold.run("down")
        with silent_port() as address:
            silent = stack.env | {"THRICE_URL": f"http://{address}"}
            measure("failure, THRICE_URL silent", programs, failure, project.folder, silent, 5)


if __name__ == "__main__":
    main()
