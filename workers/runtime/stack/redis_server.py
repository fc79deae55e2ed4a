"""The embedded stack's Redis: a server on PATH, else conda-forge's build, fetched once."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import structlog

from thrice.pipeline.model.errors import Unavailable
from thrice.producers.environment import paths

OLDEST = (7, 0)
PACKAGE = "redis-server >=7.2"
INSTALLER = "py-rattler>=0.30,<0.31"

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
    """The installer takes 86 MB and is needed once, so it lives in a temporary environment."""
    from filelock import FileLock

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")), tempfile.TemporaryDirectory() as scratch:
        if (prefix / "complete").exists():
            return
        log.info("downloading Redis from conda-forge", folder=str(prefix))
        python, script = f"{scratch}/bin/python", Path(__file__).with_name("conda_install.py")
        for step in (
            [sys.executable, "-I", "-m", "venv", scratch],
            [python, "-I", "-m", "pip", "install", "--only-binary=:all:", INSTALLER],
            [python, "-I", str(script), PACKAGE, str(prefix), f"{scratch}/downloads"],
        ):
            done = subprocess.run(step, capture_output=True, text=True, errors="replace")
            if done.returncode:
                said = " ".join((done.stderr or done.stdout).split())[-200:]
                raise Unavailable(
                    "there is no Redis 7 or newer on PATH, and conda-forge's could not be "
                    f"downloaded ({said}); install Redis, or set THRICE_REDIS_URL"
                )
        (prefix / "complete").touch()
