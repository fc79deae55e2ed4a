"""Loops, and what agents report themselves."""

from tests.pipeline.learner import Team, call, edit, records_of, sh

RED = sh("pytest", "E   assert 1 == 2\n=== 1 failed in 0.1s ===", 1)
DEPLOY = sh("./deploy.sh", "error: no such cluster", 1)


def types(*events):
    return [record.type for record in records_of(*events)]


def test_a_loop_makes_one_retry_record_and_no_rule():
    learner = Team().run(DEPLOY, sh("ls"), DEPLOY, sh("sleep 5"), DEPLOY, DEPLOY, DEPLOY)
    assert [record.type for record in learner.records].count("RETRY_EXCEEDED") == 1
    assert len({record.id for record in learner.records}) == 6
    assert learner.rules == []


def test_reading_in_between_changes_nothing():
    post = call("http", "POST /orders", "", status=400)
    get = call("http", "GET /orders", status=200)
    assert types(post, get, post, get, post)[-1] == "RETRY_EXCEEDED"


def test_loops_in_three_runs_make_one_rule():
    assert len(Team().thrice(DEPLOY, DEPLOY, DEPLOY).rules) == 1


def test_edit_test_edit_test_is_no_loop():
    for change in (edit("a.py", "1", "2"), sh("sed -i s/1/2/ a.py"), sh("pip install -e .")):
        assert types(RED, change, RED, change, RED) == ["ERROR"] * 3


def test_each_report_counts_and_its_lesson_is_the_rule():
    report = {"kind": "failure", "type": "ERROR", "cause": "DATABASE_URL was unset"}
    taught = report | {"cause": "database_url was  unset.", "lesson": "Export DATABASE_URL first"}
    assert Team().run(report, taught, report).rules == ["Export DATABASE_URL first"]


def test_a_report_with_no_lesson_states_its_cause():
    report = {"kind": "failure", "type": "MISUNDERSTAND", "cause": "Translated, not summarised"}
    (rule,) = Team().thrice(report).rules
    assert "Translated, not summarised" in rule


def test_advice_that_is_reported_back_makes_no_record():
    assert types({"kind": "failure", "type": "ERROR", "cause": "[thrice] Use bin/test."}) == []
