"""Which lines of a team's own instructions the runs contradict."""

import pytest

from tests.pipeline.learner import Team, call, sh
from thrice.pipeline.files.rule_files.own_lines import instruction_files, own_lines
from thrice.pipeline.rules.audit import contradictions, stale_lines

MOVED = [
    call("Read", {"file_path": "src/billing/tax.py"}, "File does not exist.", error=True),
    call("Read", {"file_path": "src/payments/tax.py"}, error=False),
]
RENAMED = [sh("npm test", 'npm error Missing script: "test"', 1), sh("npm run test:unit")]
UNINSTALLED = [sh("pytest", "bash: pytest: command not found", 127), sh("uv run pytest")]
WRAPPED = [sh("sudo make install", "bash: sudo: command not found", 127), sh("make install")]


def stale(team, text):
    known = contradictions(team.patterns.values(), team.project.baseline())
    return list(stale_lines("AGENTS.md", enumerate(text.split("\n"), 1), known))


@pytest.mark.parametrize(
    ("steps", "line", "mended"),
    [
        (MOVED, "Tax is in `src/billing/tax.py`.", "Tax is in `src/payments/tax.py`."),
        (MOVED, "See ./src/billing/tax.py.", "See ./src/payments/tax.py."),
        (MOVED, "- billing/tax.py: the rates", "- payments/tax.py: the rates"),
        (RENAMED, "Run `npm test` first.", "Run `npm run test:unit` first."),
        (RENAMED, "| `cd . && npm test` |", "| `cd . && npm run test:unit` |"),
        (UNINSTALLED, "Test with `pytest`.", "Test with `uv run pytest`."),
        (UNINSTALLED, "Quick: `pytest -x`", "Quick: `uv run pytest -x`"),
        (WRAPPED, "Then `sudo make install`.", "Then `make install`."),
        (
            WRAPPED,
            "Always put `sudo` first.",
            "Always put `sudo` first. Do not put it before `make`.",
        ),
    ],
)
def test_a_wrong_path_command_or_wrapper_is_shown_with_what_worked(steps, line, mended):
    team = Team().thrice(*steps)
    (found,) = stale(team, f"# Shop\n\n{line}\nBe brief.")
    assert (found.file, found.line, found.text, found.count) == ("AGENTS.md", 3, line, 3)
    assert "3 runs" in found.why
    assert found.replacement == mended
    assert stale(team, mended) == []


@pytest.mark.parametrize(
    ("steps", "line"),
    [
        (MOVED, "Do not look in `src/billing/tax.py`."),
        (MOVED, "Tax was formerly in src/billing/tax.py."),
        (MOVED, "`src/billing/tax.py` has moved to `src/payments/tax.py`."),
        (MOVED, "`src/billing/tax.py` does not exist."),
        (RENAMED, "Never run `npm test`."),
        (RENAMED, "Don't use `npm test` here."),
        (RENAMED, "Use the unit script instead of `npm test`."),
        (RENAMED, "`npm test` is gone; run `npm run test:unit`."),
        (RENAMED, "`npm test` does not work here."),
        (WRAPPED, "Avoid `sudo make install`."),
        (WRAPPED, "Always work without `sudo`."),
    ],
)
def test_a_line_that_warns_against_the_wrong_thing_is_right(steps, line):
    assert stale(Team().thrice(*steps), line) == []


@pytest.mark.parametrize(
    ("steps", "line"),
    [
        (MOVED, "See `src/billing/tax.pyi` and `docs/tax.py`."),
        (RENAMED, "Run `npm install`."),
        (UNINSTALLED, "The tests are written for `pytest`."),
        (UNINSTALLED, "Run `grep pytest setup.cfg`."),
    ],
)
def test_a_mention_or_a_near_miss_is_left_alone(steps, line):
    assert stale(Team().thrice(*steps), line) == []


def test_a_command_needs_no_backticks_in_a_code_block():
    text = "```sh\n$ npm test\n```\nnpm test results are kept for a day."
    found = stale(Team().thrice(*RENAMED), text)
    assert [(each.line, each.replacement) for each in found] == [(2, "$ npm run test:unit")]


def test_one_run_contradicts_nothing_and_two_do():
    team = Team().run(*RENAMED)
    assert stale(team, "Run `npm test`.") == []
    assert [each.count for each in stale(team.run(*RENAMED), "Run `npm test`.")] == [2]


def test_with_no_remedy_or_a_risky_one_nothing_is_proposed():
    forced = [
        sh("make install", "install: cannot create /usr/bin/shop: Permission denied", 2),
        sh("sudo make install"),
    ]
    for steps in (RENAMED[:1], forced):
        found = stale(Team().thrice(*steps), f"Run `{steps[0]['input']}`.")
        assert [each.replacement for each in found] == [None]


@pytest.mark.parametrize(
    "fix", ["bin/test tests --quick", "bin/test --key Zq8vK2mXp9LwR4tYb7Nc3Hd6"]
)
def test_a_remedy_with_a_blank_or_the_lines_own_operand_is_not_pasted_in(fix):
    team = Team().thrice(sh("pytest tests", "bash: pytest: command not found", 127), sh(fix))
    assert [each.replacement for each in stale(team, "Run `pytest tests`.")] == [None]


def test_a_red_suite_a_command_that_mostly_works_and_an_ignored_pattern_contradict_nothing():
    red = Team().thrice(sh("npm test", "Tests:       1 failed, 1 total", 1))
    mostly = Team().thrice(sh("npm test")).thrice(sh("npm test", "the lever is stuck", 1))
    ignored = Team().thrice(*RENAMED)
    ignored.decide(ignored=True)
    assert [stale(team, "Run `npm test`.") for team in (red, mostly, ignored)] == [[], [], []]


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_thrices_own_lines_are_left_out_and_the_rest_keep_their_numbers(tmp_path, ending, encoding):
    lines = ["One", "<!-- thrice:begin v1 agents-md -->", "- Rule", "<!-- thrice:end -->", "Five"]
    (path := tmp_path / "AGENTS.md").write_bytes(ending.join(lines).encode(encoding))
    assert [line for line in own_lines(path) if "thrice:" not in line[1]] == [
        (1, "One"),
        (5, "Five"),
    ]


def test_a_file_with_two_names_is_read_once(tmp_path):
    (tmp_path / "AGENTS.md").touch()
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert instruction_files(tmp_path, ["CLAUDE.md"]) == [tmp_path / "AGENTS.md"]


def test_personal_data_that_is_in_the_store_is_neither_quoted_nor_offered():
    failed = sh("pytest --ssn=536-90-4399", "bash: pytest: command not found", 127)
    team = Team(mask=()).thrice(failed, sh("bin/test --ssn=536-90-4399 --all"))
    known = contradictions(team.patterns.values(), team.project.baseline(), mask=())
    assert "536-90-4399" in known[0].right
    (found,) = stale(team, "Run `pytest` first.")
    assert "536-90-4399" not in str(found)
    assert found.replacement is None
