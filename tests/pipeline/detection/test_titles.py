import pytest

from tests.pipeline.learner import records_of, sh


@pytest.mark.parametrize(
    ("step", "title"),
    [
        (sh("make docs", "Command timed out after 2m", 124), "Timed out: make docs"),
        (sh("./frob", "", 3), "Failed with exit code 3: ./frob"),
        (sh("./run", "Tests: 1 failed", 1), "Tests: 1 failed: ./run"),
        (sh("./run", "1 examples, 1 pending\nDo not ship this\n", 1), "Tests failed: ./run"),
        (sh("./frob", "jammed " * 20, 1), " ".join(["jammed"] * 11) + "…"),
    ],
)
def test_a_title_tells_one_failure_from_another(step, title):
    assert [record.title for record in records_of(step)] == [title]
