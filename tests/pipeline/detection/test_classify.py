"""The line that states the cause, and whether it is a mistake, work or a passing trouble."""

# ruff: noqa: E501

import re

import pytest

from tests.pipeline.learner import call, edit, records_of, sh, traceback, write

MISTAKES = [
    ("npm test", 'npm ERR! Missing script: "test"\nnpm ERR!\nnpm ERR! To see a list of scripts, run:\nnpm ERR!   npm run\nnpm ERR! A complete log of this run can be found in: /root/x.log', "Missing script"),
    ("npm test", "> shop@1.0.0 test\n> jest\n\nsh: 1: jest: not found", "jest: not found"),
    ("npm install", "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\nnpm error\nnpm error While resolving: shop@1.0.0\nnpm error Fix the upstream dependency conflict", "unable to resolve"),
    ("node app.js", "node:internal/modules/cjs/loader:1080\n  throw err;\n  ^\n\nError: Cannot find module 'express'\nRequire stack:\n- /app/app.js\n    at Module._load (node:internal/modules/cjs/loader:922:27) {\n  code: 'MODULE_NOT_FOUND'\n}\n\nNode.js v18.17.0", "'express'"),
    ("npx jest", "FAIL src/a.test.js\n  ● Test suite failed to run\n\n    SyntaxError: Cannot use import statement outside a module\n\n      at Runtime.createScript (node_modules/x.js:1:1)\n\nTest Suites: 1 failed, 1 total", "import statement"),
    ("yarn build", 'yarn run v1.22.19\nerror shop@1.0.0: The engine "node" is incompatible with this module. Expected version ">=20". Got "18.1.0"\ninfo Visit the docs', "incompatible"),
    ("pip install requests", "error: externally-managed-environment\n\n× This environment is externally managed\nhint: See PEP 668", "externally-managed"),
    ("pytest", "ImportError while loading conftest '/app/conftest.py'.\nconftest.py:3: in <module>\n    import redis\nE   ModuleNotFoundError: No module named 'redis'", "'redis'"),
    ("pytest --cov", "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --cov\n  inifile: None", "--cov"),
    ("pytest", "E   KeyError: 'DATABASE_URL'\nFAILED tests/test_db.py::test_x - KeyError\n===== 1 failed in 0.1s =====", "DATABASE_URL"),
    ("go test ./e2e", "package shop/e2e: build constraints exclude all Go files in /src/e2e\nFAIL\tshop/e2e [setup failed]", "build constraints"),
    ("go build ./...", "main.go:5:2: missing go.sum entry for module providing package github.com/a/b; to add:\n\tgo mod download github.com/a/b", "go.sum"),
    ("go test ./...", "--- FAIL: TestStore (0.00s)\n    store_test.go:14: dial tcp 127.0.0.1:5432: connect: connection refused\nFAIL\nFAIL\tshop/store\t0.01s", "connection refused"),
    ("cargo build", "   Compiling shop v0.1.0\nerror: linker `cc` not found\n  |\n  = note: No such file or directory (os error 2)\n\nerror: could not compile `shop`", "linker"),
    ("cargo nextest run", "error: no such command: `nextest`\n\n\tView all installed commands with `cargo --list`", "nextest"),
    ("cargo test -p core", "error: package ID specification `core` did not match any packages", "did not match"),
    ("mvn test", "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal compile on project shop: Fatal error compiling: invalid target release: 21 -> [Help 1]\n[ERROR] \n[ERROR] Re-run Maven using the -X switch", "invalid target release"),
    ("./gradlew check", "FAILURE: Build failed with an exception.\n\n* What went wrong:\nSDK location not found. Define it in local.properties.\n\n* Try:\n> Run with --stacktrace option to get the stack trace.\n> Run with --info or --debug option to get more log output.\n\nBUILD FAILED in 1s", "SDK location"),
    ("java -jar app.jar", 'Exception in thread "main" java.lang.RuntimeException: start failed\n\tat shop.Main.main(Main.java:9)\nCaused by: java.io.FileNotFoundException: keystore.jks\n\tat shop.Keys.load(Keys.java:3)\n\t... 1 more', "keystore.jks"),
    ("rspec", "/app/spec/helper.rb:1:in `require': cannot load such file -- rails_helper (LoadError)\n\tfrom spec/a_spec.rb:1", "rails_helper"),
    ("rails test", "Migrations are pending. To resolve this issue, run:\n\n  bin/rails db:migrate\nYou have 1 pending migration:\n20240101_add.rb\n20240102_drop.rb", "are pending"),
    ("pytest", "E       fixture 'mocker' not found\nERROR t.py::a\n=== 1 error in 0.1s ===", "mocker"),
    ("gcc a.c", "a.c:1:10: fatal error: openssl/ssl.h: No such file or directory", "ssl.h"),
    ("go test a_test.go", "./a_test.go:9:2: undefined: Add\nFAIL\tcommand-line-arguments [build failed]", "command-line"),
    ("cargo build", "error: failed to run custom build command for `openssl-sys`\n\nCaused by:\n  process didn't exit successfully", "openssl-sys"),
    ("make test", "make: *** No rule to make target 'test'.  Stop.", "No rule"),
    ("make deploy", "./deploy.sh\nthe frobnicator is misaligned\nmake: *** [Makefile:4: deploy] Error 3", "frobnicator"),
    ("git push", "remote: error: GH006: Protected branch update failed for refs/heads/main.\nTo example.com:shop.git\n ! [remote rejected] main -> main\nerror: failed to push some refs", "Protected branch"),
    ("sed -i 's/a/b/' x.txt", 'sed: 1: "x.txt": invalid command code .', "invalid command code"),
    ("python deploy.py", traceback("ValueError: region must be one of eu, us"), "region"),
    ("python report.py", traceback("KeyError: 'total'"), "total"),
    ("./run.sh", "\x1b[31mfatal:\x1b[0m licence expired\r\n", "fatal: licence expired"),
]  # fmt: skip

