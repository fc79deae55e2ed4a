"""deploy/compose.yaml, really running, under a name and on ports of its own."""

import asyncio
import json
import os
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx

from tests.containers import images
from tests.containers.images import docker
from tests.end_to_end.fleet.servers import free_port
from tests.harness import CACHE, eventually
from thrice.pipeline.model.errors import Unavailable

ROLES = ("dispatcher", "worker", "keeper", "service")


@cache
def program():
    """Docker's own Compose 2, else conda-forge's."""
    if not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode:
        return ["docker", "compose"]
    from rattler import VirtualPackage, install, solve

    async def fetch():
        found = await solve(
            ["conda-forge"], ["docker-compose>=2"], virtual_packages=VirtualPackage.detect()
        )
        await install(found, folder, cache_dir=folder.with_name("conda"), show_progress=False)

    folder = Path(CACHE, "compose")
    if not (folder / "bin/docker-compose").exists():
        asyncio.run(fetch())
    return [str(folder / "bin/docker-compose")]


class Compose:
    def __init__(self, image=images.THRICE):
        self.name, port = f"thrice-test-{os.getpid()}", free_port()
        self.url, self.files = f"http://127.0.0.1:{port}", [images.ROOT / "deploy/compose.yaml"]
        self.variables = {
            "THRICE_IMAGE": image,
            "REDIS_IMAGE": images.REDIS,
            "QDRANT_IMAGE": images.QDRANT,
            "REDIS_PASSWORD": os.urandom(8).hex(),
            "QDRANT_API_KEY": os.urandom(8).hex(),
            "SERVICE_PORT": str(port),
            "QDRANT_PORT": str(free_port()),
        }
        self.http = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))

    def __enter__(self):
        try:
            self.up()
            made = self.thrice("tokens", "create", "--all-projects", "--scope", "admin")
            self.http.headers["Authorization"] = f"Bearer {made['token']}"
            self.await_health()
        except BaseException as error:
            self.__exit__(type(error))
            raise
        return self

    def __exit__(self, error, *_):
        if error:
            print(self.run("logs", "--tail", "15"))
        self.run("down", "--volumes", "--remove-orphans", "--timeout", "1")

    def run(self, *words):
        files = [f"--file={path}" for path in self.files]
        command = [*program(), "--project-name", self.name, *files, *words]
        done = subprocess.run(
            command, env=os.environ | self.variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def up(self, *words):
        self.run("up", "--detach", "--no-build", *words)

    def thrice(self, *words):
        return json.loads(self.run("exec", "-T", "keeper", "thrice", *words, "--json"))

    def containers(self, service):
        return self.run("ps", "--all", "--quiet", service).split()

    def inspect(self, container):
        return json.loads(docker("inspect", container))[0]

    def address(self, container):
        [network] = self.inspect(container)["NetworkSettings"]["Networks"].values()
        return network["IPAddress"]

    def call(self, operation, /, **args):
        reply = self.http.post(f"{self.url}/v1/operations/{operation}", json=args)
        if reply.is_error:
            raise Unavailable(reply.json()["error"])
        return reply.json()

    def answer(self, operation, /, **args):
        """None while it cannot be had."""
        with suppress(httpx.TransportError, Unavailable):
            return self.call(operation, **args)
        return None

    def await_health(self):
        def is_whole():
            processes = (self.answer("status") or {}).get("processes", ())
            return {each["role"] for each in processes} >= set(ROLES)

        eventually(is_whole, 180, 0.2)

    def wait(self):
        def is_done():
            state = self.answer("wait", everything=True)
            return state and not (state["stage"] or state["stuck"])

        eventually(is_done, 600, 0.2)
