import pytest

from thrice.pipeline.text.conflict import conflicts


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        ("Use pnpm instead of npm.", "Don't use pnpm, use npm."),
        ("Use pnpm.", "Use yarn."),
        ("Use `pnpm`; `yarn` is not installed.", "Use `yarn`; `pnpm` is not installed."),
        ("Run `yarn install` before `make`.", "Run `pnpm install` before `make`."),
        ("Prefer tabs over spaces.", "Indent with spaces, never tabs."),
        ("Replace requests with httpx.", "Use requests rather than httpx."),
        ("Always add docstrings.", "Never add docstrings."),
        ("Don't mock the database in tests.", "Mock the database in tests."),
        ("Indent with 2 spaces.", "Indent with 4 spaces."),
        ("Run the linter before the tests.", "Run the linter after the tests."),
        ("Never skip the tests.", "Skip the tests."),
        ("npm 말고 pnpm 써줘", "pnpm 말고 npm 써줘"),
    ],
)
def test_opposites_conflict(a, b):
    assert conflicts(a, b)
    assert conflicts(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use pnpm, not npm.", "Use pnpm, not npm."),
        ("Use pnpm, not npm.", "Never use npm."),
        ("Known cause of failure: Port 3000 in use.", "Known cause of failure: Port 80 in use."),
        ("Known cause of failure: npm was slow.", "Known cause of failure: yarn was slow."),
        ("Free port 3000 first.", "Free port 8080 first."),
        ("Scripts fail with `no sync driver`.", "Scripts fail with `no async driver`."),
        ("Use pnpm, not npm.", "Use ruff, not flake8."),
        ("Never skip the tests.", "Always run the tests."),
        ("Never commit without running the tests.", "Run the tests."),
        ("Don't run the integration tests.", "Run the tests."),
        ("Don't edit generated files.", "Edit the schema, then run the generator."),
        ("Use pnpm for the web app.", "Use npm for publishing."),
        ("`npm test` fails with `missing script`.", "Never use npm."),
        (
            "pytest is not installed here. Run tests with `bin/test`.",
            "Install pytest-cov with pip.",
        ),
        ("`rg` is not installed here. Use `grep`.", "`jq` is not installed here. Use `python`."),
    ],
)
def test_rules_that_can_both_be_followed(a, b):
    assert not conflicts(a, b)
    assert not conflicts(b, a)


@pytest.mark.parametrize("tools", [("yarn", "pnpm"), ("uv", "poetry"), ("jest", "vitest")])
@pytest.mark.parametrize(
    "wording",
    [
        "`{0}` is not available here (`bash: {0}: command not found`).",
        "Use `make deps`; `{0}` is not installed.",
        "Use `bin/run {0}`; a bare `{0}` is not found.",
        "Run `make tools` before `{0} test`, which otherwise fails with `{0}: not found`.",
        "Run `make tools` before `{0}`, which otherwise keeps failing.",
        "Use `--silent`; `{0}` has no `--quiet`.",
        "{0} is missing. Install {0} first.",
        "{0} isn't on the PATH in CI.",
        "There is no {0} here.",
        "Install {0} with brew.",
    ],
)
def test_two_tools_can_both_be_missing(wording, tools):
    assert not conflicts(*map(wording.format, tools))
