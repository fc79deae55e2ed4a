"""Which steps are failures."""

import pytest

from tests.pipeline.learner import Team, call, records_of, sh, traceback
from thrice.pipeline.model.overrides import Overrides

NO_FAILURE = [
    sh("cat old.log", "ERROR timeout"),
    sh("cat old.log", traceback("ValueError: old"), code=None),
    sh("rg legacy_flag", "", 1),
    sh("cd src && grep -rn 'a|b' . | head -5", "", 1),
    sh("find . -name '*.py' | xargs grep -l legacy", "", 123),
    sh("diff a.txt b.txt", "1c1\n< error: one\n---\n> error: two", 1),
    sh("git diff --exit-code", "-raise Error", 1),
    sh("test -f .env", "", 1),
    sh("which psql", "psql not found", 1),
    sh("psql --version", "bash: psql: command not found", 127),
    sh("pip list | grep numpy", "", 1),
    sh("yes | head -1", "y", 141),
    sh("npm run dev", "^C", 130),
    sh("docker logs api | tail", traceback("KeyError: 1")),
    sh("docker logs api", "Error: connect ECONNREFUSED", code=None),
    sh("kubectl -n shop logs api", traceback("KeyError: 1"), code=None),
    sh("journalctl -u api", "Error: connect ECONNREFUSED", code=None),
    sh("ssh box tail api.log", "Error: connect ECONNREFUSED", code=None),
    sh("gh run view 7 --log-failed", "npm error code 1", code=None),
    sh("systemctl is-active nginx", "inactive", 3),
    sh("pg_isready", "/tmp:5432 - no response", 2),
    sh("nc -z localhost 80", "", 1),
    sh("pytest -q", "test_errors.py ....\n4 passed"),
    sh("make", "", code=None),
    call("Read", {"file_path": "old.log"}, "Error: disk full", error=False),
    call("search", {"query": "errors"}, '{"errors": [], "hits": 3}'),
    call("search", {"query": "x"}, '{"error": null, "hits": 3}'),
    call("http", "GET https://api.example.com/logs", "Error: old", status=200),
    call("Bash", {"command": "make"}, "Sibling tool call errored", error=True),
    call("Bash", {"command": "make"}, "The user doesn't want to proceed with this.", error=True),
    call("Task", {}, "[Request interrupted by user for tool use]", error=True),
    call("shell", "make", "exec command rejected by user", exit_code=1),
    call("deploy", {}, "", error="Tool call was cancelled"),
]
FAILURE = [
    sh("grep -r x missing/", "grep: missing/: No such file or directory", 2),
    sh("rg x", "bash: rg: command not found", 127),
    sh("bin/test", "", 1),
    sh("docker logs api", "Error response from daemon: No such container: api", 1),
    sh("pg_isready", "bash: pg_isready: command not found", 127),
    sh("pytest 2>&1 | tail -5", "bash: pytest: command not found"),
    sh("python app.py", traceback("OSError: no"), code=None),
    sh("jest", "sh: 1: jest: not found", code=None),
    sh("cat gone.txt", "cat: gone.txt: No such file or directory", code=None),
    call("sql", "SELECT * FROM x", "Error executing query: Table 'shop.x' doesn't exist"),
    call("psql", {"query": "SELECT 1 FROM x"}, 'ERROR:  relation "x" does not exist'),
    call("http", {"method": "post", "url": "https://api.example.com/a"}, "", status=422),
    call("refund", {"order": 7}, "Error: order is not refundable"),
    call("refund", {"order": 7}, {"error": "order is not refundable"}),
    call("refund", {"order": 7}, "", error="order is not refundable"),
    call("refund", {"order": 7}, "", error=True),
    call("python", "import yaml", traceback("ModuleNotFoundError: No module named 'yaml'")),
]


@pytest.mark.parametrize("step", NO_FAILURE, ids=lambda step: str(step["input"]))
def test_answers_content_and_calls_that_never_ran_make_no_record(step):
    assert records_of(step) == []


@pytest.mark.parametrize("step", FAILURE, ids=lambda step: str(step["input"]))
def test_a_failure_is_seen_with_or_without_an_exit_code(step):
    (record,) = records_of(step)
    assert record.type == "ERROR"
    assert record.cause


def test_a_project_can_ignore_declare_and_group_errors():
    tables = Overrides(
        ignore=("flaky * proxy",),
        errors=("SYNC REJECTED",),
        work=("./simulate",),
        groups={"VPN is down": ("no route to", "gateway.corp unreachable")},
    )
    learner = Team(detect=tables).thrice(
        sh("./fetch", "error: Flaky upstream proxy", 1),
        sh("cat status", "ok\nsync rejected by peer"),
        sh("./simulate", "error: diverged", 1),
        sh("./push", "No route to host", 1),
        sh("./pull", "gateway.corp unreachable", 1),
    )
    found = [(pattern.first.cause, pattern.reason) for pattern in learner.patterns.values()]
    assert found == [
        ("sync rejected by peer", None),
        ("error: diverged", "work"),
        ("No route to host", None),
    ]
    assert learner.rules[1] == "`./push` fails with `No route to host` (VPN is down)."


def test_a_phrase_is_not_a_regular_expression():
    tables = Overrides(ignore=("(a+)+$", "a*" * 50 + "b"))
    assert len(records_of(sh("./x", "a" * 15_000 + "!", 1), detect=tables)) == 1


def test_a_phrase_that_matches_everything_is_refused():
    with pytest.raises(ValueError, match="every step"):
        Overrides(ignore=("*",))
