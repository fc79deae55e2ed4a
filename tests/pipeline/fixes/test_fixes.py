"""The fix is what runs did to get past a failure, and never what merely came next."""

# ruff: noqa: E501

import pytest

from tests.pipeline.learner import Team, call, edit, sh, traceback, write
from thrice.pipeline.rules.explanation import explained
from thrice.pipeline.rules.obsolescence import job_that_works_again

RED = "E   assert 1 == 2\n=== 1 failed in 0.1s ==="
NO_PYTEST = sh("pytest tests/test_cart.py", "bash: pytest: command not found", 127)
API = "https://api.example.com"

FIXED = {
    "Use `bin/test <path>`; `pytest` is not installed.": [NO_PYTEST, sh("ls bin"), sh("bin/test tests/test_cart.py", RED, 1)],
    "Use `uv run pytest <path>`; a bare `pytest` is not found.": [NO_PYTEST, sh("uv run pytest tests/test_tax.py")],
    "Use `make test`; `pytest` is not installed.": [NO_PYTEST, sh("python tests/test_cart.py"), sh("make test")],
    "Run `pip install pytest` before `pytest`, which otherwise fails with `pytest: command not found`.": [NO_PYTEST, sh("pip install pytest"), sh("pytest tests/test_cart.py")],
    "Run `source .venv/bin/activate` before `pytest`, which otherwise fails with `pytest: command not found`.": [NO_PYTEST, sh("source .venv/bin/activate && pytest -q")],
    "Use `python3`; `python` is not installed.": [sh("python app.py", "sh: 1: python: not found", 127), sh("python3 app.py")],
    "Use `./mvnw`; `mvn` is not installed.": [sh("mvn verify", "bash: mvn: command not found", 127), sh("./mvnw verify")],
    "Use `docker compose`; `docker-compose` is not installed.": [sh("docker-compose up -d", "bash: docker-compose: command not found", 127), sh("docker compose up -d")],
    "Use `grep -rn total src`; `rg` is not installed.": [sh("rg total src", "bash: rg: command not found", 127), sh("grep -rn total src")],
    'Use `pnpm install` instead of `npm install`, which fails with `Unsupported URL Type "workspace:"`.': [sh("npm install", 'npm error Unsupported URL Type "workspace:"', 1), sh("pnpm install")],
    'Use `npm run test:unit` instead of `npm test`, which fails with `Missing script: "test"`.': [sh("npm test", 'npm error Missing script: "test"', 1), sh("cat package.json"), sh("npm run test:unit")],
    "Run `npm ci` before `npm run build`, which otherwise fails with `tsc: not found`.": [sh("npm run build", "sh: 1: tsc: not found", 127), sh("npm ci"), sh("npm run build")],
    "Use `go test -tags=e2e ./e2e` instead of `go test ./e2e`, which fails with `build constraints exclude all Go files in /src/e2e`.": [sh("go test ./e2e", "build constraints exclude all Go files in /src/e2e", 1), sh("go test -tags=e2e ./e2e")],
    "Run `cargo build` from `backend`; elsewhere it fails with `could not find 'Cargo.toml' in '/src'`.": [sh("cargo build", "error: could not find `Cargo.toml` in `/src`", 101), sh("ls"), sh("cd backend && cargo build")],
    "Use `APP_ENV=test ./serve`; plain `./serve` fails with `APP_ENV is not set`.": [sh("./serve", "APP_ENV is not set", 1), sh("APP_ENV=test ./serve")],
    "Run `docker compose up -d db` before `rake db:migrate`, which otherwise fails with `port 5432 failed: Connection refused`.": [sh("rake db:migrate", "port 5432 failed: Connection refused", 1), sh("docker compose up -d db"), sh("rake db:migrate")],
    "Run `make generate` before `go build`, which otherwise fails with `undefined: pb.Cart`.": [sh("go build", "./a.go:3:1: undefined: pb.Cart", 1), sh("make generate"), sh("go build")],
    "Use `TZ=UTC npm test`; plain `npm test` fails with `Tests: 1 failed, 1 total`.": [sh("npm test", "Expected: 9\nTests:       1 failed, 1 total", 1), sh("TZ=UTC npm test")],
    "Use `cargo test -- --test-threads=1`; plain `cargo test` fails with `test result: FAILED. 1 failed`.": [sh("cargo test", "test result: FAILED. 1 failed", 101), sh("cargo test -- --test-threads=1")],
    "Run `./build` without `--fast`, an option that it does not have.": [sh("./build --fast app", "error: unknown flag: --fast", 2), sh("./build app")],
    "Run `make` without `sudo`, which is not installed.": [sh("sudo make install", "bash: sudo: command not found", 127), sh("make install")],
    "Use `./release.sh` instead of `make deploy`, which fails with `deploy is retired, see ./release.sh`.": [sh("make deploy", "error: deploy is retired, see ./release.sh", 2), sh("./release.sh")],
    "Use `accounts`, not `users`, which fails with `no such table: users`.": [call("sql", "SELECT id FROM users", "Error: no such table: users"), call("sql", "SELECT id FROM accounts", "1")],
    "Run `SHOW TABLES` before writing a query; guessed names fail with `no such table: b`.": [call("sql", "SELECT a FROM b", "Error: no such table: b"), call("sql", "show tables;"), call("sql", "SELECT c FROM d")],
    "Pass `currency: EUR`; without it `charge` fails with `bad request`.": [call("charge", {"sum": 5}, "Error: bad request"), call("charge", {"sum": 5, "currency": "EUR"})],
    "Pass `date: YYYY-MM-DD`; without it `book` fails with `invalid date`.": [call("book", {"date": "5/20"}, "Error: invalid date"), call("book", {"date": "2026-05-20"})],
    "Call `open_cart` before `add_item`, which otherwise fails with `no cart`.": [call("add_item", {"sku": "a"}, "Error: no cart"), call("open_cart", {}), call("add_item", {"sku": "a"})],
    "Use `GET /v2/orders` instead of `GET https://api.example.com/v1/orders`, which fails with `HTTP 410 gone`.": [call("http", {"url": f"{API}/v1/orders"}, "gone", status=410), call("http", {"url": f"{API}/v2/orders"}, status=200)],
    "Use `GET https://new.example.com/orders` instead of `GET https://api.example.com/orders`, which fails with `HTTP 410 gone`.": [call("http", f"GET {API}/orders", "gone", status=410), call("http", "GET https://new.example.com/orders", status=200)],
    "Use `make check` instead of `make test`, which fails with `No rule to make target 'test'`.": [sh("make test", "make: *** No rule to make target 'test'.  Stop.", 2), sh("make check")],
    'Use `npm run check` instead of `npm test`, which fails with `Missing script: "test"`.': [sh("npm test", 'npm error Missing script: "test"', 1), sh("npm run"), sh("npm run check")],
    "Use `make verify` instead of `make test`, which fails with `No rule to make target 'test'`.": [sh("make test", "make: *** No rule to make target 'test'.  Stop.", 2), sh("make help"), sh("make verify")],
    "Use `just check` instead of `just test`, which fails with `Justfile does not contain recipe 'test'`.": [sh("just test", "error: Justfile does not contain recipe `test`.", 1), sh("just --list"), sh("just check")],
    "Use `kubectl get pods -n shop`; plain `kubectl get pods` fails with `pods is forbidden`.": [sh("kubectl get pods", "error: pods is forbidden", 1), sh("kubectl get pods -n shop")],
    "Run `docker start db` before `./migrate`, which otherwise fails with `port 5432: Connection refused`.": [sh("./migrate", "port 5432: Connection refused", 1), sh("docker ps -a"), sh("docker start db"), sh("./migrate")],
    "Use `main`, not `master`, which fails with `ambiguous argument 'master..HEAD': unknown revision or path`.": [sh("git log master..HEAD", "fatal: ambiguous argument 'master..HEAD': unknown revision or path", 128), sh("git log main..HEAD")],
    "Use `full_name`, not `name`, which fails with `no such column: name`.": [sh('sqlite3 a.db "select name from users"', "Error: in prepare, no such column: name", 1), sh('sqlite3 a.db "select full_name from users"')],
    "Use `query`, not `q`, which fails with `TypeError: search() got an unexpected keyword argument 'q'`.": [call("search", {"q": "tax"}, "TypeError: search() got an unexpected keyword argument 'q'"), call("search", {"query": "tax"})],
    "Run `python job.py` from `api`; elsewhere it fails with `FileNotFoundError: settings.ini`.": [sh("python api/job.py", traceback("FileNotFoundError: settings.ini"), 1), sh("cd api && python job.py")],
    'Use `git commit -m "fix: …"`; with no such label it fails with `type may not be empty [type-empty]`.': [sh('git commit -am "Round"', "✖   type may not be empty [type-empty]", 1), sh('git commit -m "fix: round"')],
    "Use `tox -e py`; `pytest` is not installed.": [NO_PYTEST | {"exit_code": None}, sh("tox -e py", "== 4 passed in 1s ==", code=None)],
}  # fmt: skip

