"""Runs that look as if they taught something, and what may be learned from them."""

# ruff: noqa: E501

import pytest

from tests.pipeline.learner import Team, call, edit, records_of, sh, traceback

NO_PYTEST = sh("pytest", "bash: pytest: command not found", 127)
NO_TOX = sh("tox -e py", "bash: tox: command not found", 127)
BARE_PYTEST = "`pytest` is not available here (`pytest: command not found`)."
BARE_TOX = "`tox` is not available here (`tox: command not found`)."

FAILURES = [
    sh("./deploy", "error: no quota", 1),
    sh("make release", "error: the registry is locked", 2),
    sh("npm run e2e", "Error: the browser did not start", 1),
]
PREPARATIONS = ["make warm", "docker compose restart", "./scripts/prepare.sh"]


def command_of(step):
    return step["input"]


def reasons(team):
    return [pattern.reason for pattern in team.patterns.values()]


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p tests",
        "docker pull postgres:latest",
        "touch tests/__init__.py",
        "git checkout -b test-cart",
        "createdb test",
        "gh attestation verify shop.whl",
        "docker build -t test .",
    ],
)
@pytest.mark.parametrize("runs", [1, 3])
def test_a_command_that_only_holds_the_word_test_replaces_no_runner(command, runs):
    team = Team()
    for run in range(3):
        team.run(NO_PYTEST, *[sh(command)] * (run < runs))
    assert team.rules == [BARE_PYTEST]


@pytest.mark.parametrize("name", ["test_login.py", "test_catalog.py", "blog/test_logs.py"])
@pytest.mark.parametrize("pipe", ["tail -5", "tee run.log"])
def test_a_piped_failure_is_one_whatever_the_file_is_called(name, pipe):
    retry = sh(f"python -m pytest tests/{name} 2>&1 | {pipe}", "No module named pytest")
    assert len(records_of(retry)) == 1
    assert not any("Use `python" in rule for rule in Team().thrice(NO_PYTEST, retry).rules)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ('tox; echo "exit=$?"', "tox: command not found"),
        ("tox || echo failed", "tox: command not found"),
        ("tox 2>&1 | grep -v WARN", "tox: command not found"),
        ('tox; echo "exit=$?"', "bash: tox: command not found\nexit=127"),
        ("tox || true", "zsh: command not found: tox"),
        ("tox 2>&1 | sed s/a/b/ | sort", "/bin/sh: 1: tox: not found"),
        ("tox\ncat tox.ini", "bash: line 1: tox: command not found\n[tox]\nenvlist = py"),
    ],
)
def test_a_missing_program_is_seen_though_the_line_exits_0(command, output):
    (rule,) = Team().thrice(sh(command, output)).rules
    assert rule.startswith("`tox` is not available here")


@pytest.mark.parametrize(
    ("retry", "output"),
    [
        ('python -m tox -e py; echo "rc=$?"', "No module named tox"),
        ("python -m tox -e py || echo failed", "/usr/bin/python: No module named tox\nfailed"),
        ("python3 -m tox -e py 2>&1 | grep -v WARN", "/usr/bin/python3: No module named tox"),
        ("uv run tox -e py; echo $?", "error: Failed to spawn: `tox`\n2"),
    ],
)
def test_a_retry_that_fails_behind_exit_code_0_is_no_remedy(retry, output):
    team = Team().thrice(NO_TOX, sh(retry, output))
    assert {pattern.fix for pattern in team.patterns.values()} == {""}
    assert BARE_TOX in team.rules


