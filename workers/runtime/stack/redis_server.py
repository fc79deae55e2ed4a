"""The embedded stack's Redis: a server on PATH, else conda-forge's build, fetched once."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import structlog

from thrice.pipeline.model.errors import Unavailable
from thrice.producers.environment import paths

OLDEST = (7, 0)
PACKAGE = "redis-server >=7.2"

log = structlog.get_logger()


def command() -> list[str]:
    folder = Path(paths.home(), "redis")
    folder.mkdir(exist_ok=True)
    options = {
        "port": "0",
        "unixsocket": f"{paths.sockets()}/redis.sock",
        "unixsocketperm": "600",
        "dir": str(folder),
        "appendonly": "yes",
        "appendfsync": "no",  # see `Flusher`
        "save": "",
        "maxmemory-policy": "noeviction",
        "set-max-intset-entries": "8192",
        "hz": "5",
        "loglevel": "warning",
        "logfile": str(folder / "redis.log"),
    }
    return [binary(), *(part for name, value in options.items() for part in (f"--{name}", value))]


class Flusher:
    """Flushes the append-only file to disk, each time that it is called and the file has grown.

    With `appendfsync everysec`, Redis puts off writing while a flush is under way, and a kill then
    loses what it has acknowledged. With `no` it writes before each reply, and never flushes.
    """

    def __init__(self) -> None:
        self._flushed: dict[Path, int] = {}

    def __call__(self) -> None:
        with suppress(OSError):  # a rewrite may replace a file at any moment
            files = Path(paths.home(), "redis", "appendonlydir").glob("*.incr.aof")
            sizes = {path: path.stat().st_size for path in files}
            for path, _ in sizes.items() - self._flushed.items():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            self._flushed = sizes


def binary() -> str:
    for name in ("redis-server", "valkey-server"):
        if (found := shutil.which(name)) and _version(found) >= OLDEST:
            return found
    prefix = Path(paths.cache(), "redis")
    if not (prefix / "complete").exists():
        _fetch(prefix)
    return str(prefix / "bin" / "redis-server")


def _version(program: str) -> tuple[int, ...]:
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"v=(\d+)\.(\d+)", said)
    return tuple(map(int, found.groups())) if found else ()


def _fetch(prefix: Path) -> None:
    """In a process of its own: the library starts threads, and the supervisor forks."""
    from filelock import FileLock

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if (prefix / "complete").exists():
            return
        log.info("downloading Redis from conda-forge", folder=str(prefix))
        program = [
            sys.executable,
            "-P",
            "-m",
            "thrice.workers.runtime.stack.redis_server",
            str(prefix),
        ]
        said = subprocess.run(program, capture_output=True, text=True).stderr
        if not (prefix / "complete").exists():
            raise Unavailable(
                "there is no Redis 7 or newer on PATH, and conda-forge's could not be downloaded "
                f"({' '.join(said.split())[-200:]}); install Redis, or set THRICE_REDIS_URL"
            )


async def _install(prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = prefix.with_name("conda")
    records = await solve(
        ["conda-forge"],
        [PACKAGE],
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    (prefix / "complete").touch()
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1])))