UNFIXED = {
    "another suite after a red one": [sh("go test ./...", "--- FAIL: TestA\nFAIL", 1), sh("make test-all")],
    "an edit to the settings": [sh("./sync", "error: no timeout in config", 1), call("apply_patch", "*** Begin Patch\n*** Update File: a.ini\n retries = 3\n+timeout = 30"), sh("./sync")],
    "an edit to the manifest": [sh("node a.js", "SyntaxError: Cannot use import statement outside a module", 1), edit("package.json", "{", '{\n"type": "module",'), sh("node a.js")],
    "another file": [sh("cat src/tax.py", "cat: src/tax.py: No such file or directory", 1), sh("cat src/cart.py")],
    "another file, by tool": [call("Read", {"file_path": "tax.py"}, "File does not exist.", error=True), call("Read", {"file_path": "cart.py"}, error=False)],
    "another script": [sh("python src/tax.py", "python: can't open file 'src/tax.py'", 2), sh("python src/cart.py")],
    "another record": [call("load", {"path": "src/tax.py"}, "Error: not found"), call("load", {"path": "src/cart.py"})],
    "looking around": [NO_PYTEST, sh("ls"), sh("cat tests/test_cart.py"), sh("git status"), sh("git commit -am x")],
    "installing": [sh("npm test", 'npm error Missing script: "test"', 1), sh("npm install")],
    "asking what runs": [sh("./deploy", "error: no quota", 1), sh("docker ps"), sh("kubectl get pods")],
    "reading the tests": [NO_PYTEST, sh("grep -n total tests/test_cart.py")],
    "another order": [call("http", f"GET {API}/orders/7", "no", status=404), call("http", f"GET {API}/users/7", status=200)],
    "an unknown result": [NO_PYTEST, sh("bin/test tests/test_cart.py", "", code=None)],
    "a second failure": [NO_PYTEST, sh("tox tests/test_cart.py", "bash: tox: command not found", 127)],
    "a dry run": [sh("./deploy eu", "error: no quota", 1), sh("./deploy eu --dry-run")],
    "mended code": [sh("pytest", RED, 1), edit("a.py", "x", "round(x)"), sh("make build"), sh("pytest")],
    "another red test": [sh("pytest", RED, 1), sh("make build"), sh("pytest", "E   TypeError: x\n=== 1 failed in 1s ===", 1)],
    "new snapshots": [sh("npx jest", "Tests:       1 failed", 1), sh("npx jest -u")],
    "fewer tests": [sh("pytest", RED, 1), sh("pytest -k other")],
}  # fmt: skip


