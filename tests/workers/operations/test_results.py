"""The declared type of each operation's result."""

from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

import msgspec
import pytest

from tests.harness import missing_command
from thrice.producers.events import Event
from thrice.workers.lazy import resolve
from thrice.workers.operations import OPERATIONS


def result_type(name):
    return get_type_hints(resolve("operations", OPERATIONS[name].function))["return"]


def parts(hint):
    """The type and every type inside it. An event's `input` is any JSON, so events are skipped."""
    yield hint
    origin = get_origin(hint) or hint
    has_fields = is_typeddict(origin) or isinstance(origin, type(msgspec.Struct))
    fields = get_type_hints(origin).values() if has_fields and origin is not Event else ()
    for inner in (*get_args(hint), *fields):
        yield from parts(inner)


@pytest.mark.parametrize("name", OPERATIONS)
def test_no_result_is_untyped(name):
    hint = result_type(name)
    assert [part for part in parts(hint) if part in (Any, object, dict, list)] == []
    if get_origin(hint) is dict:  # a map from ids to records, not a record with unnamed keys
        assert issubclass(get_args(hint)[1], msgspec.Struct)


def test_results_have_the_declared_keys_and_no_others(project):
    project.publish(*map(missing_command, ("first", "second", "third")))
    [rule] = project.call("rules")
    arguments = {
        "patterns.occurrences": {"id": rule["pattern"]},
        "patterns.show": {"id": rule["pattern"]},
        "rules.show": {"rule": rule["id"]},
        "dashboard.rule": {"id": rule["id"]},
        "episodes.show": {"episode": "first"},
        "dashboard.episode": {"episode": "first"},
        "verdict": {"episode": "first"},
        "fates": {"events": [record["event"] for record in project.call("records")["items"]]},
        "denial": {"action": "pytest"},
        "guard": {"action": "pytest"},
        "guard.preview": {"text": "pytest"},
        "examples": {"goal": "Run the tests"},
        "predict": {"goal": "Run the tests"},
    }
    for name, operation in OPERATIONS.items():
        if operation.scope == "read":
            result = project.call(name, **arguments.get(name, {}))
            typed = msgspec.convert(result, result_type(name))
            assert msgspec.json.decode(msgspec.json.encode(typed)) == result, name
