"""The fix is what runs did to get past a failure, and never what merely came next."""

# ruff: noqa: E501

import pytest

from tests.pipeline.learner import Learner, call, edit, sh, traceback, write
from thrice.pipeline.rules.obsolescence import recovered

RED = "E   assert 1 == 2\n=== 1 failed in 0.1s ==="
NO_PYTEST = sh("pytest tests/test_cart.py", "bash: pytest: command not found", 127)
API = "https://api.example.com"

FIXED = {
    "Use `bin/test <path>` instead.": [NO_PYTEST, sh("ls bin"), sh("bin/test tests/test_cart.py", RED, 1)],
    "Use `uv run pytest <path>` instead.": [NO_PYTEST, sh("uv run pytest tests/test_tax.py")],
    "Use `make test` instead.": [NO_PYTEST, sh("python tests/test_cart.py"), sh("make test")],
    "Run `pip install pytest` first.": [NO_PYTEST, sh("pip install pytest"), sh("pytest tests/test_cart.py")],
    "Run `source .venv/bin/activate` first.": [NO_PYTEST, sh("source .venv/bin/activate && pytest -q")],
    "Use `python3` instead.": [sh("python app.py", "sh: 1: python: not found", 127), sh("python3 app.py")],
    "Use `./mvnw` instead.": [sh("mvn verify", "bash: mvn: command not found", 127), sh("./mvnw verify")],
    "Use `docker compose up -d` instead.": [sh("docker-compose up -d", "bash: docker-compose: command not found", 127), sh("docker compose up -d")],
    "Use `grep -rn total src` instead.": [sh("rg total src", "bash: rg: command not found", 127), sh("grep -rn total src")],
    "Use `pnpm install` instead.": [sh("npm install", 'npm error Unsupported URL Type "workspace:"', 1), sh("pnpm install")],
    "Use `npm run test:unit` instead.": [sh("npm test", 'npm error Missing script: "test"', 1), sh("cat package.json"), sh("npm run test:unit")],
    "Run `npm ci` first.": [sh("npm run build", "sh: 1: tsc: not found", 127), sh("npm ci"), sh("npm run build")],
    "Use `go test -tags=e2e <path>` instead.": [sh("go test ./e2e", "build constraints exclude all Go files in /src/e2e", 1), sh("go test -tags=e2e ./e2e")],
    "Run `cd backend` first.": [sh("cargo build", "error: could not find `Cargo.toml` in `/src`", 101), sh("ls"), sh("cd backend && cargo build")],
    "Use `APP_ENV=test ./serve` instead.": [sh("./serve", "APP_ENV is not set", 1), sh("APP_ENV=test ./serve")],
    "Run `docker compose up -d db` first.": [sh("rake db:migrate", "port 5432 failed: Connection refused", 1), sh("docker compose up -d db"), sh("rake db:migrate")],
    "Run `make generate` first.": [sh("go build", "./a.go:3:1: undefined: pb.Cart", 1), sh("make generate"), sh("go build")],
    "Use `TZ=UTC npm test` instead.": [sh("npm test", "Expected: 9\nTests:       1 failed, 1 total", 1), sh("TZ=UTC npm test")],
    "Use `cargo test -- --test-threads=1` instead.": [sh("cargo test", "test result: FAILED. 1 failed", 101), sh("cargo test -- --test-threads=1")],
    "Use `make test-all` instead.": [sh("go test ./...", "--- FAIL: TestA\nFAIL", 1), sh("make test-all")],
    "Adding `timeout = 30` fixed it.": [sh("./sync", "error: no timeout in config", 1), call("apply_patch", "*** Begin Patch\n*** Update File: a.ini\n retries = 3\n+timeout = 30"), sh("./sync")],
    "It works without `--fast`.": [sh("./build --fast app", "error: unknown flag: --fast", 2), sh("./build app")],
    "It works without `sudo`.": [sh("sudo make install", "bash: sudo: command not found", 127), sh("make install")],
    "What worked next: `./release.sh`.": [sh("make deploy", "error: deploy is retired, see ./release.sh", 2), sh("./release.sh")],
    'Adding `"type": "module"` fixed it.': [sh("node a.js", "SyntaxError: Cannot use import statement outside a module", 1), edit("package.json", "{", '{\n"type": "module",'), sh("node a.js")],
    "Use `accounts`, not `users`.": [call("sql", "SELECT id FROM users", "Error: no such table: users"), call("sql", "SELECT id FROM accounts", "1")],
    "Run `SHOW TABLES` first.": [call("sql", "SELECT a FROM b", "Error: no such table: b"), call("sql", "show tables;"), call("sql", "SELECT c FROM d")],
    "It worked with `currency: EUR`.": [call("charge", {"sum": 5}, "Error: bad request"), call("charge", {"sum": 5, "currency": "EUR"})],
    "It worked with `date: YYYY-MM-DD`.": [call("book", {"date": "5/20"}, "Error: invalid date"), call("book", {"date": "2026-05-20"})],
    "Call `open_cart` first.": [call("add_item", {"sku": "a"}, "Error: no cart"), call("open_cart", {}), call("add_item", {"sku": "a"})],
    "Use `GET /v2/orders` instead.": [call("http", {"url": f"{API}/v1/orders"}, "gone", status=410), call("http", {"url": f"{API}/v2/orders"}, status=200)],
    "Use `GET https://new.example.com/orders` instead.": [call("http", f"GET {API}/orders", "gone", status=410), call("http", "GET https://new.example.com/orders", status=200)],
    "Use `make check` instead.": [sh("make test", "make: *** No rule to make target 'test'.  Stop.", 2), sh("make check")],
    "Use `npm run check` instead.": [sh("npm test", 'npm error Missing script: "test"', 1), sh("npm run"), sh("npm run check")],
    "Use `make verify` instead.": [sh("make test", "make: *** No rule to make target 'test'.  Stop.", 2), sh("make help"), sh("make verify")],
    "Use `just check` instead.": [sh("just test", "error: Justfile does not contain recipe `test`.", 1), sh("just --list"), sh("just check")],
    "Use `kubectl get pods -n shop` instead.": [sh("kubectl get pods", "error: pods is forbidden", 1), sh("kubectl get pods -n shop")],
    ". Run `docker start db` first.": [sh("./migrate", "port 5432: Connection refused", 1), sh("docker ps -a"), sh("docker start db"), sh("./migrate")],
    "Use `main`, not `master`.": [sh("git log master..HEAD", "fatal: ambiguous argument 'master..HEAD': unknown revision or path", 128), sh("git log main..HEAD")],
    "Use `full_name`, not `name`.": [sh('sqlite3 a.db "select name from users"', "Error: in prepare, no such column: name", 1), sh('sqlite3 a.db "select full_name from users"')],
    "Use `query`, not `q`.": [call("search", {"q": "tax"}, "TypeError: search() got an unexpected keyword argument 'q'"), call("search", {"query": "tax"})],
    "Run `cd api` first.": [sh("python api/job.py", traceback("FileNotFoundError: settings.ini"), 1), sh("cd api && python job.py")],
    'Use `git commit -m "fix: …"` instead.': [sh('git commit -am "Round"', "✖   type may not be empty [type-empty]", 1), sh('git commit -m "fix: round"')],
    "Use `tox -e py` instead.": [NO_PYTEST | {"exit_code": None}, sh("tox -e py", "== 4 passed in 1s ==", code=None)],
}  # fmt: skip