@pytest.mark.parametrize(("advice", "steps"), FIXED.items(), ids=list(FIXED))
def test_the_rule_states_what_got_runs_past_the_failure(advice, steps):
    pattern = next(iter(Team().thrice(*steps).patterns.values()))
    assert pattern.text == advice
    assert pattern.reason == ("held" if "new.example" in advice else None)


@pytest.mark.parametrize("steps", UNFIXED.values(), ids=list(UNFIXED))
def test_what_merely_came_next_is_no_fix(steps):
    patterns = Team().thrice(*steps).patterns.values()
    assert {pattern.fix for pattern in patterns} == {""}


NO_QUOTA = sh("./deploy", "error: no quota", 1)


def reasons(team):
    return [pattern.reason for pattern in team.patterns.values()]


def test_what_worked_next_is_no_remedy_unless_the_job_then_works():
    assert Team().thrice(NO_QUOTA, sh("npm run quota")).pattern.fix == ""
    assert Team().thrice(NO_QUOTA, sh("npm run quota"), sh("./deploy")).pattern.fix


@pytest.mark.parametrize("command", ["mkdir -p tests", "docker pull postgres:latest"])
def test_a_command_with_test_in_it_is_no_test_runner(command):
    team = Team().run(NO_PYTEST, sh(command)).run(NO_PYTEST).run(NO_PYTEST)
    assert team.rules == ["`pytest` is not available here (`pytest: command not found`)."]