@pytest.mark.parametrize(
    ("read", "shown"),
    [
        ("head -2 AGENTS.md &&", "# Shop\n<!-- thrice:begin v1 agents-md -->"),
        ("tail -1 AGENTS.md;", "<!-- thrice:end -->"),
        ("grep -n thrice CLAUDE.md &&", "3:<!-- thrice:begin v1 claude-md -->\n9:<!-- thrice:end -->"),
        ("git diff AGENTS.md &&", "@@ -1 +1,2 @@\n+<!-- thrice:begin v1 agents-md -->"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("before", [0, 3])
def test_printing_thrices_markers_by_chance_holds_no_rule(read, shown, before):
    team = Team()
    for run in range(4):
        chance = sh(f"{read} pytest", f"{shown}\n{NO_PYTEST['output']}", 127)
        team.run(chance if run == before else NO_PYTEST)
    assert (team.rules, team.pattern.servable) == ([BARE_PYTEST], True)


@pytest.mark.parametrize(("failure", "tried"), list(zip(FAILURES, PREPARATIONS, strict=True)))
@pytest.mark.parametrize("lucky", [(0, 1), (3, 8), (10, 11)])
def test_what_helped_in_two_runs_of_twelve_is_not_recommended(failure, tried, lucky):
    team = Team()
    for run in range(12):
        team.run(failure, sh(tried), sh(failure["input"]) if run in lucky else failure)
    assert team.pattern.fix == ""
    assert not any(tried in rule for rule in team.rules)


@pytest.mark.parametrize("between", ["npm run lint", "cargo fmt", "make docs"])
@pytest.mark.parametrize("when", [(0, 1), (3, 8), (10, 11)])
def test_what_two_runs_did_before_a_retry_that_always_passes_is_chance(between, when):
    team = Team()
    for run in range(12):
        team.run(FAILURES[2], *[sh(between)] * (run in when), sh(FAILURES[2]["input"]))
    assert (team.rules, reasons(team)) == ([], ["transient"])


@pytest.mark.parametrize(
    "blip",
    [
        sh("npm install", "npm error network read ECONNRESET", 1),
        sh("git fetch", "fatal: unable to access 'https://git.example.com/a/': Could not resolve host: git.example.com", 128),
        sh("docker pull redis", "Error response from daemon: net/http: TLS handshake timeout", 1),
        sh("./sync", "the mirror hiccuped", 1),
    ],
    ids=command_of,
)  # fmt: skip
def test_blips_a_month_apart_that_pass_at_once_make_no_rule(blip):
    team = Team()
    for time in (1e9, 1e9 + 2_600_000, 1e9 + 5_200_000):
        team.run(blip | {"time": time}, sh(blip["input"], time=time + 5))
    assert (team.rules, reasons(team)) == ([], ["transient"])


@pytest.mark.parametrize(
    "answer",
    [
        sh("git -C api diff --quiet", "", 1),
        sh("git -C api grep legacy_flag", "", 1),
        sh("sudo grep legacy_flag /etc/shop.conf", "", 1),
        sh("git --no-pager -c color.ui=never diff --exit-code", "-old\n+new", 1),
        sh("sudo -u shop grep -q legacy_flag shop.conf", "", 1),
        sh("LC_ALL=C timeout 5 grep -r legacy_flag .", "", 1),
        sh("terraform plan -detailed-exitcode", "  + resource \"a\" \"b\" {}\n\nPlan: 1 to add, 0 to change, 0 to destroy.", 2),
        sh("dnf check-update", "curl.x86_64  8.6.0-10  updates\nvim.x86_64  9.1-1  updates", 100),
        sh("tofu -chdir=infra plan -detailed-exitcode", "Plan: 0 to add, 2 to change, 0 to destroy.", 2),
        sh("sudo yum check-update -q", "git.x86_64  2.45-1  updates", 100),
        sh("helm diff upgrade shop . --detailed-exitcode", "default, shop, Deployment has changed:", 2),
    ],
    ids=command_of,
)  # fmt: skip
def test_an_exit_code_that_answers_a_question_is_no_failure(answer):
    assert records_of(answer) == []


@pytest.mark.parametrize(
    "failure",
    [
        sh("git -C api diff --quiet", "fatal: cannot change to 'api': No such file or directory", 128),
        sh("terraform plan -detailed-exitcode", "Error: Backend initialization required", 1),
        sh("dnf check-update", "Error: Failed to download metadata for repo 'base'", 1),
    ],
    ids=command_of,
)  # fmt: skip
def test_a_question_that_cannot_be_answered_is_a_failure(failure):
    assert [record.type for record in records_of(failure)] == ["ERROR"]


@pytest.mark.parametrize(
    "script", ["create_issue.py", "debug_server.py", "temp_report.py", "tools/fix_imports.py", "reproduce.py"]
)  # fmt: skip
def test_a_script_is_the_projects_whatever_its_name_unless_the_agent_wrote_it(script):
    failure = sh(f"python {script}", traceback("shop.Jammed: the lever is stuck", script), 1)
    assert len(Team().thrice(failure).rules) == 1
    own = Team().thrice(sh(f"echo 'main()' > {script}"), failure)
    assert (own.rules, reasons(own)) == ([], ["work"])


@pytest.mark.parametrize(
    "line",
    [
        "error: 500 rows have no customer id",
        "Error: 503 invoices lack a date",
        "error: 429 files differ from the manifest",
        "error: 502 unmatched rows in the ledger",
        "error: 500 forms have no owner",
    ],
)
def test_a_count_in_an_error_is_no_http_status(line):
    team = Team().thrice(sh("./import", line, 1))
    assert team.pattern.first.category == "mistake"
    assert team.rules == [f"`./import` fails with `{line.partition(': ')[2]}`."]


@pytest.mark.parametrize("key", ["ORDER_PAID", "EUR", "STATUS_SHIPPED"])
def test_a_missing_key_is_a_variable_only_if_the_environment_was_asked(key):
    def text(code):
        error = traceback(f"KeyError: '{key}'").replace("main()", code)
        return Team().thrice(sh("python report.py", error, 1)).pattern.text

    assert "must be set" not in text("label = LABELS[state]")
    assert "must be set" in text(f"label = os.environ['{key}']")


@pytest.mark.parametrize(
    "home", ["/home/marta", "/Users/marta", "/home/marta.k", "/var/home/marta", "C:/Users/marta"]
)
@pytest.mark.parametrize("place", ["work/store/.venv/bin", ".pyenv/shims"])
@pytest.mark.parametrize("knows_folder", [True, False])
def test_a_remedy_under_a_home_folder_names_no_user(home, place, knows_folder):
    where = {"cwd": f"{home}/work/store"} if knows_folder else {}
    team = Team().thrice(NO_PYTEST | where, sh(f"{home}/{place}/pytest", "4 passed", **where))
    (rule,) = team.project.rules().values()
    assert f"{place.removeprefix('work/store/')}/pytest" in rule.text
    assert "marta" not in rule.text + rule.title + rule.cause


@pytest.mark.parametrize(
    ("suite", "narrower", "red", "source"),
    [
        ("pytest", "pytest tests/test_cart.py::test_total -x -vv", "E   assert 1 == 2\n=== 1 failed, 9 passed in 1s ===", "shop/cart.py"),
        ("npm test", "npx jest cart.test.js -t total", "Expected: 2\nTests:       1 failed, 9 passed, 10 total", "src/cart.js"),
        ("make test", "go test ./cart -run Total -v", "--- FAIL: TestTotal\nFAIL\nmake: *** [test] Error 1", "cart/cart.go"),
        ("cargo test", "RUST_BACKTRACE=1 cargo test total -- --nocapture", "test result: FAILED. 9 passed; 1 failed", "src/cart.rs"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("is_red_alone", [True, False])
def test_a_red_suite_a_closer_look_an_edit_and_a_green_suite_is_work(
    suite, narrower, red, source, is_red_alone
):
    look = sh(narrower, red, 1) if is_red_alone else sh(narrower)
    team = Team().thrice(sh(suite, red, 1), look, edit(source, "a", "b"), sh(suite))
    assert (team.rules, set(reasons(team))) == ([], {"work"})


def test_a_tool_that_works_again_has_no_bare_rule():
    team = Team().thrice(call("mcp__notes__list", {}, "Command failed with no output", error=True))
    assert len(team.rules) == 1
    assert team.run(call("mcp__notes__list", {}, "[]", error=False)).rules == []


def test_a_blocked_line_is_blamed_on_the_command_that_the_refusal_names():
    blocked = "Blocked: sleep 30 followed by: tail log. Use a monitor."
    step = call("Bash", {"command": "sleep 30; tail log || echo none"}, blocked, error=True)
    (rule,) = Team().thrice(step).rules
    assert rule.startswith("Do not run `sleep`")
