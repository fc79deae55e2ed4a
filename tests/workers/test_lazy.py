"""Functions that are named in tables, and so escape the type checker."""

import pytest

from thrice.workers.cli.commands import COMMANDS
from thrice.workers.jobs import STAGES
from thrice.workers.lazy import resolve
from thrice.workers.operations import OPERATIONS

TABLES = {
    "jobs": [stage.function for stage in STAGES.values()],
    "operations": [operation.function for operation in OPERATIONS.values()],
    "cli.commands": [name for group in COMMANDS.values() for name, _ in group.values()],
    "runtime.roles": [f"{role}:run" for role in ("worker", "keeper", "dispatcher", "service")],
}


@pytest.mark.parametrize("package", TABLES)
def test_every_name_in_a_table_is_a_function(package):
    assert [name for name in TABLES[package] if not callable(resolve(package, name))] == []