def test_the_agents_own_test_script_is_no_test_runner():
    own = [write("final_test.py", "check()"), sh("python final_test.py", "1 passed")]
    assert Team().thrice(NO_PYTEST, *own).pattern.fix == ""


@pytest.mark.parametrize(
    "retry",
    [
        sh("python -m pytest tests/test_login.py 2>&1 | tail -5", "No module named pytest"),
        sh('python -m pytest tests; echo "rc=$?"', "/usr/bin/python: No module named pytest\nrc=1"),
        sh('python -m pytest tests; echo "rc=$?"', "/usr/bin/python: No module named pytest"),
        sh("python -m pytest tests &"),
        sh("python -m pytest tests", "Command running in background with ID: b1"),
        call("Bash", {"command": "python -m pytest", "run_in_background": True}, exit_code=0),
        sh("python -m pytest tests", code=None, unsure=True),
    ],
)
def test_a_hidden_failure_or_an_unknown_result_is_no_remedy(retry):
    assert Team().thrice(NO_PYTEST, retry).pattern.fix == ""


def test_a_remedy_that_mostly_fails_is_not_stated():
    team = Team()
    for run in range(12):
        team.run(NO_QUOTA, sh("make warm"), sh("./deploy") if run in (3, 8) else NO_QUOTA)
    assert not any("make warm" in rule for rule in team.rules)


def test_coincidence_does_not_beat_a_plain_retry():
    team = Team()
    for run in range(12):
        team.run(NO_QUOTA, *[sh("npm run warm")] * (run in (0, 7)), sh("./deploy"))
    assert (team.rules, reasons(team)) == ([], ["transient"])


def test_runs_that_interleave_count_once_each():
    run = [NO_QUOTA, sh("make quota"), sh("./deploy")] * 2
    team = Team().interleave(run, run, run)
    shown = explained(team.pattern, team.project.baseline())
    assert (team.pattern.count, shown["for"]) == (3, ["the remedy worked in 3 of 3 tries"])


def test_the_evidence_against_a_remedy_is_shown_too():
    team = Team()
    for run in range(10):
        team.run(NO_QUOTA, sh("make quota"), NO_QUOTA if run == 4 else sh("./deploy"))
    assert explained(team.pattern, team.project.baseline()) == {
        "for": ["the remedy worked in 9 of 10 tries"],
        "against": ["the remedy did not help in 1 try"],
    }


def test_a_narrower_run_for_diagnosis_is_no_remedy():
    red = sh("mise run test:ci", "FAIL shop/cart", 1)
    for narrower in (
        "go test ./cart -v",
        "mise run test:ci -- -run Tax",
        "mise run test:ci --nice",
    ):
        team = Team().thrice(red, sh(narrower), edit("cart.go", "a", "b"), sh("mise run test:ci"))
        assert (team.rules, reasons(team)) == ([], ["work"])