UNFIXED = {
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
    pattern = next(iter(Learner().thrice(*steps).patterns.values()))
    assert pattern.text.endswith(advice)
    assert pattern.reason == ("held" if "https:" in advice else None)


@pytest.mark.parametrize("steps", UNFIXED.values(), ids=list(UNFIXED))
def test_what_merely_came_next_is_no_fix(steps):
    patterns = Learner().thrice(*steps).patterns.values()
    assert {pattern.fix for pattern in patterns} == {""}


def test_what_agents_do_anyway_is_no_fix():
    failure, habit = sh("./deploy", "error: no quota", 1), sh("npm run lint")
    assert "npm run lint" in Learner().thrice(failure, habit).pattern.text
    assert Learner().thrice(habit).thrice(failure, habit).pattern.fix == ""


def test_a_fix_stays_once_agents_follow_the_rule():
    failure, habit = sh("./deploy", "error: no quota", 1), sh("npm run quota")
    learner = Learner().thrice(failure, habit).thrice(habit).thrice(habit).run(failure)
    assert "npm run quota" in learner.pattern.text


def test_a_command_that_hangs_gains_its_fix_once_that_has_lasted():
    learner = Learner()
    for time in (0, 1000, 2000):
        hangs = call("bash", "npm test", "Watching", error="Command timed out after 2m", time=time)
        learner.run(hangs, sh("CI=true npm test"))
    assert learner.rules == [
        "`npm test` fails with `Command timed out after 2m`. Use `CI=true npm test` instead."
    ]


def test_a_module_that_another_runner_finds_is_not_called_missing():
    error = traceback("ModuleNotFoundError: No module named 'shop'")
    learner = Learner().thrice(sh("python check.py", error, 1), sh("bin/test check.py"))
    assert learner.rules == [
        "`python check.py` fails with `ModuleNotFoundError: No module named 'shop'`. "
        "Use `bin/test <path>` instead."
    ]


def test_the_bare_fact_gains_its_fix_and_then_stays_put():
    learner = Learner().thrice(NO_PYTEST)
    assert learner.rules == ["`pytest` is not available here (`pytest: command not found`)."]
    texts = set()
    for name in "abcdefgh":
        learner.run(NO_PYTEST, sh(f"bin/test tests/test_{name}.py"))
        texts.update(learner.rules)
    assert len(texts) == 1
    assert "bin/test" in texts.pop()


def test_the_line_that_different_scripts_all_gained_is_the_fix():
    learner = Learner()
    for model in ("Book", "Cart", "Song"):
        before = f"import orm\nclass {model}(orm.Model): pass\n{model}.count()"
        after = before.replace("pass\n", f"pass\norm.create_all()\n{model.lower()}_log()\n")
        error = traceback(f"OperationalError: no such table: {model.lower()}", "try.py")
        run = sh("python try.py")
        learner.run(
            write("try.py", before), sh("python try.py", error, 1), write("try.py", after), run
        )
    assert learner.pattern.text.endswith("Put `orm.create_all()` first.")


def test_a_line_moved_above_an_import_is_a_fix():
    error = traceback("web.NotReady: call order", "try.py", line=2)
    learner = Learner().thrice(
        write("try.py", "import web\nfrom web import models\nweb.setup()"),
        sh("python try.py", error, 1),
        write("try.py", "import web\nweb.setup()\nfrom web import models"),
        sh("python try.py"),
    )
    assert learner.pattern.text.endswith("Put `web.setup()` first.")


def test_a_command_that_has_begun_to_work_is_noticed():
    learner = Learner().thrice(NO_PYTEST | {"time": 100})
    works = sh("pytest tests/test_tax.py", time=200)
    learner.run(works).run(works)
    assert recovered(learner.pattern, learner.background) is None
    assert recovered(learner.run(works).pattern, learner.background) == "pytest <path>"