WORK = [
    sh("pytest", "E       assert 3 == 2\nFAILED tests/test_a.py::test_a - assert 3 == 2\n=== 1 failed, 3 passed in 0.1s ===", 1),
    sh("pytest", "E   AssertionError: connection refused\n=== 1 failed in 0.1s ===", 1),
    sh("npm test", "  ● cart › adds\n    Expected: 2\n    Received: 3\nTests:       1 failed, 4 passed, 5 total", 1),
    sh("npx mocha", "  3 passing\n  1 failing\n\n  1) cart adds:\n     Error: wrong total", 1),
    sh("npx tsc", "src/a.ts(3,1): error TS2304: Cannot find name 'foo'.", 2),
    sh("npx eslint .", "/app/a.js\n  1:7  error  'x' is never used  no-unused-vars\n\n✖ 1 problem", 1),
    sh("go build ./...", "# shop\n./main.go:9:2: undefined: regexp", 1),
    sh("go test ./...", "--- FAIL: TestAdd (0.00s)\n    a_test.go:9: got 3, want 2\nFAIL", 1),
    sh("mise run lint", "[lint] $ golangci-lint run\n[lint] a.go:4:1: exported func lacks comment (revive)\n[lint] ERROR task failed", 1),
    sh("cargo build", "error[E0308]: mismatched types\n --> src/main.rs:2:5\nerror: could not compile `shop`", 101),
    sh("cargo test", "thread 'adds' panicked at src/lib.rs:9:5:\ntest result: FAILED. 0 passed; 1 failed", 101),
    sh("mvn test", "[ERROR] Tests run: 4, Failures: 1, Errors: 0\n[INFO] BUILD FAILURE", 1),
    sh("mvn compile", "[ERROR] /app/src/A.java:[3,9] cannot find symbol\n[INFO] BUILD FAILURE", 1),
    sh("./gradlew test", "CartTest > adds FAILED\n4 tests completed, 1 failed\nBUILD FAILED in 2s", 1),
    sh("rspec", "Failures:\n  1) Cart adds\n4 examples, 1 failure", 1),
    sh("ruff check", "a.py:1:8: F401 `os` imported but unused\nFound 1 error.", 1),
    sh("mypy .", 'a.py:3: error: Name "x" is not defined\nFound 1 error in 1 file', 1),
    sh("python a.py", '  File "a.py", line 2\n    x =\n       ^\nSyntaxError: invalid syntax', 1),
    sh("pytest -k nothing", "collected 9 items / 9 deselected\n=== 9 deselected in 0.1s ===", 5),
    sh("python apply_fix.py", "python: can't open file 'apply_fix.py': No such file or directory", 2),
    sh("git merge main", "CONFLICT (content): Merge conflict in a.go\nAutomatic merge failed; fix conflicts", 1),
    sh("ls tests/cart", "ls: cannot access 'tests/cart': No such file or directory", 2),
    sh("rm scratch.py", "rm: cannot remove 'scratch.py': No such file or directory", 1),
    sh("echo 'a", "bash: unexpected EOF while looking for matching `''", 2),
    call("Edit", {"file_path": "a.go"}, "String to replace not found in file.\nString: x", error=True),
    call("Read", {"file_path": "a.go"}, "File does not exist.", error=True),
]  # fmt: skip