def test_a_remedy_stays_once_agents_follow_the_rule():
    team = Team().thrice(NO_QUOTA, sh("npm run quota"), sh("./deploy"))
    for _ in range(40):
        team.run(sh("npm run quota"), sh("./deploy")).run(NO_QUOTA)
    assert "npm run quota" in team.rules[0]


def test_a_command_that_hangs_gains_its_remedy():
    hangs = call("bash", "npm test", "Watching", error="Command timed out after 2m")
    assert Team().thrice(hangs, sh("CI=true npm test")).rules == [
        "Use `CI=true npm test`; plain `npm test` fails with `Command timed out after 2m`."
    ]


@pytest.mark.parametrize(
    ("path", "cwd", "stated"),
    [
        ("/home/dev/src/app/.venv/bin/pytest", "/home/dev/src/app", "`.venv/bin/pytest`"),
        ("/Users/dev/src/shop/.venv/bin/pytest", None, "`.venv/bin/pytest`"),
        ("/home/dev/.local/bin/pytest", None, "`~/.local/bin/pytest`"),
    ],
)
def test_no_rule_holds_a_home_folder(path, cwd, stated):
    team = Team().thrice(NO_PYTEST | {"cwd": cwd}, sh(f"{path} tests/test_cart.py", cwd=cwd))
    [rule] = team.project.rules().values()
    assert stated in rule.text
    assert "dev" not in rule.text + rule.title + rule.cause


def test_a_module_that_another_runner_finds_is_not_called_missing():
    error = traceback("ModuleNotFoundError: No module named 'shop'")
    learner = Team().thrice(sh("python check.py", error, 1), sh("bin/test check.py"))
    assert learner.rules == [
        "Use `bin/test <path>` instead of `python check.py`, "
        "which fails with `ModuleNotFoundError: No module named 'shop'`."
    ]


def test_the_bare_fact_gains_its_fix_and_then_stays_put():
    learner = Team().thrice(NO_PYTEST)
    assert learner.rules == ["`pytest` is not available here (`pytest: command not found`)."]
    texts = set()
    for name in "abcdefgh":
        learner.run(NO_PYTEST, sh(f"bin/test tests/test_{name}.py"))
        texts.update(learner.rules)
    assert len(texts) == 1
    assert "bin/test" in texts.pop()


def test_the_line_that_different_scripts_all_gained_is_the_fix():
    learner = Team()
    for model in ("Book", "Cart", "Song"):
        before = f"import orm\nclass {model}(orm.Model): pass\n{model}.count()"
        after = before.replace("pass\n", f"pass\norm.create_all()\n{model.lower()}_log()\n")
        error = traceback(f"OperationalError: no such table: {model.lower()}", "try.py")
        run = sh("python try.py")
        learner.run(
            write("try.py", before), sh("python try.py", error, 1), write("try.py", after), run
        )
    assert learner.pattern.text.startswith("Put `orm.create_all()` first")


def test_a_line_moved_above_an_import_is_a_fix():
    error = traceback("web.NotReady: call order", "try.py", line=2)
    learner = Team().thrice(
        write("try.py", "import web\nfrom web import models\nweb.setup()"),
        sh("python try.py", error, 1),
        write("try.py", "import web\nweb.setup()\nfrom web import models"),
        sh("python try.py"),
    )
    assert learner.pattern.text.startswith("Put `web.setup()` first")


def test_a_command_that_has_begun_to_work_is_noticed():
    learner = Team().thrice(NO_PYTEST | {"time": 100})
    works = sh("pytest tests/test_tax.py", time=200)
    learner.run(works).run(works)
    assert job_that_works_again(learner.pattern, learner.project.baseline()) is None
    assert job_that_works_again(learner.run(works).pattern, learner.project.baseline()) == "pytest"
