"""Runs differ in their names and figures. A rule holds only what they share."""

# ruff: noqa: E501

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pipeline.learner import Team, call, sh, traceback, write
from thrice.pipeline.detection.lookup import fingerprints
from thrice.pipeline.model.overrides import Overrides
from thrice.pipeline.rules.excerpt import clipped

API = "https://api.example.com"
RUNS = [("cart", 1042), ("tax", 77310), ("invoice", 518)]


def request(method, path, status, reply="{}", **fields):
    return call("http", {"method": method, "url": API + path, **fields}, reply, status=status)


def tap(problem):
    return f"TAP version 13\n{problem}\nnot ok 1 - adds\n1..1\n# tests 1\n# pass 0\n# fail 1\n"


RULES = {
    "Use `python cli.py --env dev`; plain `python cli.py` fails with `the following arguments are required: --env`.":
        lambda name, _: [sh(f"python cli.py {name}", "usage: cli.py [-h] --env ENV x\ncli.py: error: the following arguments are required: --env", 2), sh(f"python cli.py {name} --env dev")],
    "Use `gcc <path> -lm`; plain `gcc` fails with `undefined reference to 'sqrt'`.":
        lambda name, _: [sh(f"gcc {name}.c -o {name}", f"/usr/bin/ld: /tmp/ccdcFQSN.o: in function `main':\n{name}.c:(.text+0xa): undefined reference to `sqrt'\ncollect2: error: ld returned 1 exit status", 1), sh(f"gcc {name}.c -o {name} -lm")],
    "Use `java -cp out`; plain `java` fails with `Could not find or load main class …`.":
        lambda name, _: [sh(f"java {name}", f"Error: Could not find or load main class {name}\nCaused by: java.lang.ClassNotFoundException: {name}", 1), sh(f"java -cp out {name}")],
    "Run `npm run build` before `npm test`, which otherwise fails with `Cannot find module '…'`.":
        lambda name, _: [sh("npm test", tap(f"# Error: Cannot find module './dist/{name}.js'"), 1), sh("npm run build"), sh("npm test")],
    "Use `DATABASE_URL=sqlite:x npm test`; plain `npm test` fails with `DATABASE_URL is not defined`.":
        lambda *_: [sh("npm test", tap("  error: 'DATABASE_URL is not defined'"), 1), sh("DATABASE_URL=sqlite:x npm test")],
    'Use `pnpm test` instead of `npm test`, which fails with `Use "pnpm test" in this project`.':
        lambda *_: [sh("npm test", '╔════╗\n║    ║\n║  Use "pnpm test" in this project.  ║\n╚════╝', 1), sh("pnpm test")],
    "`psql <url>` fails with `password authentication failed`.":
        lambda name, _: [sh(f"psql postgres://db/{name}", "psql: error: password authentication failed", 2)],
    "`npm run lint` fails with `ESLint couldn't find a configuration file`.":
        lambda *_: [sh("npm run lint", "ESLint couldn't find a configuration file", 2)],
    "Run `mkdir <name>` first; `web/apps/loader.py` imports modules by name, so each must exist (`ModuleNotFoundError: No module named '<name>'`).":
        lambda name, _: [write("try.py", f"setup('{name}')"), sh("python try.py", f"""Traceback (most recent call last):\n  File "/venv/site-packages/web/apps/loader.py", line 9, in load\n    import_module(entry)\nModuleNotFoundError: No module named '{name}'""", 1), sh(f"mkdir {name}"), sh("python try.py")],
    "`git push` fails with `Direct pushes are disabled`.":
        lambda *_: [sh("git push", "remote: Direct pushes are disabled.   \nTo r.git\n ! [remote rejected] main -> main (pre-receive hook declined)\nerror: failed to push some refs to 'r.git'", 1)],
    "Write `own(…, 'repro_app')` in scripts; otherwise they fail with `NoOwner: the class … has been declared, but it does not say which part of the shop owns it`.":
        lambda name, _: [write("try.py", f"class {name}(Model): pass"), sh("python try.py", traceback(f"orm.NoOwner: the class app.{name} has been declared, but it does not say which part of the shop owns it"), 1), write("try.py", f"class {name}(Model): pass\nown({name}, 'repro_app')"), sh("python try.py")],
    "Pass `X-Tenant: eu`; without it `GET https://api.example.com/…` fails with `HTTP 400 missing X-Tenant header`.":
        lambda name, _: [request("GET", f"/{name}", 400, f'{{"error": "missing X-Tenant header", "trace": "{name}"}}'), request("GET", f"/{name}", 200, headers={"X-Tenant": "eu"})],
    "Pass `note`; without it `POST https://api.example.com/orders` fails with `HTTP 422 note: Field required`.":
        lambda name, _: [request("POST", "/orders", 422, f'{{"detail": [{{"loc": ["body", "note"], "msg": "Field required", "input": {{"sku": "{name}"}}}}]}}'), request("POST", "/orders", 201, json={"note": name})],
    "Use `PATCH /orders/<id>` instead of `PUT https://api.example.com/orders/<id>`, which fails with `HTTP 405 Method Not Allowed`.":
        lambda _, id: [request("PUT", f"/orders/{id}", 405, "Method Not Allowed"), request("PATCH", f"/orders/{id}", 200)],
    "`refund` fails with `validation error for Refund: reason: Field required`.":
        lambda name, _: [call("refund", {"order": name}, f"1 validation error for Refund\nreason\n  Field required [type=missing, input_value='{name}']", error=True)],
    "Pass `priority: P1`; without it `ticket` fails with `'…' is not a priority`.":
        lambda name, _: [call("ticket", {"priority": name}, f"Error: '{name}' is not a priority"), call("ticket", {"priority": "P1"})],
    "`upload` fails with `the length is wrong`.":
        lambda _, size: [call("upload", {"size": size}, f"Error: the length is wrong, expected {size + 9}, got {size}")],
    "`track` fails with `parcel … not found`.":
        lambda _, id: [call("track", {"id": id}, f"Error: parcel {id} not found")],
    "Run `make assets` before `go build ./...`, which otherwise fails with `pattern dist/*: no matching files found`.":
        lambda name, _: [sh("go build ./...", f"{name}/a.go:4:2: pattern dist/*: no matching files found", 1), sh("make assets"), sh("go build ./...")],
    "Run `npm run test:seed` before `go test`, which otherwise fails with `no fixtures loaded`.":
        lambda name, _: [sh(f"go test ./{name}", f"--- FAIL: Test{name} (0.00s)\n    {name}_test.go:9: no fixtures loaded\nFAIL", 1), sh("npm run test:seed"), sh(f"go test ./{name}")],
    'Run `alembic upgrade head` before `pytest`, which otherwise fails with `DbError: relation "…" does not exist`.':
        lambda name, _: [sh("pytest", f'E   DbError: relation "{name}" does not exist\n=== 1 failed in 1s ===', 1), sh("alembic upgrade head"), sh("pytest")],
    "Use `uv add` instead of `pip install`, which fails with `externally-managed-environment`.":
        lambda name, _: [sh(f"pip install {name}", "error: externally-managed-environment", 1), sh(f"uv add {name}")],
    "Use `tests/runtests.py` instead of `python <path>`, which fails with `Unready: no app`.":
        lambda name, _: [sh(f"python tests/{name}/test_a.py", traceback("web.Unready: no app"), 1), sh(f"tests/runtests.py {name}")],
    "Write `ZONE='…'` in scripts; otherwise they fail with `Unready: no zone`.":
        lambda name, _: [write("try.py", "setup(\nA=1,\n)"), sh("python try.py", traceback("web.Unready: no zone"), 1), sh(f"sed -i \"/A=1/a\\  ZONE='{name}',\" try.py"), sh("python try.py")],
}  # fmt: skip

