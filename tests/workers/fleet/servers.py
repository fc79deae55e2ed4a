"""What a fleet is made of, as processes on loopback: Redis, and one role each."""

import json
import socket
import subprocess
from contextlib import ExitStack, suppress

from redis import Redis, RedisError

from tests.harness import THRICE, Stack, eventually
from thrice.workers.stack import redis_server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Fleet(ExitStack):
    """Starts processes, and kills those that are left when it closes."""

    def __init__(self, root):
        super().__init__()
        self.root = root
        self.processes = []

    def redis(self, url, *options):
        """A client of a new server, which `options` make listen at `url`."""
        folder = self.root / f"redis-{len(self.processes)}"
        folder.mkdir()
        command = [redis_server.binary(), "--bind", "127.0.0.1", *map(str, options)]
        self._spawn(command, cwd=folder, stdout=subprocess.DEVNULL)
        client = self.enter_context(Redis.from_url(url, protocol=2))

        def answers():
            with suppress(RedisError):
                return client.ping()

        eventually(answers)
        return client

    def plain_redis(self, *options):
        port = free_port()
        url = f"redis://127.0.0.1:{port}"
        return url, self.redis(url, "--port", port, "--save", "", *options)

    def machine(self, name, **variables):
        """Somewhere to run commands, with a home and a data folder of its own."""
        return Stack(self.root / name, **variables)

    def role(self, *args, **variables):
        machine = self.machine(f"{args[0]}-{len(self.processes)}", **variables)
        log = machine.root / "log"
        with log.open("w") as file:
            process = self._spawn([THRICE, *args], env=machine.env, cwd=machine.home, stderr=file)
        process.machine = machine
        process.log = lambda: [json.loads(line) for line in log.read_text().splitlines()]
        return process

    def _spawn(self, command, **options):
        process = subprocess.Popen(command, **options)
        self.processes.append(process)
        self.callback(process.wait)
        self.callback(process.kill)
        return process
