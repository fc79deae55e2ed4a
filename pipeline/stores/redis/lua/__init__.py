"""Lua scripts: one file for each atomic step. Each has one typed caller in `stores`."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from thrice.pipeline.stores.redis.client import Pipeline, Redis


def run(
    redis: Redis | Pipeline, name: str, keys: Sequence[str], args: Sequence[str | bytes | int] = ()
) -> Any:
    """Run a script by name. Its text is sent each time, as an unknown hash would fail a MULTI."""
    return redis.eval(_source(name), len(keys), *keys, *args)


@cache
def _source(name: str) -> bytes:
    return files(__name__).joinpath(f"{name}.lua").read_bytes()


def insist(redis: Redis | Pipeline, command: str, key: str, *args: str | bytes | int) -> None:
    """Run a small write even at Redis's `maxmemory`, to report or end that state."""
    run(redis, "insist", [key], [command, *args])
