"""Lua scripts: one file for each atomic step. Each has one typed caller in `stores`."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from thrice.pipeline.stores.redis.client import Pipeline, Redis


def run(
    redis: Redis | Pipeline, name: str, keys: Sequence[str], args: Sequence[str | bytes | int] = ()
) -> Any:
    """The text is sent each time: inside a transaction, an unknown digest would fail half-way."""
    return redis.eval(_source(name), len(keys), *keys, *args)


@cache
def _source(name: str) -> bytes:
    return files(__name__).joinpath(f"{name}.lua").read_bytes()


def insist(redis: Redis | Pipeline, command: str, key: str, *args: str | bytes | int) -> None:
    """A write by which thrice tells of a full Redis, or gets out of one."""
    run(redis, "insist", [key], [command, *args])
