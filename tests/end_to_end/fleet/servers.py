"""What a fleet is made of, as processes on loopback: Redis, and one role each."""

import json
import socket
import subprocess
from contextlib import ExitStack, suppress

import httpx
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis, RedisError

from tests.harness import THRICE, Stack, eventually
from thrice.pipeline.model.errors import Unavailable
from thrice.workers.runtime.stack import redis_server

_HTTP = httpx.Client(timeout=90, limits=httpx.Limits(max_keepalive_connections=0))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Fleet(ExitStack):
    """Starts processes, and kills those that are left when it closes."""

    def __init__(self, root):
        super().__init__()
        self.root = root
        self.processes = []

    def redis(self, url, *options, config=""):
        """A client of a new server, which `options` make listen at `url`."""
        folder = self.root / f"redis-{len(self.processes)}"
        folder.mkdir()
        (folder / "redis.conf").write_text(config)
        command = [redis_server.binary(), "redis.conf", "--bind", "127.0.0.1", *map(str, options)]
        process = self._spawn(command, cwd=folder, stdout=subprocess.DEVNULL)
        client = self.enter_context(Redis.from_url(url, protocol=2))

        def answers():
            with suppress(RedisError):
                return client.ping()

        eventually(answers)
        client.process = process
        return client

    def plain_redis(self, *options):
        port = free_port()
        url = f"redis://127.0.0.1:{port}"
        return url, self.redis(url, "--port", port, "--save", "", *options)

    def machine(self, name, **variables):
        """Somewhere to run commands, with a home and a data folder of its own."""
        return Stack(self.root / name, **variables)

    def role(self, *args, on=None, **variables):
        """`on` names a machine, whose disk an earlier process may have used."""
        machine = self.machine(on or f"{args[0]}-{len(self.processes)}", **variables)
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


class Roles:
    """A dispatcher, a worker, a keeper and a service, and an operator who has project `shop`."""

    def __init__(self, fleet, url=None, **variables):
        self.fleet = fleet
        if url is None:
            url, self.redis = fleet.plain_redis()
        self.variables = {"THRICE_REDIS_URL": url} | variables
        self.operator = fleet.machine("operator", THRICE_REDIS_URL=url, THRICE_PROJECT="shop")
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.start("dispatcher")
        self.worker, self.keeper = self.start("worker"), self.start("keeper", on="keeper")
        self.service = self.start("serve", "--port", str(self.port))
        self.await_roles()

    def start(self, *args, **options):
        return self.fleet.role(*args, **self.variables | options)

    def await_roles(self):
        def are_up():
            with suppress(httpx.TransportError, Unavailable):
                return len({each["role"] for each in self.call("status")["processes"]}) == 5

        eventually(are_up, 90, 0.1)

    def replace_keeper(self, on):
        self.keeper.terminate()
        self.keeper.wait()
        self.keeper = self.start("keeper", on=on)
        self.await_roles()

    def call(self, operation, /, **args):
        url = f"{self.url}/v1/operations/{operation}"
        reply = _HTTP.post(url, json={"project": "shop"} | args)
        if reply.is_error:
            raise Unavailable(reply.json()["error"])
        return reply.json()

    def send(self, *events):
        reply = _HTTP.post(f"{self.url}/v1/events?project=shop", json=events)
        assert reply.json()["accepted"] == len(events)

    def publish(self, *events):
        self.send(*events)
        self.wait()

    def wait(self):
        eventually(lambda: not ((s := self.call("wait"))["stage"] or s["stuck"]), 120, 0.1)

    def metrics(self, **headers):
        text = _HTTP.get(f"{self.url}/metrics", headers=headers).text
        return {s.name: s.value for f in text_string_to_metric_families(text) for s in f.samples}

    def counts(self):
        return sorted(pattern["count"] for pattern in self.call("patterns")["items"])