NO_RULE = {
    "a formatter's verdict": lambda name, _: [sh("terraform fmt -check", "main.tf", 3), sh("black --check .", "Oh no! 1 file would be reformatted.", 1)],
    "a linter's findings": lambda *_: [sh("npm run lint", "a.css\n 1:1 ✖ Unexpected unit", 1), sh("yamllint .", "1:1 missing document start", 1)],
    "a silent check": lambda *_: [sh("./check.sh", "", 1)],
    "a script's verdict": lambda *_: [write("try.py", "raise Exception('seen')"), sh("python try.py", '''Traceback (most recent call last):\n  File "/a/try.py", line 1, in <module>\n    raise Exception('seen')\nException: seen''', 1)],
    "a bug that a script shows": lambda name, _: [write("try.py", "f('')"), sh("python try.py", traceback("ValueError: empty"), 1), sh(f"sed -i 's/a/b/' {name}.py")],
    "a bug that an edit mends": lambda name, _: [sh(f"node {name}.js", "TypeError: Cannot read properties of undefined", 1), sh(f"sed -i 's/a/b/' {name}.js"), sh(f"node {name}.js")],
    "a red test in another tongue": lambda name, _: [sh("./test.sh", "Prüfung fehlgeschlagen", 1), sh(f"sed -i 's/a/b/' {name}.c"), sh("./test.sh")],
    "a home-made runner": lambda *_: [sh("./run", "✗ adds: expected 3, got 4\nSome tests failed", 1)],
    "prove": lambda *_: [sh("prove t", "Files=1, Tests=1\nResult: FAIL", 1)],
    "assert in C": lambda *_: [sh("./t", "t: t.c:2: main: Assertion `1==2' failed.", 134)],
    "a function not yet written": lambda name, _: [sh("make", f"a.c:(.text+0xa): undefined reference to `{name}'", 2)],
    "git's state": lambda *_: [sh("git rebase --continue", "fatal: No rebase in progress?", 128), sh("git checkout -b fix", "fatal: a branch named 'fix' already exists", 128)],
    "a flaky test": lambda *_: [sh("npm test", "Tests: 1 failed", 1), sh("npm run lint"), sh("npm test")],
    "asking for a package": lambda *_: [sh("npm ls left-pad", "└── (empty)", 1)],
}  # fmt: skip


def learned(steps):
    learner = Team()
    for run in RUNS:
        learner.run(*steps(*run))
    return learner


@pytest.mark.parametrize(("rule", "steps"), RULES.items(), ids=[rule[:40] for rule in RULES])
def test_varied_runs_make_one_rule_without_their_own_names(rule, steps):
    assert learned(steps).rules == [rule]


@pytest.mark.parametrize("steps", NO_RULE.values(), ids=list(NO_RULE))
def test_ordinary_work_makes_no_rule(steps):
    assert learned(steps).rules == []


def test_an_echoed_argument_does_not_hide_the_rule_from_a_lookup():
    learner = learned(lambda name, _: [call("tag", {"as": name}, f"Error: '{name}' is no tag")])
    assert learner.pattern.id in fingerprints("Error: 'urgent' is no tag", "", Overrides())


def test_a_shell_within_a_shell_is_not_the_agents_own_script():
    assert len(Team().thrice(sh("sh -c './frob; exit 3'", "jammed", 3)).rules) == 1


@settings(max_examples=100, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["settings", "is,", "not.", "(set", "here)"]), min_size=1))
def test_a_quote_is_never_cut_within_a_word(words):
    short = clipped(" ".join(words), 60)
    assert len(short) <= 60
    assert {word.rstrip(".,") for word in short.split()} <= {"…", *(w.rstrip(".,") for w in words)}
