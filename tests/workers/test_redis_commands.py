"""Only the stores send commands to Redis. Workers pass the client on, to them and to RQ."""

import ast
from pathlib import Path

import pytest
from redis import Redis

from thrice import workers

CLIENTS = {"redis", "_redis", "writes", "_connection"}
COMMANDS = {name for name in dir(Redis) if not name.startswith("_")} - {"ping"}


def commands_in(source):
    """The lines that use a command of a client or of a transaction's pipeline, or a Lua script."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            owner = getattr(node.value, "attr", getattr(node.value, "id", ""))
            if owner == "lua" or (owner in CLIENTS and node.attr in COMMANDS):
                yield node.lineno


@pytest.mark.parametrize(
    "line",
    ["redis.get(k)", "with self._redis.pipeline(): ...", "t.writes.hdel(k)", "lua.run(redis, 'x')"],
)
def test_a_command_is_noticed(line):
    assert list(commands_in(line)) == [1]


def test_workers_send_no_commands():
    root = Path(workers.__file__).parent
    files = sorted(root.rglob("*.py"))
    assert len(files) > 50
    assert [
        f"{path.relative_to(root)}:{line}"
        for path in files
        for line in commands_in(path.read_text(encoding="utf-8"))
    ] == []
