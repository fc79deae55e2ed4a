"""What varies is masked and what identifies is kept."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pipeline.learner import Team, call, records_of, sh, traceback, write
from thrice.pipeline.detection.lookup import fingerprints
from thrice.pipeline.model.overrides import Overrides

SAME = [
    ("bash: pytest: command not found", "/usr/bin/python3: No module named pytest"),
    ("zsh: command not found: pnpm", "sh: 1: pnpm: not found"),
    ("error: lock /tmp/ab12/x held", "error: lock /tmp/zz/y held"),
    ("2026-01-02T10:00:01Z error: job 41 lost", "2026-03-04T11:22:33Z error: job 977 lost"),
    ("error: bad object 3f9a2c1d", "error: bad object 77be01aa"),
    ("error: request req_8Fk2a91 denied", "error: request req_Zx81bb2 denied"),
    ("error: /home/ann/shop/app.yml is stale", "error: /Users/bo/work/shop2/app.yml is stale"),
    ("error: total is 305.50, paid 255", "error: total is 1,002, paid 9"),
    ("Error: no such table: carts", "ERROR 1146: Table 'shop.orders' doesn't exist"),
    ("connect ECONNREFUSED 127.0.0.1:5432", 'server at "localhost", port 5432: Connection refused'),
    (
        "ConfigError: Class a.Cart does not name a store and is not in any of the known ones",
        "ConfigError: Class b.Item does not name a store and is not in any of the known ones",
    ),
]
DIFFERENT = [
    ("No module named 'yaml'", "No module named 'toml'"),
    ("No module named 'psycopg2'", "No module named 'psycopg'"),
    ("error: status 401", "error: status 403"),
    ("error: ORA-00942 raised", "error: ORA-01017 raised"),
    ("KeyError: 'STRIPE_KEY'", "KeyError: 'SENTRY_DSN'"),
    ("connect ECONNREFUSED 127.0.0.1:5432", "connect ECONNREFUSED 127.0.0.1:6379"),
    ("error: config/app.yml is stale", "error: config/db.yml is stale"),
    ('Missing script: "test"', 'Missing script: "lint"'),
    ("HTTP 404 for https://example.com/a", "HTTP 404 for https://example.com/b"),
    ("HTTP 503 for https://a.example.com/", "HTTP 503 for https://b.example.com/"),
]


def fingerprint(output):
    (record,) = records_of(sh("./run", output, 1))
    return record.fingerprint


@pytest.mark.parametrize(("one", "other"), SAME)
def test_repeats_share_a_fingerprint(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_different_subjects_do_not(one, other):
    assert fingerprint(one) != fingerprint(other)


@pytest.mark.parametrize("error", [pair[0] for pair in SAME + DIFFERENT])
def test_an_error_is_looked_up_under_its_fingerprint_without_its_command(error):
    assert fingerprints(error, "", Overrides())[0] == fingerprint(error)


def test_a_fingerprint_changes_only_with_its_version():
    assert fingerprint("bash: pytest: command not found") == "821c6126757b834e"


def test_one_long_traceback_with_three_endings_is_three_patterns():
    frames = "".join(f'  File "lib/step{n}.py", line {n}, in go\n    go()\n' for n in range(200))
    endings = [
        "ModuleNotFoundError: No module named 'yaml'",
        "requests.exceptions.HTTPError: 401 Client Error: Unauthorized for url: https://example.com",
        "OSError: [Errno 28] No space left on device",
    ]
    steps = [sh("python job.py", traceback(frames + ending), 1) for ending in endings]
    learner = Team().run(*steps)
    errors = [pattern for pattern in learner.patterns.values() if pattern.type == "ERROR"]
    assert [pattern.first.cause for pattern in errors] == endings


def test_different_passwords_make_one_pattern_that_holds_none():
    learner = Team()
    for password in ("hunter2abc", "Tr0ub4dor", "correcthorse"):
        url = f"postgres://app:{password}@db/shop"
        learner.run(sh(f"psql {url}", f"psql: error: could not log in to {url}", 2))
        assert password.encode() not in msgspec.json.encode(
            [learner.pattern, learner.project.episodes]
        )
    assert learner.pattern.count == 3


def test_names_that_agents_make_up_are_grouped_by_what_loads_them():
    def failure(name):
        frames = '  File "site/plugins.py", line 9, in load\n    module = import_module(entry)\n'
        return traceback(f"{frames}ModuleNotFoundError: No module named '{name}'", "try.py")

    learner = Team()
    for name in ("demo_app", "my_app", "sample"):
        learner.run(write("try.py", f"load('{name}')"), sh("python try.py", failure(name), 1))
    assert learner.pattern.count == 3
    assert learner.pattern.id in fingerprints(failure("another"), "", Overrides())


PIECES = st.sampled_from(
    [*"'\"\\\n|&;<>()#=/ .:0a", "<<EOF\n", "EOF", "Error: ", "sudo ", "sed -i ", "s/", "python -c "]
)
TEXT = st.lists(PIECES | st.text(max_size=4), max_size=20).map("".join)
STEPS = st.builds(
    lambda tool, given, output, code: call(tool, given, output, exit_code=code),
    st.sampled_from(["bash", "sql", "Edit", "python", "http", "book"]),
    TEXT | st.dictionaries(st.sampled_from(["command", "url", "path"]), TEXT | st.integers(0, 9)),
    TEXT,
    st.sampled_from([None, 0, 1, 127]),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(STEPS, max_size=6))
def test_any_steps_give_one_line_lessons_and_state_that_can_be_stored(steps):
    learner = Team().thrice(*steps)
    assert all(p.text and "\n" not in p.text for p in learner.patterns.values())


def test_state_and_evidence_stay_small_however_much_happens():
    learner = Team()
    for run in range(60):
        steps = [sh(f"./job{run}", "error: no licence", 1), write(f"f{run}.py", "x = 1\n" * 2000)]
        learner.run(*steps, *(sh(f"tool{run}x{n} go") for n in range(6)), sh(f"./job{run}"))
    assert len(msgspec.msgpack.encode(learner.pattern)) < 6000
    steps = [sh(f"./job{n}", f"error: {'x' * n}", n % 2) for n in range(300)]
    learner.run(*steps, *(write(f"f{n}.py", "x = 1\n" * 2000) for n in range(50)))
    assert len(msgspec.msgpack.encode([*learner.project.episodes.values()][-1])) < 12_000
    assert len(learner.project.baseline().usage) <= 400
