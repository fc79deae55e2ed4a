"""Ways of getting past a failure that are easy to misread."""

# ruff: noqa: E501

import pytest

from tests.pipeline.learner import Team, call, edit, sh

PARTS = ("cart", "tax", "stock")
PASSED = "test result: ok. 4 passed; 0 failed"


def taught(steps):
    team = Team()
    for part in PARTS:
        team.run(*steps(part))
    return team


def bash(command, output, code, **options):
    return call("Bash", {"command": command, **options}, output, exit_code=code)


CASES = {
    "Do not run `sleep`; it is refused": lambda x: [
        call("Bash", {"command": f"sleep 30 && make {x}"}, f"<tool_use_error>Blocked: sleep 30 followed by: make {x}</tool_use_error>", error=True),
        sh(f"make {x}"),
    ],
    "Use `mvn test -pl … -am`; plain `mvn test -pl …` fails": lambda x: [
        sh(f"mvn test -pl {x}", "[ERROR] Could not find artifact com.shop:common:jar:1.0", 1),
        sh(f"mvn test -pl {x} -am", "[INFO] BUILD SUCCESS"),
    ],
    "With `cargo test`, use `shop-<name>`, not `<name>`": lambda x: [
        sh(f"cargo test -p {x}", f"error: package ID specification `{x}` did not match any packages", 101),
        sh(f"cargo test -p shop-{x}", PASSED),
    ],
    "Use `gh api -X PATCH repos/shop/app/pulls/<id>` instead of `gh pr edit`": lambda x: [
        sh(f"gh pr edit 4{len(x)} --body '{x}'", "GraphQL: Projects (classic) is being deprecated in favor of the new Projects experience, see: https://blog.example.com/changelog/sunset-notice.", 1),
        sh(f"gh api -X PATCH repos/shop/app/pulls/4{len(x)} -f body='{x}'", "{}"),
    ],
    "Run `open -a Docker` before `docker compose up": lambda x: [
        sh("docker compose up -d", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock.", 1),
        sh("open -a Docker"),
        sh("docker compose up -d"),
    ],
    "Give `cargo test` a longer `timeout`": lambda x: [
        bash("cargo test", "Command timed out after 2m 0s", 143),
        bash("cargo test", PASSED, 0, timeout=100_000 * len(x)),
    ],
    "Quote paths with `[…]`": lambda x: [
        sh("git add README.md"),
        sh(f"git add app/{x}/[id]/page.tsx", f"(eval):1: no matches found: app/{x}/[id]/page.tsx", 1),
        sh(f"git add 'app/{x}/[id]/page.tsx'"),
    ],
    "To edit in place, write `sed -i ''`": lambda x: [
        sh(f"sed -i 's/a/b/' src/{x}.ts", f'sed: 1: "src/{x}.ts": unterminated substitute pattern', 1),
    ],
    "Run `./gradlew spotlessApply` after editing": lambda x: [
        edit(f"{x}/A.java", "a", "b"),
        sh("./gradlew check", f"* What went wrong:\nExecution failed for task ':{x}:spotlessJavaCheck'.", 1),
        sh(f"./gradlew :{x}:spotlessApply"),
        sh("./gradlew check"),
    ],
    "Run `bin/rails db:migrate` before `bundle exec rspec`": lambda x: [
        sh(f"bundle exec rspec spec/{x}_spec.rb | tail", "Migrations are pending."),
        sh("bin/rails db:migrate"),
        sh(f"bundle exec rspec spec/{x}_spec.rb | tail", "7 examples, 0 failures"),
    ],
    "Use `grep -oE <path>`; `grep` has no `-P`": lambda x: [
        sh(f"grep -oP '{x}' app.log | head", "grep: invalid option -- P"),
        sh(f"grep -oE '{x}' app.log | head", "12"),
    ],
    "If `dotnet test` runs no test with `--no-build`, run it without": lambda x: [
        sh(f"dotnet test --no-build --filter {x}", f"A total of 1 test files matched the specified pattern.\nNo test matches the given testcase filter `{x}`"),
        sh(f"dotnet test --filter {x}", "Passed!  - Failed: 0, Passed: 12"),
    ],
}  # fmt: skip


@pytest.mark.parametrize("opening", CASES)
def test_the_rule_names_what_was_wrong(opening):
    assert [rule[: len(opening)] for rule in taught(CASES[opening]).rules] == [opening]


@pytest.mark.parametrize(
    ("failing", "passing"),
    [
        ("go test -race ./...", "go test ./..."),
        ("pytest --cov-fail-under=90", "pytest"),
        ("mkdocs build --strict", "mkdocs build"),
        ("pnpm install --frozen-lockfile", "pnpm install"),
        ("git commit -m 'x'", "git commit -n -m 'x'"),
        ("git push", "LEFTHOOK=0 git push"),
        ("./deploy --env=prod", "./deploy --env=staging"),
        ("./gate", "./gate --fast >/dev/null 2>&1 || true"),
    ],
)
def test_checking_less_or_unseen_is_no_remedy(failing, passing):
    team = Team().thrice(sh(failing, "error: the lever is stuck", 1), sh(passing))
    assert [rule for rule in team.rules if rule.startswith(("Use", "Run"))] == []


def test_a_few_lucky_retries_among_hundreds_refute_nothing():
    team, failure = Team(), sh("./push", "error: the lever is stuck", 1)
    for run in range(200):
        team.run(failure, *[sh("./push --mode blue")] * (run == 100))
    assert team.rules == ["`./push` fails with `the lever is stuck`."]
    assert 100 <= sum(1 + each.dropped for each in team.pattern.observations) <= 200


def test_many_later_successes_withdraw_a_bare_fact():
    team = Team().thrice(sh("./push", "error: the lever is stuck", 1, time=1e9))
    for run in range(15):
        assert len(team.rules) == 1
        team.run(sh("./push", time=2e9 + run))
    assert (team.rules, team.pattern.reason) == ([], "no_remedy")


def test_ignoring_one_failure_leaves_another_with_the_same_remedy_alone():
    team = Team().run(sh("mypy", "bash: mypy: command not found", 127))
    team.decide(ignored=True)
    team.thrice(sh("pytest", "bash: pytest: command not found", 127), sh("uv run pytest"))
    team.run(sh("mypy", "bash: mypy: command not found", 127), sh("uv run mypy"))
    assert team.rules == ["Use `uv run pytest`; a bare `pytest` is not found."]