TRANSIENT = [
    call("http", "GET https://api.example.com/a", "try later", status=503),
    call("fetch", {"url": "https://api.example.com/a"}, "Request failed with status code 429", error=True),
    sh("curl -f https://api.example.com", "curl: (22) The requested URL returned error: 502", 22),
    sh("pip install x", "ReadTimeoutError: HTTPSConnectionPool(host='example.com', port=443): Read timed out.", 1),
    sh("timeout 60 ./sync", "", 124),
    call("charge", {}, "Error: rate limit exceeded"),
]  # fmt: skip


@pytest.mark.parametrize(("command", "output", "cause"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_a_mistake_is_known_by_the_line_that_states_its_cause(command, output, cause):
    (record,) = records_of(sh(command, output, 1))
    assert cause in record.cause
    assert record.category == "mistake"
    assert not record.subject or record.subject in re.split(r"[^\w/.-]", record.cause)


@pytest.mark.parametrize("step", WORK, ids=lambda step: str(step["input"]))
def test_ordinary_work_is_recorded_as_work(step):
    assert [record.category for record in records_of(step)] == ["work"]


@pytest.mark.parametrize("step", TRANSIENT, ids=lambda step: str(step["input"]))
def test_time_outs_and_busy_servers_are_transient(step):
    assert [record.category for record in records_of(step)] == ["transient"]


@pytest.mark.parametrize("wrote", [write("report.py", "x = 1"), edit("lib.py", "a", "b")])
def test_a_bug_in_code_that_the_agent_is_writing_is_work(wrote):
    (record,) = records_of(wrote, sh("python report.py", traceback("KeyError: 'total'"), 1))
    assert record.category == "work"


def test_the_error_that_the_task_quotes_is_a_reproduction():
    error = "shop.errors.PriceError: discount exceeds the total"
    task = {"kind": "task", "goal": f"Checkout crashes:\n{error}\nPlease fix it."}
    (record,) = records_of(task, sh("python checkout.py", traceback(error), 1))
    assert record.category == "work"


def test_an_edit_that_the_project_forbids_is_a_mistake():
    step = call("Edit", {"file_path": "api.pb.go"}, "Blocked: api.pb.go is generated", error=True)
    assert [record.category for record in records_of(step)] == ["mistake"]


def test_rules_that_come_back_in_output_are_not_the_cause():
    rules = (
        "<!-- thrice:begin -->\n- `pytest` fails with `No module named pytest`\n<!-- thrice:end -->"
    )
    advice = "[thrice] `jest` is not available here (`jest: command not found`)."
    (record,) = records_of(
        sh("cat AGENTS.md && ./check", f"{rules}\nquota is used up\n{advice}", 1)
    )
    assert record.cause == "quota is used up"
