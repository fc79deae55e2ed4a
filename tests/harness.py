"""A real embedded stack in a scratch folder, for tests and benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from unittest import mock

import redis

from thrice.pipeline.model.errors import InvalidRequest, Unavailable
from thrice.producers.environment import paths
from thrice.producers.events.codec import encode

THRICE = str(Path(sys.executable).with_name("thrice"))
CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path(__file__).parents[1] / ".cache")
"""Downloads are the one thing that scratch homes share."""

# For wider fixtures than a test's, and for what loads ONNX Runtime without today's embedder.
os.environ.update(XDG_CACHE_HOME=CACHE, ORT_DISABLE_TELEMETRY="1")

_AGENT_SETTINGS = (
    *("THRICE_", "AFL_", "XDG_", "GIT_", "AI_AGENT"),
    *("CLAUDE_", "CODEX_", "COPILOT_", "CURSOR_", "GEMINI_", "OPENCLAW_"),
)
_MACHINE_SETTINGS = ("GIT_SSL_CAINFO",)


def scratch_environment(home):
    """The environment of a user who has nothing but this home folder."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in _MACHINE_SETTINGS or not name.startswith(_AGENT_SETTINGS)
    }
    kept.pop("PYTHONUNBUFFERED", None)  # it would hide output that is never flushed
    own = {"HOME": str(home), "XDG_CACHE_HOME": CACHE, "THRICE_PORT": "0"}
    return kept | own | {"THRICE_RESIDENT": "0"}  # it would outlive its test


@contextmanager
def paused(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def eventually(condition, seconds=30, pause=0.01):
    """Poll until `condition` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(pause)
    return value


class Stack:
    """`with Stack(folder) as stack` keeps it up. Without it, each command starts its own."""

    def __init__(self, root, workers=1, program=THRICE, **variables):
        self.root = Path(root).resolve()
        self.home = self.root / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self.data = self.root / "data"
        self.env = scratch_environment(self.home) | {"THRICE_HOME": str(self.data)} | variables
        self._workers, self._program = workers, str(program)

    def __enter__(self):
        status = self.json("up", "--detach", "--workers", self._workers)
        self.url, self.redis_url = status["url"], status["redis_url"]
        return self

    def __exit__(self, *_):
        self.run("down")

    @cached_property
    def redis(self):
        return redis.Redis.from_url(self.redis_url, protocol=2)

    @cached_property
    def _service_socket(self):
        with mock.patch.dict(os.environ, THRICE_HOME=str(self.data)):
            return paths.service_socket()

    def run(self, *args, cwd=None, input="", check=True, **variables):
        """Run `thrice`, by default in the home folder, which is never attached."""
        done = subprocess.run(
            [self._program, *map(str, args)],
            cwd=cwd or self.home,
            env=self.env | variables,
            input=input,
            capture_output=True,
            text=isinstance(input, str),
        )
        assert not check or done.returncode == 0, f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def call(self, operation, /, **args):
        """Call an operation as the stack's owner. Far quicker than a command."""
        connection = HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        try:
            connection.sock.connect(self._service_socket)
            connection.request("POST", f"/v1/operations/{operation}", json.dumps(args))
            response = connection.getresponse()
            value = json.load(response)
        finally:
            connection.close()
        if response.status != 200:
            raise (InvalidRequest if response.status < 500 else Unavailable)(value["error"])
        return value

    def send(self, events, project=None):
        """Put events on the streams as any Redis client would, unchecked and unredacted."""
        with self.redis.pipeline(transaction=False) as writes:
            for event in events:
                stream, entry = encode(dict(event), project)
                writes.xadd(stream, {"event": entry})
            writes.execute()

    def wait(self, project=None, seconds=120, **scope):
        def settled():
            state = self.call("wait", project=project, everything=project is None, **scope)
            assert not state["stuck"], state["stuck"]
            return state["stage"] is None

        eventually(settled, seconds)

    def pids(self, role):
        return [p["pid"] for p in self.call("status")["processes"] if p["role"] == role]

    def project(self, name, folder=None, **settings):
        """A project with a folder attached, by default a new and empty one."""
        folder = Path(folder or self.root / "projects" / name).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        self.call("attach", project=name, path=str(folder), choices={"values": settings})
        return Project(self, name, folder)


class Project:
    def __init__(self, stack, name, folder):
        self.stack, self.name, self.folder = stack, name, folder

    def call(self, operation, /, **args):
        return self.stack.call(operation, project=self.name, **args)

    def run(self, *args, **options):
        return self.stack.run(*args, **{"cwd": self.folder, "THRICE_PROJECT": self.name} | options)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def publish(self, *events):
        """Send the events, and wait until they have passed every stage."""
        self.stack.send(events, self.name)
        self.wait()

    def wait(self):
        self.stack.wait(self.name)

    def records(self):
        return self._pages("records")

    def patterns(self):
        return self._pages("patterns")

    def rules(self):
        return self.call("rules")

    def read(self, name="AGENTS.md"):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def _pages(self, operation):
        items, after = [], 0
        while after is not None:
            page = self.call(operation, after=after)
            items, after = items + page["items"], page["next"]
        return items


def missing_command(episode=None, command="pytest", **fields):
    """A step that is a plain mistake."""
    output = f"bash: {command}: command not found"
    step = {"kind": "step", "tool": "bash", "input": f"{command} tests", "output": output}
    return step | {"exit_code": 127} | ({"episode": episode} if episode else {}) | fields
