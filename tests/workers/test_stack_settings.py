import logging
import math

import pytest

from tests.harness import Stack
from thrice.pipeline.model.errors import InvalidRequest
from thrice.workers.stack_settings import load


def test_empty_variables_are_as_if_unset():
    names = ("KEEP_DAYS", "MAX_RATE", "LOG_LEVEL", "QDRANT_URL", "LLM_TIMEOUT", "REQUIRE_TOKEN")
    assert load({f"THRICE_{name}": "" for name in names}) == load({})
    assert load({}).retention == (math.inf, math.inf, 168)


def test_values_get_their_types():
    given = {"KEEP_DAYS": "0.5", "HOT_PATTERNS": "0", "LOG_LEVEL": "Debug", "REDIS_MANAGED": "1"}
    settings = load({f"THRICE_{name}": value for name, value in given.items()})
    assert (settings.retention.days, settings.hot_patterns) == (0.5, 0)
    assert (settings.log_level, settings.redis_managed) == (logging.DEBUG, True)


def test_a_key_loses_the_newline_of_its_file_and_is_never_shown():
    settings = load({"THRICE_QDRANT_API_KEY": "hunter2\n"})
    assert settings.qdrant_api_key == "hunter2"
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("THRICE_HOT_PATTERNS", "-1"),
        ("THRICE_MAX_BACKLOG", "0"),
        ("THRICE_MAX_QUEUED_MB", "1.5"),
        ("THRICE_MAX_RATE", "9" * 20),
        ("THRICE_LLM_TIMEOUT", "20s"),
        ("THRICE_KEEP_MB", "nan"),
        ("THRICE_IDLE_HOURS", "0"),
        ("THRICE_QDRANT_URL", "localhost:6333"),
        ("THRICE_LOG_LEVEL", "loud"),
    ],
)
def test_a_wrong_value_is_refused_by_name(name, value):
    with pytest.raises(InvalidRequest, match=f"^{name} must"):
        load({name: value})


def test_a_stack_with_a_wrong_value_does_not_start(tmp_path):
    done = Stack(tmp_path).run("up", "--detach", check=False, THRICE_HOT_PATTERNS="many")
    assert done.returncode
    assert "THRICE_HOT_PATTERNS must be a whole number" in done.stderr
    assert "Traceback" not in done.stderr
